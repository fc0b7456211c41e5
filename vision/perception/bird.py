"""Follows the bird in its column, between the network's answers.

Scenery stands still or moves sideways, so every colour that it shows in the column was either at
that pixel when the network last looked, or passed through the same row just ahead of the bird.
What remains is the bird, but for colours that the network finds more often beside it than in it.
"""

import math
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.classes import Label
from vision.perception.view import Listener, View
from vision.picture import Image, Rect, column_sums, row_sums, runs, thinned
from vision.scene import Bird, Gap, Geometry

COLOURS = 4096
ROW_MEMORY_S = 1.0
PIPE_FRINGE = 1
# How many times better a lump must be to draw the track away from where the bird should be.
LOYALTY = 6
# A row of the body is at least this full, next to its middle; tips add this share of its size.
SOLID, TIP = 0.4, 0.12
# What lies beyond an end that is this full is no tip.
BLUNT = 0.9
# In steady flight, the bird is first looked for within this many of its heights.
NEARBY = 1.7
# Each view keeps this share of what the earlier ones showed of the colours.
KEPT = 0.8
# A pixel beside the bird counts for this much against its colour, since a trail may share it.
# It counts for that share of this against the colours next to it, as compression and glow make.
BESIDE, ALIKE = 0.3, 0.1
# A view teaches them only if the network calls this share of the followed box a bird.
LEAST_LABELLED = 0.25
# Less favour than this, either way, says nothing of a colour.
FAMILIAR = 0.1


class Reading(NamedTuple):
    """Some rows of the column: each pixel's key, and whether it is new."""

    rows: slice
    keys: NDArray[np.int32]
    changed: NDArray[np.bool_]
    # Whether no scenery explains it, and how much its colour is the bird's.
    unexplained: NDArray[np.bool_]
    favour: NDArray[np.float32]


def colour_codes(image: Image) -> NDArray[np.int32]:
    """The top four bits of each channel, as one number."""
    nibbles = (image.view(np.int32)[..., 0] & 0xF0F0F0) >> 4
    nibbles |= nibbles >> 12
    nibbles &= 0xFFF
    return nibbles


class BirdFinder:
    """Within, lengths are working pixels from the corner of the `strip`."""

    def __init__(self, geometry: Geometry, x: float) -> None:
        field = geometry.field
        self._step = step = field.thinning
        self._width, self._height = geometry.bird_width / step, geometry.bird_height / step
        # The column leaves room for the bird to turn.
        reach = 0.62 * max(geometry.bird_width, geometry.bird_height) + step
        left = max(field.left, round(x - reach))
        ahead = round(x + reach + 0.15 * geometry.bird_width)
        right = ahead + max(4 * step, round(0.35 * geometry.bird_width))
        # All of the window that it looks at.
        self.strip = field._replace(left=left, width=right - left).overlap(field)
        rows, columns = (math.ceil(side / step) for side in self.strip[:1:-1])
        self._column_width = min(columns, round((x + reach - left) / step))
        self._ahead, self._x = round((ahead - left) / step), (x - left) / step
        self._bird_tall = np.ones(min(round(self._height), rows - 1) | 1)
        self._memory = round(ROW_MEMORY_S / geometry.frame_s)

        self._rows = np.repeat(np.arange(rows, dtype=np.int32)[:, None], columns, 1)
        # By colour and then row, which keeps a picture's entries close together in memory.
        # The extra last colour stands for "pipe".
        self._scenery_until = np.zeros((COLOURS + 1) * rows, np.int32)
        self._frame = 0
        self._keys = np.full((rows, self._column_width), -1, np.int32)
        self._backdrop, self._changed = self._keys.copy(), np.zeros(self._keys.shape, bool)
        self._whole = Rect(0, 0, self._column_width, rows)
        # How much more often each colour has been in the bird than beside it.
        self._favour = np.zeros(COLOURS + 1, np.float32)
        self._favour[COLOURS] = -np.inf
        self._unread: tuple[Image, tuple[Gap, ...]] | None = None
        self._bird: Rect | None = None
        self._speed = 0.0
        # Recent vertical travel. Only something that has been flying is trusted to fly on.
        self._travel = 0.0

    def find(
        self, pixels: Image, gaps: tuple[Gap, ...], ticks: int, nearby: bool = False
    ) -> Bird | None:
        """`pixels` are those of the strip. `nearby` looks first where the bird should be."""
        self._frame += 1
        strip = thinned(pixels, self._step)
        box, self._unread = None, (strip, gaps)
        if nearby and self._bird and self._travel > self._height / 2:
            expected, reach = _middle(self._bird) + self._speed * ticks, NEARBY * self._height
            rows = slice(max(0, round(expected - reach)), max(1, round(expected + reach)))
            box = self._pick(self._read(strip, gaps, rows), ticks, sure=True)
        box = box or self._pick(self._read_all(strip, gaps), ticks, sure=False)
        self._speed = (_middle(box) - _middle(self._bird)) / ticks if box and self._bird else 0.0
        flown = abs(self._speed) < self._height and box is not None
        self._travel = (self._travel + abs(self._speed)) * (1 - 2 / self._memory) if flown else 0
        self._bird, step = box, self._step
        if not box:
            return None
        # A boundary between two picked pixels lies anywhere among the skipped ones.
        x = self.strip.left + step * (box.left + box.width / 2) - (step - 1) / 2
        y = self.strip.top + step * _middle(box) - (step - 1) / 2
        return Bird(x, y, step * box.width, step * box.height)

    def _read(self, strip: Image, gaps: tuple[Gap, ...], rows: slice) -> Reading:
        keys, step, (x, y, *_) = colour_codes(strip[rows]), self._step, self.strip
        for gap in gaps:
            left = max(0, math.ceil((gap.left - x) / step) - PIPE_FRINGE)
            right = max(0, math.ceil((gap.right - x) / step) + PIPE_FRINGE)
            top = max(0, math.ceil((gap.top - y) / step) - rows.start)
            bottom = max(0, math.ceil((gap.bottom - y) / step) - rows.start)
            keys[:top, left:right] = keys[bottom:, left:right] = COLOURS
        favour = self._favour.take(keys[:, : self._column_width])
        keys *= len(strip)
        keys += self._rows[rows]
        self._scenery_until.put(keys[:, self._ahead :], self._frame + self._memory)
        keys = np.ascontiguousarray(keys[:, : self._column_width])
        unexplained = (self._scenery_until.take(keys) < self._frame) & (
            keys != self._backdrop[rows]
        )
        return Reading(rows, keys, keys != self._keys[rows], unexplained, favour)

    def _read_all(self, strip: Image, gaps: tuple[Gap, ...]) -> Reading:
        reading, self._unread = self._read(strip, gaps, slice(0, None)), None
        self._keys, self._changed = reading.keys, reading.changed
        return reading

    def study(self) -> None:
        """Learn the scenery from the latest frame. This can wait until the press is sent."""
        if self._unread:
            self._read_all(*self._unread)
        # Slow scenery stays in the column for longer than a colour is remembered.
        if self._frame % max(1, self._memory // 8) == 0:
            known = self._scenery_until.take(self._keys) >= self._frame
            if self._bird:
                known[max(0, self._bird.top - 2) : self._bird.bottom + 2] = False
            self._scenery_until[self._keys[known]] = self._frame + self._memory
        if self._bird and abs(self._speed) >= 1:
            # What the bird has just uncovered, the network may never see.
            still = ~self._changed
            self._bird.grown(2).overlap(self._whole).crop(still)[:] = False
            self._take_for_backdrop(self._keys, still)

    def listener(self) -> Listener:
        """For the network's answer about the latest picture, which `study` has read."""
        flies = bool(self._speed) or self._travel > self._height / 2
        return partial(self._learn, self._keys, self._bird, flies)

    def _learn(self, keys: NDArray[np.int32], box: Rect | None, flies: bool, view: View) -> None:
        step = self._step
        column = self.strip._replace(width=step * self._column_width, height=step * len(keys))
        labelled = view.mask(Label.BIRD, column, keys.shape)
        margin = math.ceil(view.segmentation.down / step / 2)
        near = cv2.dilate(labelled, np.ones((2 * margin + 1,) * 2, np.uint8)) > 0
        around = box and box.grown(margin).overlap(self._whole)
        if around and flies:
            # What flies is no backdrop, whatever the network makes of it.
            around.crop(near)[:] = True
        if around and around.crop(labelled).any():
            reach = round(self._height)
            rows = slice(max(0, around.top - reach), around.bottom + reach)
            colours = keys[rows] // len(keys)
            inside, beside = (
                np.bincount(colours[part], minlength=COLOURS + 1)[:COLOURS]
                for part in (labelled[rows] > 0, ~near[rows])
            )
            against = BESIDE * np.maximum(beside, ALIKE * _with_neighbours(beside))
            # A view in which the network misses most of the bird would count against its colours.
            if around.crop(labelled).mean() > LEAST_LABELLED:
                self._favour[:COLOURS] = KEPT * self._favour[:COLOURS] + inside - against
        elif not box:
            self._favour[:COLOURS] = 0
        if not flies:
            self._backdrop[(labelled > 0) & (self._backdrop == keys)] = -1
        self._take_for_backdrop(keys, ~near)

    def _take_for_backdrop(self, keys: NDArray[np.int32], where: NDArray[np.bool_]) -> None:
        np.copyto(self._backdrop, keys, where=where & (keys < COLOURS * len(where)))

    def _pick(self, reading: Reading, ticks: int, sure: bool) -> Rect | None:
        """The bird-sized lump that is most solid, most alive and nearest its expected place.

        To be `sure`, it must be so solid that none in the rows unread would be preferred.
        """
        first = reading.rows.start
        unexplained = reading.unexplained & (reading.favour > FAMILIAR)
        # Other colours count if the bird has changed its own, or was only a cloud all along.
        is_familiar = np.count_nonzero(unexplained) >= 0.4 * self._width * self._height
        if not (is_familiar and self._travel > self._height / 2):
            unexplained = reading.unexplained & (reading.favour > -FAMILIAR)
        if len(unexplained) < len(self._bird_tall):
            return None
        height, mask = self._height, unexplained.view(np.uint8)
        # Behind this, a trail would pass for more bird.
        tail = max(0, round(self._x - 0.32 * self._width))
        filled = row_sums(mask[:, tail:])
        moving = row_sums((unexplained & reading.changed).view(np.uint8)[:, tail:])
        merit = np.correlate(0.3 * filled + moving, self._bird_tall, "same")
        if self._bird:
            loyalty = LOYALTY if self._travel > height / 2 else math.sqrt(LOYALTY)
            expected = _middle(self._bird) + self._speed * ticks - first
            doubt = 1.5 * height * math.sqrt(ticks)
            merit[max(0, round(expected - doubt)) : max(0, round(expected + doubt))] *= loyalty
        peak, reach = int(merit.argmax()), round(1.1 * max(height, self._width))
        start = max(0, peak - reach)
        rows = filled[start : peak + reach]
        body = _body(rows, peak - start, height, round(TIP * height), is_even=True)
        top, bottom = (start + y for y in body)
        too_slight = filled[top:bottom].sum() < (0.3 if sure else 0.1) * height * self._width
        cut_off = top == 0 or (sure and bottom == len(filled))
        if too_slight or cut_off or not 0.5 * height <= bottom - top < 2 * reach - 1:
            return None
        across = column_sums(mask[top:bottom])
        left, right = _body(across, int(across.argmax()), self._width, round(2 * TIP * self._width))
        return Rect(left, first + top, right - left, bottom - top)


def _with_neighbours(counts: Image) -> Image:
    """For each colour, the most that any within a step of it has."""
    cube = np.pad(counts.reshape(16, 16, 16), 1)
    for _ in range(3):
        beside = np.maximum(cube[:-2], cube[2:])
        cube = np.maximum(beside, cube[1:-1]).transpose(1, 2, 0)
    return cube.ravel()


def _middle(box: Rect) -> float:
    return box.top + box.height / 2


def _body(
    filled: Image, middle: int, size: float, slack: int, is_even: bool = False
) -> tuple[int, int]:
    """The solid stretch nearest `middle`, with its thin tips but without trails or sparks.

    It `is_even` if its ends are alike, as a beak and a tail are not.
    """
    counts = [*filled.tolist(), 0]
    fullest = max(counts[max(0, middle - slack) : middle + slack + 1])
    stretches = runs(filled >= max(2, SOLID * fullest), bridge=slack)
    if not stretches:
        return 0, 0
    first, last = min(stretches, key=lambda s: max(s[0] - middle, middle - s[1]))
    # One that is short of its size has longer tips.
    longest = max(slack, round(size) - (last - first))

    def tip(end: int, outward: int) -> int:
        length = 0
        while length <= longest and counts[end + outward * (length + 1)] >= 2:
            length += 1
        return length if counts[end] < BLUNT * fullest else 0

    before, after = tip(first, -1), tip(last - 1, 1)
    # What goes on for longer than a tip is a trail, and hides one like that at the other end.
    if is_even and max(before, after) > longest:
        before = after = min(before, after)
    return first - min(before, longest), last + min(after, longest)
