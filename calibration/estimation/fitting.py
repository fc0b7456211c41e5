"""What was seen and pressed, and the estimates that every fit is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vision.picture import runs
from vision.scene import Scene

# Missed frames leave holes of up to so many ticks, or that long. A death leaves a longer one.
LONGEST_HOLE, LONGEST_HOLE_S = 4, 0.1

Floats = NDArray[np.float64]


class Press(NamedTuple):
    """A flap, and the tick of the latest scene when it was sent."""

    tick: int
    time_s: float


@dataclass
class Trace:
    """Fresh scenes of a living bird, and the flaps sent meanwhile, both in order."""

    scenes: list[Scene] = field(default_factory=list)
    presses: list[Press] = field(default_factory=list)

    def keep(self, first_tick: float, last_tick: float) -> None:
        self.scenes = [scene for scene in self.scenes if first_tick <= scene.tick <= last_tick]
        self.presses = [press for press in self.presses if first_tick <= press.tick <= last_tick]

    def add(self, scene: Scene, alive: bool) -> None:
        if scene.ending:
            # The frames round the contact no longer show free flight.
            self.keep(0, scene.ending.latest_tick - 2)
        elif scene.fresh and alive:
            self.scenes.append(scene)


class Estimate(NamedTuple):
    value: float
    error: float
    samples: int


def estimate(values: ArrayLike, tolerance: float) -> Estimate:
    """The mean of the values within `tolerance` of the median, and its standard error."""
    values = np.asarray(values, float)
    kept = values[np.abs(values - np.quantile(values, 0.5, method="lower")) <= tolerance]
    return Estimate(float(kept.mean()), float(kept.std() / np.sqrt(len(kept))), len(kept))


def longest_hole(frame_s: float) -> int:
    return max(LONGEST_HOLE, round(LONGEST_HOLE_S / frame_s))


def until_lost(heights: Floats, hole: int) -> Floats:
    """The path up to its first long hole, with the short ones bridged."""
    start, end = runs(~np.isnan(heights), bridge=hole)[0]
    seen = np.flatnonzero(~np.isnan(heights[:end]))
    return np.interp(np.arange(start, end), seen, heights[seen])
