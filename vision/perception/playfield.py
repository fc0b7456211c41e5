"""Finds a game's field in a window that may hold much else."""

from collections import deque
from collections.abc import Sequence
from statistics import median_high, median_low

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.view import BOTTOM, LEFT, RIGHT, TOP, Listener, Side, View, Viewer
from vision.picture import Image, Rect, column_sums, differs, row_sums, runs, vertical_edges

# No side of a field is less than this share of its window's height.
SMALLEST = 0.2
# What a cell of scenery counts for, beside one of anything else.
SKY = 0.2
# The window is looked at this often, and the field is the median of that many answers.
LOOK_S, LOOKS = 0.2, 5
# A part with less than this share of the window gets a closer look.
CLOSER = 0.6
# A border is an edge along this share of the top, or that of a side, where scenery may hide it.
STRAIGHT, UPRIGHT = 0.9, 0.75
# A window's frame is thinner than this.
FRAME_PX = 8


class FieldWatch:
    """Keeps asking the network where the game is. The `listener` gets each view too."""

    def __init__(self, bounds: Rect, listener: Listener) -> None:
        self._bounds = self.field = bounds
        self._listener = listener
        self._viewer = Viewer(view_of_field)
        self._corners: deque[tuple[int, ...]] = deque(maxlen=LOOKS)

    def see(self, image: Image, time_s: float) -> None:
        """The latest picture, new or not."""
        self._viewer.keep(image, time_s)
        self._viewer.deliver()
        if time_s - self._viewer.asked_s > LOOK_S:
            self._viewer.ask(self._bounds, [self._note, self._listener])

    def _note(self, view: View) -> None:
        field = field_in(view)
        self._corners.append((field.left, field.top, field.right, field.bottom))
        # Of two that are equally likely, too large a field does less harm.
        lefts, tops, rights, bottoms = zip(*self._corners, strict=True)
        left, top = median_low(lefts), median_low(tops)
        self.field = Rect(left, top, median_high(rights) - left, median_high(bottoms) - top)


def view_of_field(before: Image, image: Image, window: Rect) -> View:
    """Of the window or, if the field seems to be a small part of it, of that part."""
    view = View.of(before, image, window)
    part = field_in(view)
    return View.of(before, image, part) if part.pixels < CLOSER * window.pixels else view


def field_in(view: View) -> Rect:
    """The likeliest part that is no page. A side with no straight border is the view's own."""
    is_field = (view.labels != Label.PAGE).view(np.uint8)
    _, parts, boxes, _ = cv2.connectedComponentsWithStats(is_field)
    # A blank part of a page passes for sky sooner than for anything else.
    weights = is_field * np.where(view.labels == Label.SCENERY, SKY, 1)
    likeliest = np.bincount(np.ravel(parts).astype(int), weights.ravel()).argmax()
    cells, area = Rect(*boxes[likeliest, :4].tolist()), view.area
    # Its outline is ragged.
    rows = (cells.top + np.flatnonzero(cells.crop(is_field).mean(axis=1) > 0.5)).tolist()
    columns = (cells.left + np.flatnonzero(cells.crop(is_field).mean(axis=0) > 0.5)).tolist()
    if not (rows and columns):
        return area
    across = view.x(columns[0]), view.x(columns[-1] + 1)
    down = view.y(rows[0]), view.y(rows[-1] + 1)

    def border(side: Side, rough: float, limit: int) -> int:
        along = down if side.axis else across
        return limit if round(rough) == limit else round(view.edge(side, rough, along) or limit)

    left, right = border(LEFT, across[0], area.left), border(RIGHT, across[1], area.right)
    top, bottom = border(TOP, down[0], area.top), border(BOTTOM, down[1], area.bottom)
    field = Rect(left, top, right - left, bottom - top)
    return _less_margins(field if min(field[2:]) > SMALLEST * area.height else area, view.image)


def _less_margins(field: Rect, image: Image) -> Rect:
    """Without columns of one colour beside a border. An obstacle is no border, as it has a gap."""
    rows = field.inset(0, 0.03).crop(image)[:: max(field.height // 64, 1)]

    def margin(rows: Image) -> int:
        unlike = differs(rows, np.full_like(rows, rows[len(rows) // 2, FRAME_PX])).mean(axis=0)
        width = FRAME_PX + int((unlike[FRAME_PX:] > 0).argmax())
        is_border = width > FRAME_PX and unlike[width : width + 3].max() > STRAIGHT
        return width if is_border else 0

    if field.width <= 2 * FRAME_PX:
        return field
    left, right = margin(rows), margin(np.ascontiguousarray(rows[:, ::-1]))
    within = field._replace(left=field.left + left, width=field.width - left - right)
    return within if within.width > SMALLEST * field.height else field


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
