"""Finds ink that has no box round it: icons, and lines of words."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vision.picture import Image, Rect

# Ink is what is darker, or lighter, than one of these greys.
GREYS = range(32, 256, 32)
# It is looked for in a field of at most this many rows.
READ_ROWS = 512
# In field heights.
LARGEST_GLYPH = 0.2


class Kind(NamedTuple):
    # In its glyphs' heights: what is nearer than this belongs to it.
    space: float
    # In field heights.
    shortest: float
    is_square: bool = False


ICONS, PHRASES, SENTENCES = Kind(0.2, 0.028, True), Kind(0.8, 0.014), Kind(2.0, 0.014)


def find_marks(image: Image, area: Rect, field_height: int, kind: Kind) -> dict[Rect, Image]:
    """Most are the same at several greys, and are given once."""
    step = max(field_height / READ_ROWS, 1)
    grey = cv2.cvtColor(area.crop(image), cv2.COLOR_BGRA2GRAY)
    grey = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return {
        Rect(*(round(step * side) for side in box)).moved(*area[:2]): ink
        for level in GREYS
        for side in (grey < level, grey > level)
        for box, ink in _marks(side.view(np.uint8), field_height / step, kind)
    }


def _marks(ink: Image, field_height: float, kind: Kind) -> Iterator[tuple[Rect, Image]]:
    if kind.is_square:
        # It parts icons from the outlines that they lie on.
        ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(ink)
    glyphs = np.flatnonzero(stats[:, 2:4].max(axis=1) < LARGEST_GLYPH * field_height)
    joined = np.zeros_like(ink)
    for left, top, width, height in stats[glyphs, :4].tolist():
        reach = round(kind.space * height / 2)
        joined[top : top + height, max(left - reach, 0) : left + width + reach] = 1
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (around := Rect(*cv2.boundingRect(contour))).height > kind.shortest * field_height:
            own = np.isin(around.crop(parts), glyphs).view(np.uint8)
            box = Rect(*cv2.boundingRect(own))
            if (box.width < 1.3 * box.height) == kind.is_square:
                yield box.moved(around.left, around.top), own
