"""Knows flaps by the bird's path.

`find_flaps` times them. Before the bird is known, its track is too broken for that, and
`is_answered` says only whether it rose. `TakeOff` needs no turn, which a first flap may lack.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vision.scene import Bird, Geometry, Scene

# Speeds are compared over this long, so that pixel noise does not pass for a flap.
KINK_S = 0.06
# An eased climb shows only over the first of these, and its fall stops up to the second before it.
CLIMB_S, LONGEST_LULL_S = 0.4, 0.07
# A fall that slows by this many field heights a second has been checked.
CHECK = 0.3


class Path(NamedTuple):
    """Arrays have an entry for each tick from the first. It is NaN where nothing is known."""

    first_tick: int
    times_s: NDArray[np.float64]
    heights: NDArray[np.float64]
    # How sharply it turns upward.
    kinks: NDArray[np.float64]
    # The entry before each flap shows.
    starts: NDArray[np.intp]

    @property
    def flap_ticks(self) -> list[int]:
        return [self.first_tick + start for start in self.starts.tolist()]


def find_flaps(scenes: Sequence[Scene], frame_s: float, bird_height: float, spare: int = 8) -> Path:
    """The path runs on for `spare` ticks after the last sighting."""
    seen = [(scene.tick, scene.time_s, scene.bird.y) for scene in scenes if scene.bird]
    first, last = (seen[0][0], seen[-1][0]) if seen else (0, 0)
    times_s, heights = np.full((2, last - first + spare), np.nan)
    for tick, time_s, y in seen:
        times_s[tick - first], heights[tick - first] = time_s, y
    # A leap this long is a bird put back at its start, or something else taken for it.
    leaps = np.flatnonzero(np.abs(np.diff(heights)) > 3.5 * bird_height)
    heights[leaps] = heights[leaps + 1] = np.nan
    kinks, turns = _turns(heights, frame_s, bird_height)
    starts = np.unique(np.array([_end_of_fall(turn, heights, frame_s) for turn in turns], np.intp))
    return Path(first, times_s, heights, kinks, starts)


def _turns(
    heights: NDArray[np.float64], frame_s: float, bird_height: float
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """How sharply the path turns upward at each tick, and where it does so as a flap would."""
    span, climb = max(1, round(KINK_S / frame_s)), round(CLIMB_S / frame_s)
    y = np.pad(heights, span, constant_values=np.nan)
    here, after = y[span:-span], y[span + 1 : len(y) - span + 1]
    rise = here - y[2 * span :]
    corner = 2 * here - y[span - 1 : -span - 1] - after
    kinks = (here - y[: -2 * span]) + rise + corner
    nearby = sliding_window_view(np.pad(kinks, span, constant_values=np.nan), 2 * span + 1)
    peaks = (kinks > nearby[:, span - 1]) & (kinks >= np.fmax.reduce(nearby, axis=1))
    sharp = (rise > 0.2 * bird_height) & (kinks > 0.3 * bird_height + 0.3 * rise)
    # The steepest part of an eased climb is a turn too, but a smooth one.
    sharp &= corner > 0.5 * rise / span
    ahead = sliding_window_view(np.pad(heights, (0, climb), constant_values=np.nan), climb + 1)
    fell = here - y[: -2 * span]
    # An eased flap, or one that only adds speed, may at first do no more than stop the fall.
    halting = (kinks > 0.05 * bird_height + 0.8 * fell) & (fell > 0.1 * bird_height)
    climbing = here - np.fmin.reduce(ahead, axis=1) > 0.6 * bird_height
    return kinks, np.flatnonzero(peaks & (sharp | (halting & climbing)))


def _end_of_fall(start: int, heights: NDArray[np.float64], frame_s: float) -> int:
    """A tween stops the fall some frames before its climb shows, and the flap is from there."""
    longest = round(LONGEST_LULL_S / frame_s)
    steps = np.diff(heights[max(0, start - longest - 3) : start + 1])
    if len(steps) < longest + 3 or not (falling := steps[:3].mean()) > 1.5:
        return start
    lulled = np.append(steps[3:][::-1] < 0.35 * falling, False)
    return start - int(lulled.argmin())


def is_answered(
    pressed_s: float, times_s: NDArray[np.float64], ys: NDArray[np.float64], geometry: Geometry
) -> bool | None:
    """Whether the bird was lifted after a press or fell on; None for neither."""
    height, span = geometry.bird_height, max(1, round(0.05 / geometry.frame_s))
    if (np.maximum.accumulate(ys) - ys).max() > max(0.5 * height, 0.03 * geometry.field.height):
        # A climb that had begun already is another press's.
        return None if times_s[1] <= pressed_s and ys[1] < ys[0] - 1 else True
    # A flap that only adds speed may do no more than check the fall. So does the floor.
    speeds = (ys[span:] - ys[:-span]) / (times_s[span:] - times_s[:-span])
    checks = np.maximum.accumulate(speeds) - speeds
    if len(checks) and checks.max() > CHECK * geometry.field.height:
        after = ys[checks.argmax() + span :]
        return True if len(after) > 2 * span and np.ptp(after) > 0.3 * height else None
    return False if ys[-1] - ys[0] > 0.7 * height else None


class TakeOff:
    """Recognises the measured climb, which no menu's bird makes."""

    def __init__(self, climb: tuple[float, ...], additive: bool) -> None:
        self._climb = climb
        # Where the game's clock is not the display's, a frame can show a tick early or late.
        around = sliding_window_view([0, *climb, *climb[-1:], 0, 0], 3)[: len(climb)]
        slack = -0.2 * min(climb, default=0)
        self._highest = (6 if additive else 1.2) * around.min(axis=1) - slack
        self._lowest = around.max(axis=1) + slack
        self._trail: deque[tuple[int, float]] = deque(maxlen=len(climb) + 1)

    def see(self, tick: int, bird: Bird | None) -> bool:
        climb, trail = self._climb, self._trail
        if bird is None or not climb:
            trail.clear()
            return False
        trail.append((tick, bird.y))
        # A path with long holes in it can be drawn through anything.
        watched = len(climb) <= tick - trail[0][0] <= 1.3 * len(trail)
        if not watched or bird.y - trail[0][1] > 0.75 * climb[-1]:
            return False
        ticks, heights = zip(*trail, strict=True)
        path = np.interp(np.arange(tick - len(climb), tick + 1), ticks, heights)
        path = path[1:] - path[0]
        return bool(((self._highest < path) & (path < self._lowest)).all())
