"""Finds the bird in its column, whatever it looks like. Lengths are working pixels.

Scenery stands still or moves sideways, so every colour it shows in the bird's column was either
at that pixel all along, or passed through the same row just ahead of the bird. What remains, once
the known pipes are masked, is the bird. Both memories are short, so a new skin needs no notice.
"""

import math
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, column_sums, row_sums, runs
from vision.scene import Bird, Gap

COLOURS = 4096
ROW_MEMORY_S = 1.0
STILL_S = 0.25
PIPE_FRINGE = 2
# How many times better a lump must be to draw the track away from where the bird should be.
LOYALTY = 6
# A row of the body is at least this full, next to its middle; tips add this share of its size.
SOLID, TIP = 0.4, 0.12


def colour_codes(image: Image) -> NDArray[np.int32]:
    """The top four bits of each channel, as one number."""
    nibbles = (image.view(np.int32)[..., 0] & 0xF0F0F0) >> 4
    nibbles |= nibbles >> 12
    nibbles &= 0xFFF
    return nibbles


class BirdFinder:
    def __init__(
        self, shape: tuple[int, int], x: float, width: float, height: float, frame_s: float
    ) -> None:
        rows, columns = shape
        # The column leaves room for the bird to turn.
        reach = 0.62 * max(width, height) + 1
        self._left = max(0, round(x - reach))
        self._column_width = min(columns, round(x + reach)) - self._left
        self._ahead = self._column_width + round(0.15 * width)
        self._right = min(columns, self._left + self._ahead + max(4, round(0.35 * width)))
        # Behind this, a trail would pass for more bird.
        self._tail = max(0, round(x - 0.32 * width) - self._left)
        self._width, self._height = width, height
        self._memory = round(ROW_MEMORY_S / frame_s)
        self._still_frames = max(2, round(STILL_S / frame_s))

        self._row_starts = np.arange(rows, dtype=np.int32)[:, None] * COLOURS
        # By row and colour. The extra last entry stands for "pipe", and never expires.
        self._scenery_until = np.zeros(rows * COLOURS + 1, np.int32)
        self._frame = 0
        self._keys = self._backdrop = np.full((rows, self._column_width), -1, np.int32)
        self._known = self._changed = np.zeros(self._keys.shape, bool)
        self._changed_at = np.zeros(self._keys.shape, np.int32)
        self._bird: Bird | None = None
        self._speed = 0.0
        # Recent vertical travel. Only something that has been flying is trusted to fly on.
        self._travel = 0.0

    def find(self, image: Image, gaps: list[Gap], ticks: int) -> Bird | None:
        self._frame += 1
        keys = colour_codes(image[:, self._left : self._right]) + self._row_starts
        pipe_key = len(self._scenery_until) - 1
        for gap in gaps:
            left = max(0, round(gap.left) - PIPE_FRINGE - self._left)
            right = max(0, round(gap.right) + PIPE_FRINGE - self._left)
            keys[: round(gap.top), left:right] = keys[round(gap.bottom) :, left:right] = pipe_key
        self._scenery_until[keys[:, self._ahead :]] = self._frame + self._memory
        self._scenery_until[pipe_key] = self._frame + self._memory

        keys = np.ascontiguousarray(keys[:, : self._column_width])
        self._known = self._scenery_until.take(keys) >= self._frame
        self._changed, self._keys = keys != self._keys, keys
        bird = self._pick(~self._known & (keys != self._backdrop), ticks)
        self._speed = (bird.y - self._bird.y) / ticks if bird and self._bird else 0.0
        flown = abs(self._speed) < self._height and bird is not None
        self._travel = (self._travel + abs(self._speed)) * (1 - 2 / self._memory) if flown else 0
        self._bird = bird
        return bird

    def study(self) -> None:
        """Learn the scenery from the latest frame. This can wait until the press is sent."""
        np.putmask(self._changed_at, self._changed, self._frame)
        if self._bird:
            reach = self._bird.height / 2 + 2
            rows = slice(max(0, round(self._bird.y - reach)), round(self._bird.y + reach))
            self._known[rows] = False
            if self._speed:
                self._changed_at[rows] = self._frame
        # A memory lasts many frames, so refreshing it now and then is enough.
        if self._frame % max(1, self._still_frames // 3) == 0:
            self._scenery_until[self._keys[self._known]] = self._frame + self._memory
            still = self._changed_at <= self._frame - self._still_frames
            still &= self._keys != len(self._scenery_until) - 1
            self._backdrop = np.where(still, self._keys, self._backdrop)

    def _pick(self, unexplained: NDArray[np.bool_], ticks: int) -> Bird | None:
        """The bird-sized lump that is most solid, most alive and nearest its expected place."""
        height, mask = self._height, unexplained.view(np.uint8)
        filled = row_sums(mask[:, self._tail :])
        lively = 0.3 * filled + row_sums(
            (unexplained & self._changed).view(np.uint8)[:, self._tail :]
        )
        merit = cv2.blur(lively, (1, round(height) | 1), borderType=cv2.BORDER_CONSTANT).ravel()
        if self._bird:
            loyalty = LOYALTY if self._travel > height / 2 else math.sqrt(LOYALTY)
            expected, doubt = self._bird.y + self._speed * ticks, 1.5 * height * math.sqrt(ticks)
            merit[max(0, round(expected - doubt)) : max(0, round(expected + doubt))] *= loyalty
        peak = int(merit.argmax())

        reach = round(1.1 * max(height, self._width))
        start = max(0, peak - reach)
        rows = _body(filled[start : peak + reach], peak - start, height)
        top, bottom = start + rows[0], start + rows[1]
        too_slight = filled[top:bottom].sum() < 0.1 * height * self._width
        if too_slight or not 0.5 * height <= bottom - top < 2 * reach - 1 or top == 0:
            return None
        across = column_sums(mask[top:bottom])
        left, right = (self._left + x for x in _body(across, int(across.argmax()), 2 * self._width))
        return Bird((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)


def _body(filled: NDArray[Any], middle: int, size: float) -> tuple[int, int]:
    """The solid stretch nearest `middle`, with its thin tips but without trails or sparks."""
    slack, counts = round(TIP * size), filled.tolist()
    fullest = max(counts[max(0, middle - slack) : middle + slack + 1])
    stretches = runs(filled >= max(2, SOLID * fullest), bridge=slack)
    if not stretches:
        return 0, 0
    start, end = first, last = min(stretches, key=lambda s: max(s[0] - middle, middle - s[1]))
    while start > max(0, first - slack) and counts[start - 1] >= 2:
        start -= 1
    while end < min(len(counts), last + slack) and counts[end] >= 2:
        end += 1
    return start, end
