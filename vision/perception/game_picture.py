"""Judges from one picture of a window whether it shows a game.

The network's odds alone will not do: it gives some slides and photographs higher ones than some
start screens. So what it takes for the field must also hold a game's parts.
"""

from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import ROWS, Label
from vision.perception.menus import find_birds
from vision.perception.openings import find_openings
from vision.perception.playfield import FRAME_PX, NARROWEST, field_in, view_of_field
from vision.perception.view import TOP, View
from vision.picture import Image, Rect, differs, vertical_edges

# The network's log odds for a game: with ground in view, and with only obstacles or a bird.
POSSIBLE, LIKELY = -1.0, 1.0
# It calls at most the first of these shares of a field a page, and is that sure of the rest.
MOST_PAGE, SURE = 0.25, 0.85
ASPECTS, SHORTEST_PX = (NARROWEST, 2.5), 240
# Ground runs along this share of the field, and is that deep at the least and at the most.
GROUND_SPAN, GROUND_DEPTHS = 0.85, (0.025, 0.4)
# A slide has one colour over more than this share, and a photograph edges in more than that.
PLAIN, GRAINY = 0.85, 0.1
# Until the field is known, this share of the window's height may be a toolbar.
TOOLBAR = 0.18
# Beside a field that is alone there are fewer edges than this, as a share of its own area.
LITTLE_INK = 0.01
SAME_PLACE_PX = 8


class GamePicture(NamedTuple):
    # Of the field alone.
    view: View
    # Whether it fills the window, and whether at least there is little else below the toolbar.
    fills: bool
    is_alone: bool
    # A game that shows pipes and answers nothing has ended.
    has_pipes: bool

    @property
    def field(self) -> Rect:
        return self.view.area


def find_game(image: Image) -> GamePicture | None:
    window = Rect(0, 0, *image.shape[1::-1])
    view = view_of_field(image, image, window)
    field = field_in(view)
    if field.height < SHORTEST_PX or not ASPECTS[0] < field.width / field.height < ASPECTS[1]:
        return None
    view, fills = view if view.area == field else View.of(image, image, field), field == window
    if not _is_understood(view):
        return None
    is_alone = _ink_beside(field, image) < LITTLE_INK * field.pixels
    has_pipes = _has_opening(view)
    has_parts = has_pipes or (is_alone and _has_bird(view))
    if _has_ground(view) or (has_parts and view.segmentation.verdict > LIKELY):
        return GamePicture(view, fills, is_alone, has_pipes)
    return None


def show_one_game(first: Image, second: Image) -> bool:
    """Whether both show a game, with its borders and its ground in the same places."""
    if not ((after := find_game(second)) and (before := find_game(first))):
        return False
    places = [(*game.field, ground_top(game.view) or 0) for game in (before, after)]
    return bool(np.ptp(places, axis=0).max() <= SAME_PLACE_PX)


def _is_understood(view: View) -> bool:
    logits = view.segmentation.logits
    odds = np.exp(logits - logits.max(axis=0))
    shares = odds / odds.sum(axis=0)
    is_page = view.labels == Label.PAGE
    is_clear = is_page.mean() < MOST_PAGE and shares.max(axis=0)[~is_page].mean() > SURE
    return bool(is_clear) and view.segmentation.verdict > POSSIBLE


def ground_top(view: View) -> float | None:
    """If it has a straight edge, and is wherever no obstacle stands."""
    low = view.labels[ROWS // 2 :]
    is_floor = low == Label.FLOOR
    if (is_floor | (low == Label.OBSTACLE)).any(axis=0).mean() < GROUND_SPAN or not is_floor.any():
        return None
    row = ROWS // 2 + float(np.median(is_floor.argmax(axis=0)[is_floor.any(axis=0)]))
    area = view.area
    top = view.edge(TOP, view.y(row), (area.left, area.right))
    is_deep = top and GROUND_DEPTHS[0] < (area.bottom - top) / area.height < GROUND_DEPTHS[1]
    return top if is_deep else None


def _has_ground(view: View) -> bool:
    area = view.area
    if not (top := ground_top(view)):
        return False
    # The page below a panel is no ground, and goes on beside it.
    rows = view.image[round(top) : area.bottom]
    return area.left <= FRAME_PX or bool(
        differs(rows[:, area.left - FRAME_PX, None], rows[:, area.left + FRAME_PX, None]).mean()
        > 0.5
    )


def _has_bird(view: View) -> bool:
    return bool(find_birds(view)) and _is_drawn(view.area.crop(view.image))


def _has_opening(view: View) -> bool:
    edges = (opening.edges() for opening in find_openings(view, view.area.height / 12, None))
    return any(seen.is_paired and seen.is_straight for seen in edges)


def _is_drawn(image: Image) -> bool:
    sample = image[::4, ::4]
    usual = np.full_like(sample, np.median(sample, axis=(0, 1)))
    return bool(1 - differs(sample, usual).mean() < PLAIN and vertical_edges(image).mean() < GRAINY)


def _ink_beside(field: Rect, image: Image) -> int:
    page = Rect(0, 0, *image.shape[1::-1]).grown(-FRAME_PX)
    edges = vertical_edges(image)
    field.grown(FRAME_PX).overlap(page).crop(edges)[:] = 0
    edges[: min(round(TOOLBAR * len(image)), field.top)] = 0
    return cv2.countNonZero(page.crop(edges))
