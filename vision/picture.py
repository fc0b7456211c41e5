"""Images, rectangles, and the few pixel operations that every detector shares."""

import math
import re
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

# Colour images are BGRA, as captured; alpha means nothing. Masks hold 0 or 1.
Image = NDArray[Any]
Point = tuple[int, int]

# Weighted by brightness, so that it passes outlines and shading but not dithering.
CONTRAST = 8
# Larger pictures are thinned to about this size before they are examined.
WORKING_WIDTH, WORKING_HEIGHT = 1000, 640
# The limits on each side of a game, a recording or a video.
SMALLEST_SIDE, LARGEST_SIDE = 64, 4096


class Rect(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        return self.left + self.width

    @property
    def bottom(self) -> int:
        return self.top + self.height

    @property
    def pixels(self) -> int:
        return self.width * self.height

    @property
    def thinning(self) -> int:
        """How many of this area's pixels make one working pixel."""
        return math.ceil(max(self.width / WORKING_WIDTH, self.height / WORKING_HEIGHT))

    @property
    def working_shape(self) -> tuple[int, int]:
        return math.ceil(self.height / self.thinning), math.ceil(self.width / self.thinning)

    def point(self, across: float, down: float) -> Point:
        return self.left + int(across * self.width), self.top + int(down * self.height)

    def contains(self, point: Point) -> bool:
        return self.left <= point[0] < self.right and self.top <= point[1] < self.bottom

    def overlap(self, other: Rect) -> Rect:
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Rect(left, top, max(0, right - left), max(0, bottom - top))

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def holds(self, other: Rect) -> bool:
        return self.overlap(other) == other

    def is_like(self, other: Rect) -> bool:
        return self.overlap(other).pixels > 0.75 * max(self.pixels, other.pixels)

    def moved(self, right: int, down: int) -> Rect:
        return self._replace(left=self.left + right, top=self.top + down)

    def grown(self, by: int) -> Rect:
        return Rect(self.left - by, self.top - by, self.width + 2 * by, self.height + 2 * by)

    def inset(self, across: float, down: float) -> Rect:
        """Less these shares of its size at each side."""
        x, y = round(across * self.width), round(down * self.height)
        return Rect(self.left + x, self.top + y, self.width - 2 * x, self.height - 2 * y)

    def crop(self, image: Image) -> Image:
        return image[self.top : self.bottom, self.left : self.right]


def working_copy(image: Image, area: Rect) -> Image:
    """The area at working size. Pixels are picked, not blended, so colours stay exact."""
    return thinned(area.crop(image), area.thinning)


def thinned(image: Image, step: int) -> Image:
    if step == 1:
        return image
    return np.ascontiguousarray(image.view(np.uint32)[::step, ::step]).view(np.uint8)


def visible(difference: Image, contrast: int = CONTRAST) -> Image:
    grey = cv2.cvtColor(difference, cv2.COLOR_BGRA2GRAY)
    return cv2.threshold(grey, contrast, 1, cv2.THRESH_BINARY)[1]


def strongest(colours: Image) -> Image:
    """The greatest of each pixel's three channels. `max` along so short an axis is slow."""
    # One of these calls inside the other takes mypy half a minute.
    greater = np.maximum(colours[..., 0], colours[..., 1])
    return np.maximum(greater, colours[..., 2])


def is_black(image: Image) -> bool:
    return not visible(image).any()


def differs(first: Image, second: Image) -> Image:
    return visible(cv2.absdiff(first, second))


def vertical_edges(image: Image) -> Image:
    """Column x marks a change between x - 1 and x."""
    return cv2.copyMakeBorder(differs(image[:, 1:], image[:, :-1]), 0, 0, 1, 0, cv2.BORDER_CONSTANT)


def row_sums(mask: Image) -> NDArray[Any]:
    return cv2.reduce(mask, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def column_sums(mask: Image) -> NDArray[Any]:
    return cv2.reduce(mask, 0, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def runs(flags: NDArray[np.bool_], bridge: int = 0) -> list[tuple[int, int]]:
    """Half-open stretches of true flags, joined across holes of up to `bridge`."""
    # On arrays this short, NumPy's overhead is several times the work.
    pattern = rb"\x01(?:\x00{0,%d}\x01)*" % bridge
    return [match.span() for match in re.finditer(pattern, flags.tobytes())]
