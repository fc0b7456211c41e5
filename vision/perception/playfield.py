"""Finds a game's field in a window that may hold much else."""

from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median_high, median_low

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.view import BOTTOM, LEFT, RIGHT, TOP, Listener, Side, View, Viewer
from vision.picture import (
    Image,
    Rect,
    column_sums,
    differs,
    row_sums,
    runs,
    vertical_edges,
)

# The least that a side is of its window's height, and that a field's width is of its own.
SMALLEST, NARROWEST = 0.2, 0.4
# What a cell of scenery counts for, beside one of anything else.
SKY = 0.2
# The window is looked at this often, and the field is the median of that many answers. A menu or a
# dialog can hide its borders, so those of play alone count once there are enough, and for longer.
LOOK_S, LOOKS = 0.2, 5
FEWEST_IN_PLAY, LOOKS_IN_PLAY = 3, 15
# A part with less than this share of the window gets a closer look.
CLOSER = 0.6
# A border is an edge along this share of the top, or that of a side, where scenery may hide it.
STRAIGHT, UPRIGHT = 0.9, 0.75
# A window's frame is thinner than the first of these, and with a scroll bar than the second.
FRAME_PX, SCROLLBAR_PX = 8, 24
# A blank page has ink on less than this share.
BLANK = 0.03


class FieldWatch:
    """Keeps asking the network where the game is. The `listener` gets each view too."""

    def __init__(self, bounds: Rect, listener: Listener) -> None:
        self._bounds = self.field = bounds
        self._listener = listener
        self._viewer = Viewer(view_of_field)
        self._corners: deque[tuple[int, ...]] = deque(maxlen=LOOKS)
        self._in_play: deque[tuple[int, ...]] = deque(maxlen=LOOKS_IN_PLAY)

    def see(self, image: Image, time_s: float, in_play: Callable[[], bool]) -> None:
        """The latest picture, new or not. `in_play` is asked only of those that are looked at."""
        self._viewer.keep(image, time_s)
        self._viewer.deliver()
        if time_s - self._viewer.asked_s > LOOK_S:
            self._viewer.ask(self._bounds, [partial(self._note, in_play()), self._listener])

    def _note(self, in_play: bool, view: View) -> None:
        field = field_in(view)
        self._corners.append((field.left, field.top, field.right, field.bottom))
        if in_play:
            self._in_play.append(self._corners[-1])
        looks = self._in_play if len(self._in_play) >= FEWEST_IN_PLAY else self._corners
        # Of two that are equally likely, too large a field does less harm.
        lefts, tops, rights, bottoms = zip(*looks, strict=True)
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
    field = field if min(field[2:]) > SMALLEST * area.height else area
    field = _less_margin(field, view.image, is_left=True)
    return _less_margin(field, view.image, is_left=False)


def _less_margin(field: Rect, image: Image, is_left: bool) -> Rect:
    """Without a blank page of the colour at this side, which passes for sky or ground.

    What is left must have straight borders. An obstacle is none, as it has a gap.
    """
    inner = field.grown(-FRAME_PX)._replace(width=field.width - FRAME_PX - SCROLLBAR_PX)
    if min(inner[2:]) <= 0:
        return field
    page = inner.crop(image)
    # OpenCV takes four doubles for one colour.
    unlike = differs(page, page[len(page) // 2, 0 if is_left else -1].astype(float))
    columns = np.flatnonzero(column_sums(unlike) > SMALLEST * inner.height).tolist() or [0]
    left, right = columns[0], columns[-1] + 1
    sides = [x for x in (left, right - 1) if 0 < x < inner.width - 1]
    if not sides:
        return field
    # A border may be blended with the page.
    borders = np.array([unlike[:, max(x - 2, 0) : x + 3].max(axis=1) for x in sides])
    rows = np.flatnonzero(borders.max(axis=0)).tolist()
    top, bottom = rows[0], rows[-1] + 1
    beside = cv2.countNonZero(unlike) - cv2.countNonZero(unlike[top:bottom, left:right])
    is_straight = borders[:, top:bottom].mean(axis=1).min() > STRAIGHT
    is_large = bottom - top > inner.height / 2 and right - left > NARROWEST * (bottom - top)
    if not (is_straight and is_large and beside < BLANK * inner.pixels):
        return field
    left, top = (at + FRAME_PX * (at > 0) for at in (left, top))
    right = field.width if right == inner.width else right + FRAME_PX
    bottom = field.height if bottom == inner.height else bottom + FRAME_PX
    return Rect(left, top, right - left, bottom - top).moved(*field[:2])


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
