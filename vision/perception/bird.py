"""Finds the bird in its column, whatever it looks like. Lengths are working pixels.

Scenery stands still or moves sideways, so every colour it shows in the bird's column was either
at that pixel all along, or passed through the same row just ahead of the bird. What remains, once
the known pipes are masked, is the bird. Both memories are short, so a new skin needs no notice.
"""

import math
from typing import Any, NamedTuple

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
# In steady flight, the bird is first looked for within this many of its heights.
NEARBY = 1.7


class Reading(NamedTuple):
    """Some rows of the column: each pixel's key, whether it is scenery, and whether it is new."""

    rows: slice
    keys: NDArray[np.int32]
    known: NDArray[np.bool_]
    changed: NDArray[np.bool_]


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
        right = min(columns, self._left + self._ahead + max(4, round(0.35 * width)))
        # All of the picture that it looks at.
        self.columns = slice(self._left, right)
        # Behind this, a trail would pass for more bird.
        self._tail = max(0, round(x - 0.32 * width) - self._left)
        self._width, self._height = width, height
        self._bird_tall = np.ones(min(round(height), rows - 1) | 1)
        self._memory = round(ROW_MEMORY_S / frame_s)
        self._still_frames = max(2, round(STILL_S / frame_s))

        self._rows = np.repeat(np.arange(rows, dtype=np.int32)[:, None], right - self._left, 1)
        # By colour and then row, which keeps a picture's entries close together in memory.
        # The extra last entry stands for "pipe", and never expires.
        self._scenery_until = np.zeros(rows * COLOURS + 1, np.int32)
        self._frame = 0
        self._keys = self._backdrop = np.full((rows, self._column_width), -1, np.int32)
        self._known = self._changed = np.zeros(self._keys.shape, bool)
        self._changed_at = np.zeros(self._keys.shape, np.int32)
        self._unread: tuple[Image, list[Gap]] | None = None
        self._bird: Bird | None = None
        self._speed = 0.0
        # Recent vertical travel. Only something that has been flying is trusted to fly on.
        self._travel = 0.0

    def find(self, strip: Image, gaps: list[Gap], ticks: int, nearby: bool = False) -> Bird | None:
        """`strip` is the picture's `columns`. `nearby` looks first where the bird should be."""
        self._frame += 1
        bird, self._unread = None, (strip, gaps)
        if nearby and self._bird and self._travel > self._height / 2:
            expected, reach = self._bird.y + self._speed * ticks, NEARBY * self._height
            rows = slice(max(0, round(expected - reach)), max(1, round(expected + reach)))
            bird = self._pick(self._read(strip, gaps, rows), ticks, sure=True)
        bird = bird or self._pick(self._read_all(strip, gaps), ticks, sure=False)
        self._speed = (bird.y - self._bird.y) / ticks if bird and self._bird else 0.0
        flown = abs(self._speed) < self._height and bird is not None
        self._travel = (self._travel + abs(self._speed)) * (1 - 2 / self._memory) if flown else 0
        self._bird = bird
        return bird

    def _read(self, strip: Image, gaps: list[Gap], rows: slice) -> Reading:
        keys, first = colour_codes(strip[rows]), rows.start
        keys *= len(strip)
        keys += self._rows[rows]
        pipe_key = len(self._scenery_until) - 1
        for gap in gaps:
            left = max(0, round(gap.left) - PIPE_FRINGE - self._left)
            right = max(0, round(gap.right) + PIPE_FRINGE - self._left)
            top, bottom = max(0, round(gap.top) - first), max(0, round(gap.bottom) - first)
            keys[:top, left:right] = keys[bottom:, left:right] = pipe_key
        self._scenery_until.put(keys[:, self._ahead :], self._frame + self._memory)
        self._scenery_until[pipe_key] = self._frame + self._memory
        keys = np.ascontiguousarray(keys[:, : self._column_width])
        known = self._scenery_until.take(keys) >= self._frame
        return Reading(rows, keys, known, keys != self._keys[rows])

    def _read_all(self, strip: Image, gaps: list[Gap]) -> Reading:
        reading, self._unread = self._read(strip, gaps, slice(0, None)), None
        _, self._keys, self._known, self._changed = reading
        return reading

    def study(self) -> None:
        """Learn the scenery from the latest frame. This can wait until the press is sent."""
        if self._unread:
            self._read_all(*self._unread)
        np.copyto(self._changed_at, self._frame, where=self._changed)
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

    def _pick(self, reading: Reading, ticks: int, sure: bool) -> Bird | None:
        """The bird-sized lump that is most solid, most alive and nearest its expected place.

        To be `sure`, it must be so solid that none in the rows unread would be preferred.
        """
        first = reading.rows.start
        unexplained = ~reading.known & (reading.keys != self._backdrop[reading.rows])
        if len(unexplained) < len(self._bird_tall):
            return None
        height, mask = self._height, unexplained.view(np.uint8)
        filled = row_sums(mask[:, self._tail :])
        moving = row_sums((unexplained & reading.changed).view(np.uint8)[:, self._tail :])
        merit = np.correlate(0.3 * filled + moving, self._bird_tall, "same")
        if self._bird:
            loyalty = LOYALTY if self._travel > height / 2 else math.sqrt(LOYALTY)
            expected = self._bird.y + self._speed * ticks - first
            doubt = 1.5 * height * math.sqrt(ticks)
            merit[max(0, round(expected - doubt)) : max(0, round(expected + doubt))] *= loyalty
        peak = int(merit.argmax())

        reach = round(1.1 * max(height, self._width))
        start = max(0, peak - reach)
        rows = _body(filled[start : peak + reach], peak - start, height)
        top, bottom = start + rows[0], start + rows[1]
        too_slight = filled[top:bottom].sum() < (0.3 if sure else 0.1) * height * self._width
        cut_off = top == 0 or (sure and bottom == len(filled))
        if too_slight or cut_off or not 0.5 * height <= bottom - top < 2 * reach - 1:
            return None
        across = column_sums(mask[top:bottom])
        left, right = (self._left + x for x in _body(across, int(across.argmax()), 2 * self._width))
        return Bird((left + right) / 2, first + (top + bottom) / 2, right - left, bottom - top)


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
