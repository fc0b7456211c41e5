"""Fits how often a flap comes long after it was wanted, as it does on a busy machine."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from calibration.estimation.fitting import longest_hole
from vision.scene import Scene


class Stalls(NamedTuple):
    """Of flaps that are two frames late or more."""

    share: float
    mean_s: float


def fit_stalls(scenes: Sequence[Scene], lags: Sequence[int], frame_s: float) -> Stalls:
    """A flap waits for the next frame that is seen, and then for one of the presses' `lags`."""
    steps = [after.tick - before.tick for before, after in pairwise(scenes)]
    waits = [wait for step in steps if step <= longest_hole(frame_s) for wait in range(step)]
    counts = np.convolve(np.bincount(waits or [0]), np.bincount(np.maximum(lags, 0)))
    if not (stalled := counts[2:]).any():
        return Stalls(0, 0)
    frames = np.average(np.arange(2, len(counts)), weights=stalled)
    return Stalls(round(float(stalled.sum() / counts.sum()), 3), round(float(frames * frame_s), 4))
