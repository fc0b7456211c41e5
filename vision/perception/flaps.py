"""Knows flaps by the bird's path alone, with no model and no list of presses.

A flap is an upward turn of the path, or a climb whose turn was smooth or out of sight. Each comes
with the flight that followed it, so that whoever asks can judge it by what they know of the game.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vision.scene import Scene

# Speeds are compared over this long, so that pixel noise does not pass for a turn.
KINK_S = 0.06
# An eased climb shows only over the first of these, and its fall stops up to the second before it.
CLIMB_S, LONGEST_LULL_S = 0.4, 0.07
# The flight after a flap is kept for the first of these, and a path breaks at a hole of the second.
FOLLOWED_S, LONGEST_HOLE_S = 1.0, 0.21
# In the bird's heights: the least climb, and the least by which a checked fall comes short over
# KINK_S. A longer leap is a bird put back at its start, or something else taken for it.
LEAST_CLIMB, LEAST_CHECK, LEAP = 0.2, 0.38, 3.5
# A turn that is not sharp is a flap, and no landing, once the bird has climbed this many.
CLEAR_CLIMB = 0.6
# A turn that was not seen is dated by so many sightings on each side, if it outdoes their scatter
# that many times.
FEWEST_SEEN, STRAY = 3, 6
# In the bird's heights. A path that scatters more is of another shape, such as a jump.
WORST_FIT = 0.07


def kink_ticks(frame_s: float) -> int:
    """How far to each side of a turn the path is looked at."""
    return max(1, round(KINK_S / frame_s))


class Point(NamedTuple):
    tick: int
    y: float
    # False where it is drawn in across a hole.
    is_seen: bool = True


@dataclass(slots=True)
class Flap:
    # The sightings from the last before it showed, until the next flap.
    path: list[Point]
    # How sharply the path turned; 0 for a climb alone.
    kink: float = 0
    # Whether the turn is so plain that it began at that very tick.
    is_timed: bool = False
    # Whether it went straight into a climb. Landing also stops a fall.
    is_sharp: bool = False

    @property
    def tick(self) -> int:
        return self.path[0].tick

    def climb(self, until_tick: float = np.inf) -> list[float]:
        """The steps up from its start to its highest point."""
        ys = [point.y for point in self.path if point.tick < until_tick]
        return [a - b for a, b in pairwise(ys[: ys.index(min(ys)) + 1])] if ys else []

    @property
    def rise(self) -> float:
        return self.path[0].y - min(point.y for point in self.path)

    @property
    def has_peaked(self) -> bool:
        return self.path[-1].y > self.path[0].y - self.rise

    def matches(self, climb: Sequence[float], additive: bool) -> bool:
        """Whether it has just made this measured climb, which no menu's bird makes."""
        now, depth = self.path[-1], -climb[-1] if climb else np.inf
        if self.path[0].y - now.y < 0.5 * depth:
            return False
        # From its lowest point, since a turn that has only just shown is dated too early.
        # Eased flaps in quick succession make one long climb, of which only the end counts.
        recent = (point for point in reversed(self.path) if now.tick - point.tick <= len(climb) + 1)
        foot = max(recent, key=lambda point: point.y)
        ticks, gained = now.tick - foot.tick, foot.y - now.y
        if ticks < min(len(climb), 3):
            return False
        if not 0.75 * depth <= gained <= (6 if additive else 1.6) * depth:
            return False
        best = max(a - b for a, b in pairwise([0, *climb]))
        # Where the game's clock is not the display's, one frame can show two ticks.
        return max(self.climb()) / gained <= best / depth + 0.35


class FlapDetector:
    """Call `see` with each sighting. The latest flap may yet move to a plainer turn nearby."""

    def __init__(self, frame_s: float, bird_height: float, kept: int | None = 32) -> None:
        self.bird_height = bird_height
        self.flaps: deque[Flap] = deque(maxlen=kept)
        # The latest tick at which the bird rose, or a check of its fall was noticed.
        self.lifted_tick = -1
        self._span, self._lull = kink_ticks(frame_s), round(LONGEST_LULL_S / frame_s)
        self._followed, self._hole = FOLLOWED_S / frame_s, LONGEST_HOLE_S / frame_s + 1
        self._path: deque[Point] = deque(maxlen=3 * self._span + self._lull + 5)
        # The flap whose flight this still is, and the tick of its turn.
        self._current: Flap | None = None
        self._turned_tick = 0
        # Where the rise that is under way began.
        self._foot: list[Point] = []

    def see(self, tick: int, y: float) -> Flap | None:
        """Returns the flap whose flight this is."""
        path, point = self._path, Point(tick, y)
        last = path[-1] if path else None
        if last and tick <= last.tick:
            return self._current
        if last and (tick - last.tick > self._hole or abs(y - last.y) > LEAP * self.bird_height):
            path.clear()
            last = self._current = None
        if self._current and tick - self._current.tick > self._followed:
            self._current = None
        if self._current:
            self._current.path.append(point)
        while last and (missed := path[-1].tick + 1) < tick:
            share = (missed - last.tick) / (tick - last.tick)
            path.append(Point(missed, last.y + share * (y - last.y), False))
            self._find_turn()
        path.append(point)
        self._find_turn()
        self._find_climb(point, last)
        return self._current

    def gain(self, since_tick: float) -> float:
        """How far flaps have lifted the bird above the lowest that it has been since then."""
        recent = takewhile(lambda flap: flap.path[-1].tick >= since_tick, reversed(self.flaps))
        ys = [point.y for flap in recent for point in flap.path if point.tick >= since_tick]
        return max(ys) - self._path[-1].y if ys else 0

    def _find_turn(self) -> None:
        """At the latest point that has a whole span on either side."""
        path, span, height = self._path, self._span, self.bird_height
        if len(path) <= 2 * span:
            return
        before, here, after = path[-span - 2], path[-span - 1], path[-span]
        fell, rose = here.y - path[-2 * span - 1].y, here.y - path[-1].y
        corner = 2 * here.y - before.y - after.y
        kink = fell + rose + corner
        # The steepest part of an eased climb is a turn too, but a smooth one.
        sharp = rose > LEAST_CLIMB * height and kink > 0.3 * (height + rose)
        sharp = sharp and corner > 0.5 * rose / span
        # An eased flap may at first only stop the fall, and one that adds speed only slow it.
        halts = fell > 0.1 * height and kink > 0.05 * height + 0.8 * fell
        if not (sharp or halts or (fell > 0 and fell + rose > LEAST_CHECK * height)):
            return
        if (rival := self._current) and here.tick - self._turned_tick <= span:
            if kink < rival.kink:
                return
            self.flaps.pop()
        start = self._end_of_fall(len(path) - span - 1)
        seen = [point for point in list(path)[start:] if point.is_seen] or [path[-1]]
        is_timed = (sharp or halts) and before.is_seen and here.is_seen and after.is_seen
        self._begin(Flap(seen, kink, is_timed, sharp), here.tick)
        self.lifted_tick = path[-1].tick

    def _end_of_fall(self, turn: int) -> int:
        """A tween stops the fall some frames before its climb shows, and the flap is from there."""
        ys = [point.y for point in self._path][max(0, turn - self._lull - 3) : turn + 1]
        if len(ys) < self._lull + 4 or not (falling := (ys[3] - ys[0]) / 3) > 1.5:
            return turn
        while len(ys) > 4 and ys.pop() - ys[-1] < 0.35 * falling:
            turn -= 1
        return turn

    def _find_climb(self, point: Point, last: Point | None) -> None:
        foot = self._foot
        if not last or point.y > last.y or point.y >= foot[0].y:
            self._foot = [point]
            return
        foot.append(point)
        if point.y < last.y:
            self.lifted_tick = point.tick
        elif point.tick - self.lifted_tick > 2 * self._span:
            self._foot = [point]
            return
        if foot[0].y - point.y <= LEAST_CLIMB * self.bird_height:
            return
        # A turn that came just before is this climb's, though it had yet to bring one.
        lead = 2 * self._span if self.flaps and self.flaps[-1].kink else 0
        if not self.flaps or foot[0].tick > self._turned_tick + lead:
            self._begin(Flap(list(foot)), foot[0].tick)

    def _begin(self, flap: Flap, turned_tick: int) -> None:
        if self.flaps:
            earlier = self.flaps[-1].path
            while len(earlier) > 1 and earlier[-1].tick > flap.tick:
                earlier.pop()
        self.flaps.append(flap)
        self._current, self._turned_tick = flap, turned_tick


class Path(NamedTuple):
    """Arrays have an entry for each tick from the first. It is NaN where nothing is known."""

    first_tick: int
    times_s: NDArray[np.float64]
    heights: NDArray[np.float64]
    # The entry before each flap shows.
    starts: NDArray[np.intp]

    @property
    def flap_ticks(self) -> list[int]:
        return [self.first_tick + start for start in self.starts.tolist()]


def timed_flaps(scenes: Sequence[Scene], frame_s: float, height: float, spare: int = 8) -> Path:
    """Those that can be dated and led to a climb. The path runs on for `spare` ticks."""
    seen = [(scene.tick, scene.time_s, scene.bird.y) for scene in scenes if scene.bird]
    first, last = (seen[0][0], seen[-1][0]) if seen else (0, 0)
    times_s, heights = np.full((2, last - first + spare), np.nan)
    detector = FlapDetector(frame_s, height, kept=None)
    for tick, time_s, y in seen:
        times_s[tick - first], heights[tick - first] = time_s, y
        detector.see(tick - first, y)
    leaps = np.flatnonzero(np.abs(np.diff(heights)) > LEAP * height)
    heights[leaps] = heights[leaps + 1] = np.nan

    def climbs(flap: Flap) -> bool:
        # Where flaps add up, it can take a second one.
        ahead = heights[flap.tick : flap.tick + round(CLIMB_S / frame_s) + 1]
        return flap.is_sharp or bool((ahead < flap.path[0].y - CLEAR_CLIMB * height).any())

    starts, seen_ys = [], heights.copy()
    for flap in detector.flaps:
        if turn := _hidden_turn(seen_ys, flap.tick, kink_ticks(frame_s), height):
            starts.append(turn.tick)
            heights[turn.tick] = turn.y
            known = np.flatnonzero(~np.isnan(times_s))
            times_s[turn.tick] = np.interp(turn.tick, known, times_s[known])
        elif flap.is_timed and climbs(flap):
            starts.append(flap.tick)
    return Path(first, times_s, heights, np.unique(np.array(starts, np.intp)))


def _hidden_turn(ys: NDArray[np.float64], near: int, span: int, height: float) -> Point | None:
    """Where the fall and the climb meet, if frames were missed there, as on a busy machine."""
    if not np.isnan(ys[max(near - span, 0) : near + span + 1]).any():
        return None
    ticks = np.arange(max(near - 2 * span, 0), min(near + 2 * span + 1, len(ys)))
    ticks = ticks[~np.isnan(ys[ticks])]
    fits: list[tuple[float, int, list[float]]] = []
    for start in range(near - span, near + span + 1):
        if min(np.count_nonzero(ticks <= start), np.count_nonzero(ticks > start)) >= FEWEST_SEEN:
            since = ticks - start
            # Gravity bends both alike.
            terms = np.column_stack([since**0, since, np.maximum(since, 0), since**2])
            solution = np.linalg.lstsq(terms, ys[ticks])[0]
            fits.append((float(np.std(terms @ solution - ys[ticks])), start, solution.tolist()))
    if not fits:
        return None
    misfit, start, (y, speed, change, _) = min(fits)
    is_hidden = np.isnan(ys[start - 1 : start + 2]).any()
    rose, kink = -(speed + change) * span, -change * span
    is_plain = rose > LEAST_CLIMB * height and kink > LEAST_CHECK * height + STRAY * misfit
    if not (is_hidden and is_plain and misfit < WORST_FIT * height):
        return None
    return Point(start, y if np.isnan(ys[start]) else ys[start])
