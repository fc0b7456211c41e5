"""Tells a pipe from the clouds and soil that keep pace with it. Lengths are working pixels.

Both leave edges in a pipe's outline, but only the pipe has two sides that mirror each other.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, column_sums, differs, row_sums, runs

# Shares of the field's height.
LARGEST_CLOUD = 0.12
SHORTEST_SIDE, SHORTEST_CAP, SHORTEST_SHAFT = 0.015, 0.025, 0.07

Rows = NDArray[np.bool_]


def sided_rows(outline: Image, shaft: tuple[int, int], sides: tuple[int, int], cap: int) -> Rows:
    """Rows with an edge at both `sides`, or as far beyond both edges of the `shaft`."""
    near = cv2.dilate(outline, np.ones((1, 3), np.uint8)).astype(np.uint8)
    cap = min(cap, shaft[0], outline.shape[1] - 1 - shaft[1])
    leftward = near[:, shaft[0] - cap : shaft[0] + 1][:, ::-1]
    rightward = outline[:, shaft[1] : shaft[1] + cap + 1]
    pairs = np.column_stack([leftward & rightward, near[:, sides[0]] & near[:, sides[1]]])
    return _straight_rows(pairs)


def edged_rows(outline: Image, left: int, right: int) -> Rows:
    """Rows with an edge at either side. The other may be faint."""
    return _straight_rows(np.hstack([outline[:, max(0, x - 2) : x + 3] for x in (left, right)]))


def _straight_rows(columns: Image) -> Rows:
    """A cloud's edges curve away from any one column."""
    straight = np.ones((max(3, round(SHORTEST_SIDE * len(columns))) | 1, 1), np.uint8)
    return row_sums(cv2.morphologyEx(columns, cv2.MORPH_OPEN, straight)) > 0


def find_breaks(outline: Image, sided: Rows, smallest_gap: float) -> list[tuple[int, int]]:
    """Stretches of rows with no pipe."""
    rows, free = len(outline), (row_sums(outline) == 0) & ~sided
    parts = runs(~free, bridge=3)
    solid = [p for p in parts if column_sums(outline[slice(*p)]).max() > SHORTEST_SHAFT * rows]
    for top, bottom in parts if solid else []:
        # A stub of pipe is as short as a cloud, but does not lie between two longer pieces.
        enclosed = solid[0][0] < top < solid[-1][0]
        stub = top == 0 or sided[top:bottom].mean() > 0.5
        free[top:bottom] |= (top, bottom) not in solid and (enclosed or not stub)
    return [(top, bottom) for top, bottom in runs(free) if bottom - top >= smallest_gap]


def without_cloud(body: Image, sided: Rows, edged: Rows, lip: int, outward: int) -> int:
    """Moves a lip back from a cloud that hangs on it, to the line where the pipe's sides end."""
    for row in range(lip, lip + outward * round(LARGEST_CLOUD * len(body)), outward):
        # The lip itself may be faint, and the next line is the far side of the cap.
        past_cap = sided[min(lip, row) : max(lip, row)].sum() > SHORTEST_CAP * len(body)
        if past_cap or not 4 <= row < len(body) - 4:
            break
        if sided[inside := row + outward * 3] or (row == lip and edged[inside]):
            band = body[row - 4 : row + 4]
            lines = np.flatnonzero(row_sums(differs(band[1:], band[:-1])) > 0.75 * body.shape[1])
            if len(lines):
                return lip if row == lip else row - 3 + int(lines[::outward][0])
    return lip
