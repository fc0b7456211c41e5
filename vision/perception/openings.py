"""Reads the openings between obstacles from the network's labels."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vision.classes import ROWS, Label
from vision.perception.view import BOTTOM, LEFT, NEAR, RIGHT, TOP, Side, View
from vision.picture import Image, column_sums, row_sums, runs

# In cells: less than the first is a speck, and no obstacle is shorter or wider than the others.
SPECK, SHORTEST, WIDEST = 4, 0.06 * ROWS, 0.5 * ROWS
# A thing this near to the edge of the picture or of the field may go on beyond it.
MARGIN = 2
# The columns of a shaft are this share as full as the fullest.
CORE = 0.75
# Sides are measured between these many cells from a lip.
CAP = 0.7, 3.5

Span = tuple[float, float]


class Edges(NamedTuple):
    """In window pixels. The right is NaN while out of sight, and a missing half is infinite."""

    left: float
    right: float
    top: float
    bottom: float
    # Whether each in sight is an edge of the picture itself, and not only the network's estimate.
    is_straight: bool = False

    @property
    def is_whole(self) -> bool:
        return not math.isnan(self.right)

    @property
    def is_exact(self) -> bool:
        return self.is_straight and self.is_whole

    @property
    def is_paired(self) -> bool:
        return math.isfinite(self.top - self.bottom)

    @property
    def cut(self) -> Edges:
        return self._replace(right=math.nan)

    def moved(self, right: int, top_down: int, bottom_down: int) -> Edges:
        lips = self.top + top_down, self.bottom + bottom_down
        return Edges(self.left + right, self.right + right, *lips, self.is_straight)

    def is_like(self, other: Edges) -> bool:
        return not any(abs(own - its) > 1 for own, its in zip(self[:4], other[:4], strict=True))


class Opening(NamedTuple):
    """In the cells of one view."""

    view: View
    left: int
    right: int
    top: int
    bottom: int
    # The rows in which there is obstacle.
    blocked: NDArray[np.bool_]
    # Whether it may go on to the right, beyond the picture or the field.
    is_cut: bool

    @property
    def span(self) -> Span:
        return self.view.x(self.left), self.view.x(self.right)

    def edges(self) -> Edges:
        """The shaft says in which columns the lips are, and they in which rows the caps are."""
        view = self.view
        first, last = max(runs(self.blocked), key=lambda run: run[1] - run[0])
        shaft = self._sides((view.y(first), view.y(last))) or self.span
        ends = [self._end(side, at, shaft) for side, at in ((BOTTOM, self.top), (TOP, self.bottom))]
        (top, _), (bottom, _) = ends
        caps = [cap for lip, cap in ends if math.isfinite(lip)]
        # Scenery may stand beside one half, but seldom just so beside both.
        lefts, rights = zip(*(list(filter(None, caps)) or [shaft]), strict=True)
        right = math.nan if self.is_cut else min(rights)
        return Edges(max(lefts), right, top, bottom, all(caps))

    def _end(self, side: Side, at: int, shaft: Span) -> tuple[float, Span | None]:
        """A half's lip and, if that and they are straight, the sides there."""
        if not self.blocked[max(at - 1, 0) : at + 1].any():
            return -side.outward * math.inf, None
        inward, rough = -side.outward * self.view.segmentation.down, self.view.y(at)
        edge = partial(self.view.edge, side, along=shaft, is_lip=True)
        first = edge(rough)
        # A cloud that hangs on a lip can end in a straight line too, but has no cap's sides.
        further = (edge(lip + (NEAR + 1) * inward) for lip in [first] if lip)
        for lip in filter(None, chain([first], further)):
            near, far = sorted(lip + cells * inward for cells in CAP)
            sides, slack = self._sides((near, far)), self.view.segmentation.across
            if sides and (shaft == self.span or sides[0] < shaft[0] + slack):
                return lip, sides
        return first or self._tip(side, at), None

    def _tip(self, side: Side, at: int) -> float:
        """Of a half that has no straight end, and may taper on into the opening."""
        view, first = self.view, at - (side.outward > 0)
        mask = view.labels[first :: side.outward, self.left : self.right] == Label.OBSTACLE
        rows = max(int(mask.any(axis=1).argmin()), 1)
        rough = view.y(at + side.outward * (rows - 1))
        columns = (self.left + np.flatnonzero(mask[rows - 1])).tolist()
        if not columns:
            return rough
        return view.edge(side, rough, (view.x(columns[0]), view.x(columns[-1] + 1))) or rough

    def _sides(self, rows: Span) -> Span | None:
        left = self.view.edge(LEFT, self.span[0], rows)
        right = self.span[1] if self.is_cut else self.view.edge(RIGHT, self.span[1], rows)
        return (
            (left, right)
            if left and right and right - left > self.view.segmentation.across
            else None
        )


def find_openings(view: View, smallest_gap: float, width: float | None) -> Iterator[Opening]:
    """`width` is that of the game's obstacles, if it is known."""
    mask = (view.labels == Label.OBSTACLE).view(np.uint8)
    # A band across the whole picture is a floor or a ceiling.
    mask[row_sums(mask) > 0.85 * mask.shape[1]] = 0
    heights, cells = column_sums(mask), round((width or 0) / view.segmentation.across)
    for start, end in runs(heights >= SPECK, bridge=1):
        # Scenery that is taken for a part of it clings to one half only.
        tallest = heights[start:end].max()
        core = (start + np.flatnonzero(heights[start:end] > CORE * tallest)).tolist()
        first, last = core[0], core[-1] + 1
        overhang = 1 + (last - first - 1) // 5
        left, right = max(start, first - overhang), min(end, last + overhang)
        if tallest < SHORTEST or not SPECK / 2 <= right - left <= WIDEST or left < MARGIN:
            continue
        blocked = _blocked_rows(mask[:, first:last])
        labels = view.labels[:, (first + last - 1) // 2]
        least, is_page = smallest_gap / view.segmentation.down, labels == Label.PAGE
        way = _way_past(blocked, is_page | _floor(blocked, labels), least)
        # A floor that would leave no way past can only be paint.
        if way := way or _way_past(blocked, is_page, least):
            beyond = view.labels[blocked, right + MARGIN - 1 :]
            is_cut = not beyond.size or bool((beyond[:, 0] == Label.PAGE).mean() > 0.5)
            # The sky between a thin one and the field's edge can pass for more of it, or a page.
            if is_cut and 0 < cells <= right - left and left + cells + 2 * MARGIN <= len(heights):
                is_cut, right = False, left + cells + 1
            yield Opening(view, left, right, *way, blocked, is_cut)


def _blocked_rows(mask: Image) -> NDArray[np.bool_]:
    """From side to side, whatever holes lie between. A tree behind the gap is narrower."""
    blocked, margins = np.zeros(ROWS, bool), mask.argmax(axis=1) + mask[:, ::-1].argmax(axis=1)
    for top, bottom in runs(mask.any(axis=1) & (margins < 0.55 * mask.shape[1]), bridge=1):
        blocked[top:bottom] = bottom - top >= SPECK or top == 0 or bottom == ROWS
    return blocked


def _floor(blocked: NDArray[np.bool_], labels: Image) -> Image:
    is_floor: Image = labels == Label.FLOOR
    if blocked[-SPECK:].any():
        # A floor may be only paint, with a lower half standing out from it.
        is_floor[: np.flatnonzero(blocked)[-1] + 1] = False
    return is_floor


def _way_past(blocked: NDArray[np.bool_], beyond: Image, least: float) -> tuple[int, int] | None:
    free = ~blocked & ~beyond
    ways = [(top, bottom) for top, bottom in runs(free, bridge=1) if bottom - top >= least]
    walled = [False, *blocked.tolist(), False]
    between = [(top, bottom) for top, bottom in ways if walled[top] and walled[bottom + 1]]
    beside = [(top, bottom) for top, bottom in ways if walled[top] or walled[bottom + 1]]
    # What has free air both above and below it, as a title has, is no half of a pair.
    return max(between or beside * (len(beside) == 1), key=lambda w: w[1] - w[0], default=None)
