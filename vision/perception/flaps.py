"""Finds the flaps in a bird's path, with no model of its flight."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from vision.scene import Scene

# Speeds are compared over this long, so that pixel noise does not pass for a flap.
KINK_S = 0.06
# An eased climb shows only over the first of these, and its fall stops up to the second before it.
CLIMB_S, LONGEST_LULL_S = 0.4, 0.07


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
