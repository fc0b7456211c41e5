"""The game as a profile has it, reported in the scenes that vision would give."""

import math
import random
from collections import deque
from dataclasses import dataclass
from itertools import count

from bot.simulation.rendering import Renderer
from calibration.model.flight import Flight
from calibration.model.physics import Hitbox, Physics, opening_climb
from calibration.profile import Profile
from vision.picture import Image
from vision.scene import Bird, Ending, Gap, Phase, Scene

# Vision's error, in gaps, and the frames that it takes to notice a pipe.
NOISE, NOTICE_FRAMES = 0.005, (3, 8)
# When varied: the shares of frames that are dropped or show no bird, and of uneven courses.
GLITCHES, UNEVEN = 0.01, 0.25
# Some presses do nothing, so that a network does not trust its own record over its eyes.
LOST_PRESSES = 0.005
# A pipe cleared by this many gaps counts as a third of a scare, and so on down.
SCARE = 0.02


@dataclass
class Pipe:
    number: int
    left: float
    top: float
    bottom: float
    # Vision's errors in the two lips.
    misread: tuple[float, float]
    margin: float
    clearance: float = math.inf
    scored: bool = False


class Simulator:
    """One bird, life after life: take `scene`, `press` if you wish, and `advance` a frame.

    `varied` draws each life's physics from the profile's uncertainty, and its course from more
    than calibration can have seen. Each pipe's lips kill from up to `margin` gaps away.
    Ticks run on across lives, as they do in play.
    """

    def __init__(
        self, profile: Profile, seed: int, varied: bool = False, margin: float = 0
    ) -> None:
        self._widest_margin = margin * profile.physics.gap_px
        self._profile, self._layout, self._varied = profile, profile.layout, varied
        # The course has dice of its own, so that every agent meets the same pipes.
        self._seeds = random.Random(seed)
        self._tick = 0
        self.reset()

    def reset(self) -> None:
        self._course, self._dice = (random.Random(self._seeds.random()) for _ in range(2))
        dice, layout = self._course, self._layout
        self._physics = physics = (
            _drawn(self._profile, dice) if self._varied else self._profile.physics
        )
        self._flight = Flight(physics)
        self._renderer = Renderer(self._profile.view, dice.getrandbits(32))
        self._band, self._longest_jump = self._draw_band(), longest_jump(physics)
        self._uneven = self._varied and dice.random() < UNEVEN
        self._delay, self._scroll = physics.delay_frames, physics.scroll_per_frame
        self._hold = self._profile.hold_frames
        self._cooldown = round(physics.cooldown_s / physics.frame_s)
        self._noise = NOISE * physics.gap_px
        self._turn = dice.random() * (dice.random() < 0.7)
        self._horizon = layout.field_px.right - dice.randint(*NOTICE_FRAMES) * self._scroll
        # A life is recognised during its first climb.
        self._tick += 1000
        self._phase, self._y = len(opening_climb(physics.flight_px)), dice.uniform(*self._band)
        self._phase += dice.randint(0, 3) + physics.resume(len(physics.flight_px) // 2)
        self._flapped = self._tick - self._phase
        self._phase = min(self._phase, self._flight.last_phase)
        self._free = self._tick
        self._due: deque[int] = deque(maxlen=self._delay + 2)
        self.score, self.scares, self.frames = 0, 0.0, 0
        self._pipes: list[Pipe] = []
        first = self._horizon + dice.uniform(0, physics.scroll_px_s * 0.7)
        self._add_pipe(first, self._y)
        self.scene = self._seen()

    def picture(self) -> Image:
        return self._renderer.draw(self.scene)

    def press(self) -> bool:
        """Whether it was sent. None is while the last is held."""
        if self._tick < self._free:
            return False
        self._free = self._tick + self._hold
        luck = self._dice.random()
        late = next(frames for frames in count() if self._physics.late_by(frames + 1) <= luck)
        if not (self._varied and self._dice.random() < LOST_PRESSES):
            self._due.append(self._tick + self._delay + late)
        return True

    def advance(self) -> Scene:
        """On to the next frame that is shown. After a scene with an ending, `reset`."""
        alive = self._move()
        if alive and self._varied and self._dice.random() < GLITCHES:
            alive = self._move()
        self.scene = self._seen() if alive else self._ended()
        return self.scene

    def foreseen(self) -> tuple[float, int]:
        """The bird's true y and its phase, just before a press sent now would act."""
        y, phase = self._y, self._phase
        for tick in range(self._tick + 1, self._tick + self._delay):
            y, phase = self._flight.step(y, phase, tick in self._due)
        return y, phase

    def _move(self) -> bool:
        physics = self._physics
        self._tick += 1
        self.frames += 1
        flap = self._tick in self._due and self._tick - self._flapped >= self._cooldown
        if flap:
            self._flapped = self._tick
        self._y, self._phase = self._flight.step(self._y, self._phase, flap)
        for pipe in self._pipes:
            pipe.left -= self._scroll
        last, layout = self._pipes[-1], self._layout
        if last.left < layout.field_px.right:
            extra = self._uneven * self._course.uniform(0, 0.5)
            self._add_pipe(last.left + physics.spacing_px * (1 + extra), self._middle)
        if self._pipes[0].left + physics.pipe_width_px < layout.field_px.left:
            del self._pipes[0]
        # Whether the ceiling kills is not known, but no agent should count on flying over.
        aloft = layout.field_px.top < self._y < layout.floor_px - physics.hitbox.down_px
        return aloft and all(map(self._clears, self._pipes))

    def _clears(self, pipe: Pipe) -> bool:
        box, width = self._physics.hitbox, self._physics.pipe_width_px
        ahead = pipe.left - self._layout.bird_x_px
        if -width - box.back_px < ahead < box.front_px:
            room = min(self._y - box.up_px - pipe.top, pipe.bottom - self._y - box.down_px)
            if room < pipe.margin:
                return False
            pipe.clearance = min(pipe.clearance, room)
        elif ahead < 0 and pipe.clearance < math.inf:
            self.scares += math.exp(-pipe.clearance / (SCARE * self._physics.gap_px))
            pipe.clearance = math.inf
        if not pipe.scored and ahead + width / 2 <= 0:
            pipe.scored = True
            self.score += 1
        return True

    def _draw_band(self) -> tuple[float, float]:
        """Where the gaps' middles lie. The few pipes that calibration sees understate it."""
        physics, layout, dice = self._physics, self._layout, self._course
        middle, half = physics.gap_middle_px, max(physics.gap_spread_px, 1.5 * physics.gap_px) / 2
        if self._varied:
            middle, half = middle + dice.gauss(0, 0.4 * half), half * dice.uniform(1, 1.5)
        highest = layout.field_px.top + 0.7 * physics.gap_px
        lowest = layout.floor_px - 0.7 * physics.gap_px
        top, bottom = (min(max(y, highest), lowest) for y in (middle - half, middle + half))
        return top, bottom

    def _add_pipe(self, left: float, after_y: float) -> None:
        dice, jump = self._course, self._longest_jump
        self._middle = min(max(dice.uniform(*self._band), after_y - jump), after_y + jump)
        half = self._physics.gap_px / 2 * (1 + self._uneven * dice.uniform(0, 0.4))
        top, bottom = self._middle - half, self._middle + half
        misread = dice.gauss(0, self._noise), dice.gauss(0, self._noise)
        margin = self._widest_margin and dice.uniform(0, self._widest_margin)
        self._pipes.append(Pipe(self._tick, left, top, bottom, misread, margin))

    def _seen(self) -> Scene:
        physics, layout, dice = self._physics, self._layout, self._dice
        gaps = tuple(
            Gap(
                pipe.number,
                pipe.left,
                pipe.left + physics.pipe_width_px,
                pipe.top + pipe.misread[0],
                pipe.bottom + pipe.misread[1],
            )
            for pipe in self._pipes
            if pipe.left < self._horizon
        )
        # Many birds turn as they climb and dive, which changes their outline.
        width, height = layout.bird_width_px, layout.bird_height_px
        speed = abs(self._flight.speed(self._phase)) / self._scroll
        turned = self._turn * min(speed / 2.5, 1) * (1.15 * max(width, height) - height)
        x, y = layout.bird_x_px, self._y + dice.gauss(0, self._noise)
        bird: Bird | None = Bird(x, y, width, height + turned + dice.gauss(0, self._noise))
        if self._varied and dice.random() < GLITCHES:
            bird = None
        time_s = self._tick * physics.frame_s
        return Scene(time_s, self._tick, Phase.PLAYING, bird, gaps, self.score, scroll=self._scroll)

    def _ended(self) -> Scene:
        seen, ending = self._seen(), Ending(self.score, True, self._tick, self._tick)
        return Scene(seen.time_s, seen.tick, Phase.DEAD, None, seen.gaps, self.score, ending=ending)


def longest_jump(physics: Physics) -> float:
    """How far above or below the last a gap can lie, and still be reached with some ease."""
    box = physics.hitbox
    climb = max(-drop / frame for frame, drop in enumerate(physics.flight_px, 1))
    room = physics.gap_px - box.up_px - box.down_px
    return max(0, min(physics.longest_dive, climb * physics.free_frames) + room / 2)


def _drawn(profile: Profile, dice: random.Random) -> Physics:
    physics = profile.physics

    def factor(name: str, size: float, least: float) -> float:
        share = min(max(profile.uncertainty.get(name, 0) / size, least), 0.05)
        return 1 + share * min(max(dice.gauss(), -2), 2)

    lift = factor("flight_px", -min(physics.flight_px), 0.015)
    lengths = {
        name: getattr(physics, name) * factor(name, getattr(physics, name), least)
        for name, least in (
            ("scroll_px_s", 0.015),
            ("gap_px", 0.01),
            ("spacing_px", 0.02),
            ("pipe_width_px", 0.04),
        )
    }
    reaches = {side: reach * dice.uniform(0.9, 1.15) for side, reach in physics.hitbox}
    doubt_s = min(profile.uncertainty.get("delay_s", 0), physics.frame_s)
    return physics.model_copy(
        update=lengths
        | {
            "flight_px": tuple(lift * drop for drop in physics.flight_px),
            "boost_px": lift * physics.boost_px,
            "delay_s": physics.delay_s + dice.gauss(0, doubt_s),
            "late_share": physics.late_share + dice.uniform(0, 0.06),
            "hitbox": Hitbox.model_construct(None, **reaches),
        }
    )
