"""Fits how often a game now draws and how far it scrolls, to its latest pictures."""

import math
import statistics
from collections.abc import Collection

import numpy as np

# Drift below this share is noise.
DRIFT = 0.03
# A frame that is within this share of a period of its time is on time.
PUNCTUAL = 0.35
# In grains. Rounding alone puts a stride this far out on average, at the most.
ROUNDING = 0.6
# A few late grabs do not make this share of the strides odd.
ODD = 0.2


class Strides:
    """Each of the `pictures` is a wait and a scroll. `grain` is the scroll's rounding."""

    def __init__(self, pictures: Collection[tuple[float, float]], grain: int) -> None:
        usual_s = statistics.median_low(elapsed_s for elapsed_s, _ in pictures)
        regular = [seen for seen in pictures if abs(seen[0] - usual_s) <= PUNCTUAL * usual_s]
        stride = statistics.fmean(stride for _, stride in regular)
        # One that stayed up for longer, and yet led to a single stride, is a frame like any other.
        regular += [
            (elapsed_s, shift)
            for elapsed_s, shift in pictures
            if PUNCTUAL < elapsed_s / usual_s - 1 < 1 + PUNCTUAL and shift < (1 + PUNCTUAL) * stride
        ]
        # Of the pictures that were a single frame on.
        self.period_s, self.stride = map(statistics.fmean, zip(*regular, strict=True))
        self._singles = np.array(regular)[:, 1]
        waits_s, self._shifts = np.array(pictures).T
        # Of them all, in pixels a second.
        self.speed, self._grain = float(self._shifts.sum() / waits_s.sum()), grain

    def are_odd(self, frame_s: float) -> bool:
        """Whether frames at about this period scroll by different lengths."""
        odd = np.abs(self._singles - np.median(self._singles)) > self._grain
        return bool(odd.mean() >= ODD) and abs(self.period_s / frame_s - 1) <= PUNCTUAL

    def go_by_clock(self, frame_s: float, scroll: float) -> bool:
        """Whether the game keeps the speed that was measured, with strides that were not."""
        shifts = self._shifts
        # Uneven ones are neither alike, nor whole ones of the measured length.
        oddments = shifts - self.stride, shifts - scroll * np.round(shifts / scroll)
        are_uneven = np.abs(oddments).mean(axis=1).min() > ROUNDING * self._grain
        stray = math.inf if are_uneven else abs(self.stride / scroll - 1)
        return abs(self.speed * frame_s / scroll - 1) < min(stray - DRIFT, 3 * DRIFT)
