"""Judges whether a field in which something idles is a game that waits for its player."""

import cv2
import numpy as np

from vision.perception.network import segment
from vision.picture import Image, differs

# The network's log odds for a game.
POSSIBLE = -1.0
# Ground lies below this share of the field, moves along that share of its width, and repeats
# within that one.
GROUND_BELOW, GROUND_SPAN, LONGEST_TILE = 0.6, 0.8, 0.15
# The share of a row's changes that a shift must explain.
EXPLAINED = 0.65
# Documents are white, grey or black. A colour has this much between its channels.
CHROMA = 24


def is_start_screen(before: Image, now: Image) -> bool:
    """The network can only refuse: it gives some animated pages higher odds than some games."""
    return (
        _is_colourful(now)
        and _has_scrolling_ground(before, now)
        and segment(now, now).verdict > POSSIBLE
    )


def _has_scrolling_ground(before: Image, now: Image) -> bool:
    """Whether a tiled strip low in this field has moved to the left, from end to end."""
    low = round(GROUND_BELOW * len(now))
    a, b = (cv2.cvtColor(image[low:], cv2.COLOR_BGRA2GRAY) for image in (before, now))
    width = b.shape[1]
    changed = differs(before[low:], now[low:])
    parts = cv2.resize(changed.astype(np.float32), (10, len(b)), interpolation=cv2.INTER_AREA)
    rows = (parts > 0).mean(axis=1) >= GROUND_SPAN
    a, b, longest = a[rows].astype(np.float32), b[rows].astype(np.float32), LONGEST_TILE * width
    if len(a) < 2 or longest < 8:
        return False

    def misfit(first: Image, second: Image) -> Image:
        """For each shift to the left from 1 on, and each row."""
        shifts = range(1, round(longest))
        return np.array([np.abs(first[:, s:] - second[:, :-s]).mean(axis=1) for s in shifts])

    moved = misfit(a, b).min(axis=0) < (1 - EXPLAINED) * np.abs(a - b).mean(axis=1)
    own = misfit(b, b)
    tiled = (own < (1 - EXPLAINED) * np.maximum.accumulate(own)).any(axis=0)
    return bool((moved & tiled).sum() >= 2)


def _is_colourful(image: Image) -> bool:
    colours = image[::8, ::8, :3]
    return bool((np.ptp(colours, axis=2) > CHROMA).mean() > 0.5)
