"""Fits how soon a flap may follow the last. A game may ignore one, or add it to the climb."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from calibration.estimation.fitting import Floats, longest_hole, until_lost

LONGEST_COOLDOWN_S = 0.5
# A flap is early within this share of a climb, and has overshot at that many times the usual rise.
EARLY, OVERSHOT = 0.65, 1.5
# One of either kind may be chance.
FEWEST = 2


class Cooldown(NamedTuple):
    # Within so many frames of a flap, another does not do as it did. 0 if none was seen not to.
    frames: int = 0
    # Whether any did more, even if too few to go by.
    has_overshot: bool = False


def fit_cooldown(
    dues: list[int], heights: Floats, curve: Floats, frame_s: float, bird_height: float
) -> Cooldown:
    """`dues` are the ticks on which presses should have acted.

    Where flaps add up in a way that cannot be fitted, waiting out each climb keeps to the curve.
    """
    apex = int(curve.argmin())
    rises = np.array(
        [
            path[0] - until_lost(path, longest_hole(frame_s)).min()
            for last, due, following in zip(dues, dues[1:], [*dues[2:], len(heights)], strict=False)
            if due - last < EARLY * apex < following - due
            and not np.isnan((path := heights[due:following][: 2 * apex])[0])
        ]
    )
    overshot = np.count_nonzero(rises > -OVERSHOT * curve.min())
    adds_up = overshot >= max(FEWEST, len(rises) / 3)
    ignored = _ignored_for(dues, heights, curve, frame_s, bird_height)
    return Cooldown(max(ignored, apex * bool(adds_up)), bool(overshot))


def _ignored_for(
    dues: list[int], heights: Floats, curve: Floats, frame_s: float, bird_height: float
) -> int:
    """Judges each press by whether the path after it is a new flap's or the old one's."""

    def effect(due: int, age: int, frames: int) -> float:
        """0 if the old path went on for these frames, 1 if a new one began; NaN if too alike."""
        if age + frames >= len(curve) or due + frames >= len(heights):
            return math.nan
        gliding = curve[age + frames] - curve[age]
        lift = gliding - curve[frames]
        moved = heights[due + frames] - heights[due]
        return float((gliding - moved) / lift) if lift > 0.4 * bird_height else math.nan

    # Repeating an eased flap holds the bird level, which looks as if nothing had been pressed.
    eased = curve[1] > 0.6 * np.diff(curve).min()
    ignored, obeyed, flapped = [], [], None
    for due, following in pairwise([*dues, len(heights) - 1]):
        age = len(curve) if flapped is None else due - flapped
        if age * frame_s < LONGEST_COOLDOWN_S:
            own = min(following - due, round(0.2 / frame_s))
            # An ignored press is soon repeated, so the path may have to be followed past the next.
            longest = own if eased else round(0.2 / frame_s)
            shares = (effect(due, age, frames) for frames in range(own, longest + 1))
            if abs(next((share for share in shares if not math.isnan(share)), 1)) < 0.25:
                ignored.append(age)
                continue
            if effect(due, age, own) > 0.6:
                obeyed.append(age)
        flapped = due
    # Presses are also lost to chance and to death, but those are not all the earliest.
    early = [age for age in ignored if age < min(obeyed, default=len(curve))]
    if len(early) < FEWEST:
        return 0
    return min([*obeyed, round(1.3 * max(early))])
