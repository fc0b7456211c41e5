"""Finds a game's field in a window that may hold much else, from something that moves in it."""

import cv2
import numpy as np

from vision.menus import drawn_area
from vision.picture import Image, Rect, column_sums, differs, row_sums, runs, vertical_edges

# A border is an edge along this share of a side.
STRAIGHT = 0.9
# Ground lies below this share of the field, moves along that share of its width, and repeats
# within that one.
GROUND_BELOW, GROUND_SPAN, LONGEST_TILE = 0.6, 0.8, 0.15
# The share of a row's changes that a shift must explain.
EXPLAINED = 0.65
# Documents are white, grey or black. A colour has this much between its channels.
CHROMA = 24


def field_around(inner: Rect, first: Image, second: Image) -> Rect:
    """Out to the nearest straight borders that both pictures have, as those of a canvas do."""
    whole, canvas = Rect(0, 0, second.shape[1], len(second)), drawn_area(second)
    inner = inner.overlap(whole)
    if canvas != whole and canvas == drawn_area(first) and canvas.contains(inner.point(0.5, 0.5)):
        return canvas
    upright = vertical_edges(first) & vertical_edges(second)
    # Scenery has upright edges too, but low down.
    top = max(0, inner.top - inner.height)
    sides = column_sums(upright[top : inner.bottom]) > 0.7 * (inner.bottom - top)
    left = int(max(np.flatnonzero(sides[: inner.left + 1]), default=0))
    right = inner.right + int(min(np.flatnonzero(sides[inner.right :]), default=whole.width))
    a, b = (image[: inner.top + 1, left:right] for image in (first, second))
    top = 0
    if inner.top:
        lines = row_sums(differs(a[1:], a[:-1]) & differs(b[1:], b[:-1])) > STRAIGHT * a.shape[1]
        top = int(max(np.flatnonzero(lines) + 1, default=0))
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
