"""Finds a game's field in a window that may hold much else, from something that moves in it."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.picture import Image, Rect, column_sums, differs, row_sums, runs, vertical_edges

# A border is an edge along this share of the top, or that of a side, where scenery may hide it.
STRAIGHT, UPRIGHT = 0.9, 0.75
# Ground lies below this share of the field, moves along that share of its width, and repeats
# within that one.
GROUND_BELOW, GROUND_SPAN, LONGEST_TILE = 0.6, 0.8, 0.15
# The share of a row's changes that a shift must explain.
EXPLAINED = 0.65
# Documents are white, grey or black. A colour has this much between its channels.
CHROMA = 24


def field_around(inner: Rect, pictures: Sequence[Image]) -> Rect:
    """Out to the nearest straight borders that all the pictures have, as those of a canvas do."""
    whole = Rect(0, 0, *pictures[0].shape[1::-1])
    inner = inner.overlap(whole)
    upright = np.min([vertical_edges(picture) for picture in pictures], axis=0)
    # Scenery has upright edges too, but low down.
    sides = column_sums(upright[inner.top : inner.bottom]) > UPRIGHT * inner.height
    left = int(max(np.flatnonzero(sides[: inner.left + 1]), default=0))
    right = inner.right + int(min(np.flatnonzero(sides[inner.right :]), default=whole.width))
    top = 0
    if inner.top:
        above = (picture[: inner.top + 1, left:right] for picture in pictures)
        level = np.min([differs(part[1:], part[:-1]) for part in above], axis=0)
        top = int(max(np.flatnonzero(row_sums(level) > STRAIGHT * level.shape[1]) + 1, default=0))
    ends = [
        end
        for x in (left, right)
        if 0 < x < whole.width
        for start, end in runs(upright[:, x] > 0, bridge=8)
        if start < inner.bottom and end > inner.top
    ]
    bottom = max([inner.bottom, *ends]) if ends else whole.bottom
    return Rect(left, top, right - left, bottom - top).overlap(whole)


def has_scrolling_ground(before: Image, now: Image) -> bool:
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


def is_colourful(image: Image) -> bool:
    colours = image[::8, ::8, :3]
    return bool((np.ptp(colours, axis=2) > CHROMA).mean() > 0.5)
