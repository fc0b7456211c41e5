"""Fits the time from one of a game's steps to the next.

A game that is slower than its display, as one on a timer in a browser is, leaves every few pictures
up for longer. Unlike a missed frame, that is followed by a step of the usual length.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from calibration.estimation.fitting import Estimate, estimate
from vision.scene import Scene

# A picture comes late, or after a stall, at these multiples of the usual interval.
LATE, STALLED = 1.35, 2.6
FEWEST_LATE = 4
# So many pictures in a row show the pace of play.
RUN = 7


def fit_frame_period(times_s: Sequence[float], is_slow: bool) -> float:
    """From the times of pictures, before any ticks have been counted."""
    intervals = np.diff(times_s)
    # A menu may change only as often as a wing beats, and have been up for far longer than play.
    quickest = sliding_window_view(intervals, min(RUN, len(intervals))).mean(axis=1).min()
    intervals = intervals[intervals < STALLED * quickest]
    if is_slow:
        return float(intervals[intervals < STALLED * np.quantile(intervals, 0.25)].mean())
    return estimate(intervals, (LATE - 1) * float(np.median(intervals))).value


def fit_tick_period(scenes: Sequence[Scene]) -> Estimate:
    waits_s, ticks = np.diff([(scene.time_s, scene.tick) for scene in scenes], axis=0).T
    kept = waits_s < STALLED * np.quantile(waits_s, 0.25)
    return estimate(np.repeat(waits_s[kept] / ticks[kept], ticks[kept].astype(int)), math.inf)


def is_slower_than_its_display(scenes: Sequence[Scene]) -> bool:
    """Whether the bird goes no further in a long interval than in those on either side of it."""
    seen = [(scene.time_s, scene.bird.y) for scene in scenes if scene.bird]
    if len(seen) < 4 * FEWEST_LATE:
        return False
    waits, steps = np.diff(seen, axis=0).T
    waits /= np.quantile(waits, 0.25)
    waited, around = waits[1:-1], (steps[:-2] + steps[2:]) / 2
    is_smooth = (np.abs(around) >= 2) & (np.abs(steps[:-2] - steps[2:]) < np.abs(around))
    telling = is_smooth & (waited > LATE) & (waited < STALLED) & (waits[:-2] + waits[2:] < 2 * LATE)
    excess = (steps[1:-1][telling] / around[telling] - 1) / (waited[telling] - 1)
    return len(excess) >= FEWEST_LATE and float(np.median(excess)) < LATE - 1
