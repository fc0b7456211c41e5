"""A whole game: the world, with the screens and the input round it."""

import math
from enum import Enum

from pygame import Rect

from bundled_game.design import BIRD, BUTTON, FLAP, Death, Design, Entrance, Face, Start, Timing
from bundled_game.reader import Reader
from bundled_game.rules import BIRD_WIDTH, HEIGHT
from bundled_game.world import Stage, World

COUNTDOWN_S, RELOAD_S, DRIFT_PERIOD_S = 2.4, 0.35, 50.0
BUTTON_SIZE, ICON_SIZE, FIRST_BUTTON_Y = (104, 34), (44, 44), 282
ENTRANCE_S = 0.9
LINK = "link"


class Page(Enum):
    TITLE = "title"
    GAME = "game"
    LOADING = "loading"
    # A link or a button has led away from the game.
    ELSEWHERE = "elsewhere"
    EXITED = "exited"


class Cabinet:
    def __init__(self, design: Design, seed: int | None) -> None:
        self.design, self.world = design, World(design.rules, seed)
        style = design.style
        left, top, right, bottom = style.margins
        width, height = round(design.rules.width * style.scale), round(HEIGHT * style.scale)
        self.field = Rect(left, top, width, height)
        self.size = left + width + right, top + height + bottom
        self.link = Rect(left, self.field.bottom + 6, 110, 18) if bottom > 24 else None
        # Clicks on a link, or on a button that does not lead on.
        self.misclicks = 0
        self._pointer, self.notice_is_up = (0, 0), False
        self.boot()

    def boot(self) -> None:
        self._reader = Reader(self.design.wiring)
        self._begin(self.design.cycle.title is not None)

    def down(self, name: str, pointer: tuple[int, int]) -> None:
        if name == "click":
            self._pointer = pointer
            self._reader.focused |= self.field.collidepoint(pointer)
        self._reader.down(name)

    def up(self, name: str) -> None:
        self._reader.up(name)

    @property
    def frame_s(self) -> float:
        design = self.design
        turn = math.tau * self.world.ticks / design.fps / DRIFT_PERIOD_S
        # As good as random, and the same however often it is asked for.
        jitter = design.fps_jitter * math.sin(self.world.ticks**2)
        return (1 + jitter) / design.fps / (1 + design.fps_drift * math.sin(turn))

    @property
    def title(self) -> str:
        away = self.page is Page.ELSEWHERE
        return "Another page" if away else self.design.title.format(score=self.world.score)

    @property
    def stage_s(self) -> float:
        return self.world.stage_ticks / self.design.fps

    @property
    def way_on(self) -> str | None:
        """What would leave the title or death screen now."""
        cycle = self.design.cycle
        if self.page is Page.TITLE:
            return cycle.title
        over = self.page is Page.GAME and self.world.stage is Stage.OVER
        way = "enter" if self.notice_is_up else cycle.restart
        return way if over and self.stage_s >= cycle.lock_s else None

    @property
    def entered(self) -> float:
        """How far the buttons have come in, from 0 to 1."""
        cycle = self.design.cycle
        shown_s = self.stage_s - cycle.lock_s * (self.page is Page.GAME)
        return 1 if cycle.entrance is Entrance.SUDDEN else min(max(shown_s / ENTRANCE_S, 0), 1)

    @property
    def bird(self) -> Rect:
        """Roughly, in window pixels."""
        style, world = self.design.style, self.world
        place = Rect(0, 0, *[round(BIRD_WIDTH * style.scale * style.bird_size)] * 2)
        place.center = round(style.scale * world.bird_x), round(style.scale * world.bird_y)
        return place.move(self.field.topleft)

    @property
    def buttons(self) -> dict[str, Rect]:
        """Those showing, in window pixels. A menu that is left by a key has only the others."""
        cycle, scale = self.design.cycle, self.design.style.scale
        labels = [name for name in cycle.buttons if name != cycle.way_on or self.way_on == BUTTON]
        size = ICON_SIZE if cycle.face in (Face.ICON, Face.BARE_ICON) else BUTTON_SIZE
        y = FIRST_BUTTON_Y + HEIGHT / 2 * (1 - self.entered) * (cycle.entrance is Entrance.SLIDE)
        places = {}
        for index, label in enumerate(labels if self.way_on and not self.notice_is_up else []):
            across, down = (
                (index - (len(labels) - 1) / 2, 0) if cycle.buttons_in_a_row else (0, index)
            )
            place = places[label] = Rect(0, 0, *(round(scale * side) for side in size))
            place.centerx = self.field.centerx + round(across * (place.width + 10 * scale))
            place.top = self.field.top + round(scale * y + 1.25 * down * place.height)
        return places

    def tick(self) -> None:
        world, cycle = self.world, self.design.cycle
        inputs = self._aimed(self._reader.tick())
        flying, timing = world.stage is Stage.FLYING, self.design.timing
        world.elapsed = 1 if timing is Timing.BY_FRAME else self.frame_s * self.design.fps
        world.stride = world.elapsed if timing is Timing.BY_CLOCK else 1
        if self.page is Page.LOADING and self.stage_s >= RELOAD_S:
            self.boot()
        elif self.notice_is_up and self.way_on in inputs:
            self.notice_is_up = False
        elif self.way_on in inputs or (flying and cycle.restart_kills and cycle.restart in inputs):
            self._begin(cycle.back_to_title and self.page is not Page.TITLE)
            inputs.clear()
        elif self.page is Page.GAME and world.stage is Stage.READY:
            counted = cycle.start is Start.COUNTDOWN and self.stage_s >= COUNTDOWN_S
            waited = cycle.start is Start.FLAP and FLAP in inputs
            if counted or waited or cycle.start is Start.AT_ONCE:
                world.start()
        if world.stage is Stage.OVER and cycle.death is Death.DIALOG:
            world.stage_ticks += 1
        else:
            world.step(FLAP in inputs)
        if flying and world.stage is Stage.OVER:
            self._die()

    def _aimed(self, inputs: set[str]) -> set[str]:
        """The inputs, with FLAP and BUTTON added where they amount to those."""
        if "click" in inputs:
            targets = self.buttons | ({LINK: self.link} if self.link else {})
            hit = next((name for name, at in targets.items() if at.collidepoint(self._pointer)), "")
            if hit or not self.field.collidepoint(self._pointer):
                inputs.remove("click")
            if not hit and self.bird.collidepoint(self._pointer):
                inputs.add(BIRD)
            if hit == self.design.cycle.way_on:
                inputs.add(BUTTON)
            elif hit:
                self.misclicks += 1
                self.page = Page.ELSEWHERE
        return inputs | ({FLAP} if inputs.intersection(self.design.wiring.flaps) else set())

    def _begin(self, at_title: bool) -> None:
        self.page = Page.TITLE if at_title else Page.GAME
        self.notice_is_up = False
        self.world.reset()

    def _die(self) -> None:
        death, self.notice_is_up = self.design.cycle.death, self.design.cycle.notice
        if death is Death.SILENT:
            self._begin(at_title=False)
        elif death in (Death.RELOAD, Death.EXIT):
            self.page = Page.LOADING if death is Death.RELOAD else Page.EXITED
