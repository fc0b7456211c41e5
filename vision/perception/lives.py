"""Tells life from death, and counts pipes.

Neither motion nor stillness proves anything: ground scrolls in menus, and pipes scroll after
death. So a life begins with a flap of the measured shape, or a drop from the start. It ends when
the world stops behaving as it does in play: the pipes halt, or the bird rests, vanishes, or floats
without flapping.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from vision.capture.camera import Closure
from vision.perception.drop import DropWatch
from vision.perception.flaps import FlapDetector
from vision.scene import Bird, Ending, Gap, Geometry, Phase

PIPES_HALTED_S = 0.12
BIRD_RESTING_S = 0.35
# Scrolling pipes speak for life, so the bird gets longer to turn up again.
BIRD_RESTING_IN_SCROLL_S = 1.0
# It may be above the window, or hovering, which quick presses allow in some games.
BIRD_ALOFT_S = 3.0
# Below this share of the field, a bird may be on the ground.
LOW = 0.62
# Longer than any arc: by then a living bird has flapped, or is lower than it has yet been.
BIRD_FLOATING_S = 1.5
# A bird is dead that has gone this share of its height into a pipe, then only sunk for so long.
DENT, SINKING_S = 0.25, 1.2
FROZEN_S = 0.5
# Pipes that stop with the bird this near to one, in its own heights, have not merely stalled.
GRAZE = 0.1
# A dead bird may go on rising for this long, on the flap that was to have saved it.
LAST_FLAP_S = 0.2
# A life that ends this soon after a spell out of sight was lost to that spell.
AFTERMATH_S = 1.0
# Some dead birds still flap. A flight is no life if its pipes stand for its first so long.
IDLE_S = 1.5


class Mark(NamedTuple):
    """When something last happened, and where the bird was."""

    time_s: float
    tick: int
    y: float


class Sign(NamedTuple):
    """Of a death, with the first and the last moment at which the bird can have been hit."""

    lasted_s: float
    patience_s: float
    earliest: Mark
    latest: Mark


class Life:
    """The signs of life since one take-off."""

    def __init__(self, geometry: Geometry, start: Mark, confirmed: bool = False) -> None:
        self._geometry = geometry
        # The tick at which each pipe was passed, under its number.
        self.passed: dict[int, int] = {}
        self._ahead: set[int] = set()
        self._gaps: tuple[Gap, ...] = ()
        # Above this, the bird cannot be lying on the ground.
        self._airborne_y: float = geometry.field.point(0, LOW)[1]
        # Where something turned up after the bird was lost.
        self._found_y: float | None = None
        self._flapped = self._sank = self._moved = self.unhalted = start
        self._scrolled_s, self._began_s = -math.inf, start.time_s
        self._picture_s = start.time_s
        self._halted, self._resting, self._in_sight = False, False, True
        self.confirmed, self._began = confirmed, start.tick + 2 * len(geometry.climb)
        # The latest tick and y of an unbroken flight, and its lowest and highest y.
        self._stretch = start.tick, start.y, start.y, start.y + geometry.climb[-1]
        self._landed_y = (geometry.floor or math.inf) - 0.55 * geometry.bird_height
        # Where the bird hit the floor, or was before it turned up somewhere that it cannot have
        # flown to. Only pipes that scroll on can speak against that.
        self._downed: Mark | None = None
        # Where it went into a pipe, if it has not risen since.
        self._struck: Mark | None = None
        # Where it was when the pipes last moved, if that was against one.
        self._grazed: Mark | None = None

    def see(
        self,
        time_s: float,
        tick: int,
        bird: Bird | None,
        flapped: bool,
        gaps: tuple[Gap, ...],
        shift: int | None,
    ) -> None:
        bird = None if bird and self._may_be_lettering(bird) else bird
        self._picture_s, self._in_sight = time_s, bird is not None
        self._confirm(tick, bird, shift)
        now = Mark(time_s, tick, bird.y if bird else self._moved.y)
        if shift:
            self._downed = None
        if not self._downed and self._is_put_back(now):
            self._downed = self._moved
        # The frame of the landing may never be drawn. A longer step is to some other thing.
        step = now.y - self._moved.y
        if (
            not self._downed
            and max(0, self._landed_y - now.y) < step < 2 * self._geometry.bird_height
        ):
            self._downed = now
        self._resting = abs(now.y - self._moved.y) < 0.15 * self._geometry.bird_height
        if not self._resting:
            self._moved = now
        if flapped:
            self._flapped = now
        # A pipe that is leaving the field shows no scroll, but goes on all the same.
        if bird and shift != 0:
            self._grazed = now if self._is_inside(bird, gaps, -GRAZE) else None
        if flapped or now.y < self._sank.y - DENT * self._geometry.bird_height:
            self._struck = None
        elif bird and not self._struck and self._is_inside(bird, gaps, DENT):
            self._struck = now
        if flapped or now.y > self._sank.y:
            self._sank = now
        # Pipes that stood still and were then forgotten have still halted.
        halting = shift == 0 and self._scrolled_s > -math.inf
        self._halted = halting or (self._halted and shift is None and not self._has_coasted(gaps))
        self._gaps = gaps
        if not self._halted:
            self.unhalted = now
        if shift:
            self._scrolled_s = time_s
        if not self._halted:
            self._count(now, gaps)

    def _may_be_lettering(self, bird: Bird) -> bool:
        """What turns up far from where the bird was lost is no bird until it moves."""
        height = self._geometry.bird_height
        found_y = bird.y if self._found_y is None else self._found_y
        is_far = not self._in_sight and abs(bird.y - self._moved.y) > height
        self._found_y = found_y if is_far and abs(bird.y - found_y) < height / 4 else None
        return self._found_y is not None

    def _has_coasted(self, gaps: tuple[Gap, ...]) -> bool:
        """Whether one has moved on, too near the field's edge to show how far."""
        lefts = {gap.number: gap.left for gap in self._gaps}
        return any(gap.left < lefts.get(gap.number, -math.inf) for gap in gaps)

    @property
    def is_idle(self) -> bool:
        return self._scrolled_s == -math.inf and self._picture_s - self._began_s > IDLE_S

    def doubt(self, time_s: float) -> None:
        """After a spell out of sight, the life goes on only if the pipes are soon seen to."""
        self._halted = True
        self.unhalted = self.unhalted._replace(time_s=time_s + PIPES_HALTED_S)

    def contact(self, time_s: float) -> Sign | None:
        """The bird is dead once any sign of that has outlasted its patience."""
        return next((sign for sign in self._signs(time_s) if sign.lasted_s > sign.patience_s), None)

    def _signs(self, time_s: float) -> Iterator[Sign]:
        """Those that date the contact best come first."""
        for mark in filter(None, (self.unhalted if self._halted else None, self._downed)):
            yield Sign(time_s - mark.time_s, PIPES_HALTED_S, mark, mark)
        if struck := self._struck:
            yield Sign(self._picture_s - struck.time_s, SINKING_S, self._flapped, struck)
        if grazed := self._grazed:
            yield Sign(time_s - grazed.time_s, FROZEN_S, grazed, grazed)
        moved, height = self._moved, self._geometry.bird_height
        scrolling = self._picture_s - self._scrolled_s < PIPES_HALTED_S
        plunging = moved.y > self._flapped.y + 3 * height
        # A picture that froze in normal flight is a stall; what follows it will tell.
        if time_s > self._picture_s and (scrolling or not (self._resting or plunging)):
            return
        if moved.y < self._geometry.field.top + 2 * height:
            patience_s = BIRD_ALOFT_S
        elif self._in_sight and moved.y < self._airborne_y:
            patience_s = BIRD_ALOFT_S if scrolling else BIRD_FLOATING_S
        else:
            patience_s = BIRD_RESTING_IN_SCROLL_S if scrolling else BIRD_RESTING_S
        yield Sign(time_s - moved.time_s, patience_s, min(self._flapped, moved), struck or moved)
        floated_s = time_s - max(self._sank.time_s, self._scrolled_s)
        yield Sign(floated_s, max(patience_s, BIRD_FLOATING_S), self._flapped, self._sank)

    @property
    def earliest_contact_tick(self) -> int:
        """The soonest that `contact` can ever give from now on, since marks only move forward."""
        always = self._flapped, self._sank, self._moved, self.unhalted
        marks = *always, self._downed, self._struck, self._grazed
        return min(mark.tick for mark in marks if mark)

    def _confirm(self, tick: int, bird: Bird | None, shift: int | None) -> None:
        """A menu's animation can look like a flap, but neither flies far nor brings pipes."""
        if self.confirmed or bird is None:
            return
        geometry, (last_tick, last_y, lowest, highest) = self._geometry, self._stretch
        if tick - last_tick > 3 or abs(bird.y - last_y) > geometry.bird_height - geometry.climb[-1]:
            lowest = highest = bird.y
        self._stretch = tick, bird.y, max(lowest, bird.y), min(highest, bird.y)
        far = lowest - highest > max(1.5 * geometry.bird_height, 0.15 * geometry.field.height)
        self.confirmed = (
            bool(self.passed) or far or (bool(shift) and self._flapped.tick > self._began)
        )

    def _is_inside(self, bird: Bird, gaps: tuple[Gap, ...], depth: float) -> bool:
        """Whether the bird is in a pipe by this share of its height."""
        dent = depth * self._geometry.bird_height
        across, down = self._geometry.bird_width / 2 - dent, self._geometry.bird_height / 2 - dent
        beside = (gap for gap in gaps if gap.left - across <= bird.x <= gap.right + across)
        return any(gap.paired and not gap.top + down < bird.y < gap.bottom - down for gap in beside)

    def _is_put_back(self, now: Mark) -> bool:
        """Whether a bird that had sunk far has leapt up again: the game has restarted itself."""
        geometry, last = self._geometry, self._moved
        plunged = last.y > max(
            self._flapped.y + 3 * geometry.bird_height, geometry.field.point(0, LOW)[1]
        )
        flaps = 1 + (now.time_s - last.time_s) / 0.3
        return plunged and last.y - now.y > geometry.bird_height - 2 * flaps * geometry.climb[-1]

    def _count(self, now: Mark, gaps: tuple[Gap, ...]) -> None:
        for gap in gaps:
            if (gap.left + gap.right) / 2 > self._geometry.bird_x + 0.5:
                self._ahead.add(gap.number)
                if gap.paired:
                    self._airborne_y = max(
                        self._airborne_y, gap.bottom - self._geometry.bird_height
                    )
            elif gap.number in self._ahead:
                self._ahead.remove(gap.number)
                # Flying over a pipe does not count.
                if gap.top < now.y < gap.bottom:
                    self.passed[gap.number] = now.tick


class Lives:
    def __init__(self, geometry: Geometry) -> None:
        self.geometry = geometry
        self.flaps = FlapDetector(geometry.frame_s, geometry.bird_height)
        self._life: Life | None = None
        self._drops = DropWatch(geometry)
        self._between_lives = Phase.WAITING
        self._last_score = 0
        self._out_of_sight = self.is_stuck = False
        self._picture_s = self._hidden_s = self._ended_s = self._lowest_y = -math.inf

    @property
    def phase(self) -> Phase:
        if self._out_of_sight:
            return Phase.SIGHT_LOST
        return Phase.PLAYING if self._life else self._between_lives

    @property
    def score(self) -> int:
        return len(self._life.passed) if self._life else self._last_score

    def unsure_ticks(self, tick: int) -> int:
        return tick - self._life.earliest_contact_tick if self._life else 0

    def see(
        self,
        time_s: float,
        tick: int,
        bird: Bird | None,
        gaps: tuple[Gap, ...],
        shift: int | None,
        pipes_stand: bool = False,
    ) -> Ending | None:
        """Take a new picture. `shift` is the scroll, or None with no pipe in view."""
        returned = self._hidden_s - self._picture_s > FROZEN_S
        self._out_of_sight, self._picture_s = False, time_s
        flap = bird and self.flaps.see(tick, bird.y)
        flapped = bool(flap and flap.matches(self.geometry.climb, self.geometry.additive))
        self.is_stuck &= pipes_stand and not shift
        if self._life:
            self._life.see(time_s, tick, bird, flapped, gaps, shift)
            if returned:
                self._life.doubt(time_s)
            if pipes_stand and self._life.is_idle:
                self._life, self.is_stuck = None, True
        elif bird and flapped and not self.is_stuck and time_s - self._ended_s > LAST_FLAP_S:
            self._life = Life(self.geometry, Mark(time_s, tick, bird.y))
        elif bird and self._between_lives is Phase.WAITING:
            has_dropped = self._drops.see(time_s, bird, bool(shift))
            if has_dropped and self.geometry.climb and not pipes_stand:
                self._life = Life(self.geometry, Mark(time_s, tick, bird.y), confirmed=True)
        elif bird:
            # A dead bird only falls; one that is higher again has been put back at the start.
            self._lowest_y = max(self._lowest_y, bird.y)
            if bird.y < self._lowest_y - 2 * self.geometry.bird_height:
                self._between_lives = Phase.WAITING
        return self._judge(time_s)

    def wait(self, time_s: float, hidden: bool) -> Ending | None:
        """Let time pass with no new picture."""
        if hidden:
            self._hidden_s = time_s
        ending = None if hidden else self._judge(time_s)
        self._out_of_sight = hidden or bool(self._life and time_s - self._picture_s > FROZEN_S)
        return ending

    def _judge(self, time_s: float) -> Ending | None:
        contact = self._life and self._life.contact(time_s)
        if not self._life or not contact:
            return None
        *_, earliest, latest = contact
        return self._end(self._life, earliest, latest, latest.time_s - self._hidden_s > AFTERMATH_S)

    def close(self, closure: Closure) -> Ending | None:
        """The window has gone. A game that crashed says nothing of how the bird flew."""
        life = self._life
        if not life:
            return None
        # The last pictures may be of whatever lay behind the window.
        return self._end(life, life.unhalted, life.unhalted, died=closure is Closure.QUIT)

    def _end(self, life: Life, earliest: Mark, latest: Mark, died: bool) -> Ending | None:
        self._drops = DropWatch(self.geometry)
        if not life.confirmed:
            self._life = None
            return None
        self._last_score = sum(tick < latest.tick for tick in life.passed.values())
        self._between_lives = Phase.DEAD if died else Phase.WAITING
        self._life, self._lowest_y, self._ended_s = None, latest.y, self._picture_s
        return Ending(self._last_score, died, earliest.tick, latest.tick)
