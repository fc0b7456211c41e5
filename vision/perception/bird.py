"""Follows the bird in its column, between the network's answers.

Scenery stands still or moves sideways, so every colour that it shows in the column was either at
that pixel when the network last looked, or passed through the same row just ahead of the bird.
What remains is the bird, but for colours that are found more often beside it than in it.
"""

import math
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.classes import Label
from vision.perception.outline import outline
from vision.perception.view import Listener, View
from vision.picture import Image, Rect, row_sums, thinned
from vision.scene import Bird, Gap, Geometry

COLOURS = 4096
ROW_MEMORY_S = 1.0
PIPE_FRINGE = 1
# How many times better a lump must be to draw the track away from where the bird should be.
LOYALTY = 6
# Each view keeps this share of what the earlier ones showed of the colours.
KEPT = 0.8
# A pixel beside the bird counts for this much against its colour, since a trail may share it.
# It counts for that share of this against the colours next to it, as compression and glow make.
BESIDE, ALIKE = 0.3, 0.1
# A view teaches them only if the network calls this share of the followed box a bird.
LEAST_LABELLED = 0.25
# A sighting is of the bird alone if its height is within this share of the measured one.
USUAL = 0.1
# Less favour than this, either way, says nothing of a colour.
FAMILIAR = 0.1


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
        self._is_measured = bool(geometry.climb)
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
        self._unexplained = self._changed
        self._whole = Rect(0, 0, self._column_width, rows)
        # How much more often each colour has been in the bird than beside it.
        self._favour = np.zeros(COLOURS + 1, np.float32)
        self._favour[COLOURS] = -np.inf
        self._bird: Rect | None = None
        self._speed = 0.0
        self._travel = 0.0

    @property
    def _has_flown(self) -> bool:
        """Lately. Only then is it trusted to fly on."""
        return self._travel > self._height / 2

    def find(self, image: Image, gaps: tuple[Gap, ...], ticks: int) -> Bird | None:
        self._frame += 1
        pixels = thinned(self.strip.crop(image), self._step)
        box = self._pick(pixels, self._read(pixels, gaps), ticks)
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

    def _read(self, pixels: Image, gaps: tuple[Gap, ...]) -> Image:
        """Notes what is new and unexplained. Returns how much each pixel's colour is the bird's."""
        keys, step, (x, y, *_) = colour_codes(pixels), self._step, self.strip
        for gap in gaps:
            left = max(0, math.ceil((gap.left - x) / step) - PIPE_FRINGE)
            right = max(0, math.ceil((gap.right - x) / step) + PIPE_FRINGE)
            top = max(0, math.ceil((gap.top - y) / step))
            bottom = max(0, math.ceil((gap.bottom - y) / step))
            keys[:top, left:right] = keys[bottom:, left:right] = COLOURS
        favour = self._favour.take(keys[:, : self._column_width])
        keys *= len(keys)
        keys += self._rows
        self._scenery_until.put(keys[:, self._ahead :], self._frame + self._memory)
        keys = np.ascontiguousarray(keys[:, : self._column_width])
        is_strange = self._scenery_until.take(keys) < self._frame
        self._unexplained = is_strange & (keys != self._backdrop)
        self._keys, self._changed = keys, keys != self._keys
        return favour

    def study(self) -> None:
        """Learn from the latest frame. This can wait until the press is sent."""
        box = self._bird
        if self._frame % max(1, self._memory // 8) == 0:
            self._remember_scenery(box)
            # Where it has just its usual height, its box shows its colours as a view would.
            if box and self._has_flown and abs(box.height - self._height) < USUAL * self._height:
                inside = np.zeros_like(self._changed)
                box.crop(inside)[:] = True
                self._weigh_colours(self._keys, box, inside & self._unexplained, ~inside)
        if box and abs(self._speed) >= 1:
            # What the bird has just uncovered, the network may never see.
            still = ~self._changed
            self._around(box, 2).crop(still)[:] = False
            self._take_for_backdrop(self._keys, still)

    def _remember_scenery(self, box: Rect | None) -> None:
        """What is slow stays in the column for longer than a colour is remembered."""
        known = self._scenery_until.take(self._keys) >= self._frame
        if box:
            known[max(0, box.top - 2) : box.bottom + 2] = False
        self._scenery_until[self._keys[known]] = self._frame + self._memory

    def _around(self, box: Rect, margin: int) -> Rect:
        """With room for any part of the bird that the box lacks."""
        return box.grown(margin + max(0, round(self._height) - box.height)).overlap(self._whole)

    def listener(self) -> Listener:
        """For the network's answer about the latest picture."""
        flies = bool(self._speed) or self._has_flown
        return partial(self._learn, self._keys, self._bird, flies)

    def _learn(self, keys: NDArray[np.int32], box: Rect | None, flies: bool, view: View) -> None:
        step = self._step
        column = self.strip._replace(width=step * self._column_width, height=step * len(keys))
        labelled = view.mask(Label.BIRD, column, keys.shape)
        margin = math.ceil(view.segmentation.down / step / 2)
        near = cv2.dilate(labelled, np.ones((2 * margin + 1,) * 2, np.uint8)) > 0
        around = box and self._around(box, margin)
        if around and flies:
            # What flies is no backdrop, whatever the network makes of it.
            around.crop(near)[:] = True
        # A view in which the network misses most of the bird would count against its colours.
        if around and around.crop(labelled).mean() > LEAST_LABELLED:
            self._weigh_colours(keys, around, labelled > 0, ~near)
        elif not box:
            self._favour[:COLOURS] = 0
        if not flies:
            self._backdrop[(labelled > 0) & (self._backdrop == keys)] = -1
        self._take_for_backdrop(keys, ~near)

    def _weigh_colours(self, keys: Image, box: Rect, in_it: Image, beside_it: Image) -> None:
        reach = round(self._height)
        rows = slice(max(0, box.top - reach), box.bottom + reach)
        colours = keys[rows] // len(keys)
        inside, beside = (
            np.bincount(colours[part[rows]], minlength=COLOURS + 1)[:COLOURS]
            for part in (in_it, beside_it)
        )
        against = BESIDE * np.maximum(beside, ALIKE * _with_neighbours(beside))
        self._favour[:COLOURS] = KEPT * self._favour[:COLOURS] + inside - against

    def _take_for_backdrop(self, keys: NDArray[np.int32], where: NDArray[np.bool_]) -> None:
        np.copyto(self._backdrop, keys, where=where & (keys < COLOURS * len(where)))

    def _pick(self, pixels: Image, favour: Image, ticks: int) -> Rect | None:
        """The bird-sized lump that is most solid, most alive and nearest its expected place."""
        unexplained = self._unexplained & (favour > FAMILIAR)
        # Other colours count if the bird has changed its own, or was only a cloud all along.
        is_familiar = np.count_nonzero(unexplained) >= 0.4 * self._width * self._height
        if not (is_familiar and self._has_flown):
            unexplained = self._unexplained & (favour > -FAMILIAR)
        height, mask = self._height, unexplained.view(np.uint8)
        # Behind this, a trail would pass for more bird.
        tail = max(0, round(self._x - 0.32 * self._width))
        filled = row_sums(mask[:, tail:])
        moving = row_sums((unexplained & self._changed).view(np.uint8)[:, tail:])
        merit = np.correlate(0.3 * filled + moving, self._bird_tall, "same")
        if self._bird:
            loyalty = LOYALTY if self._has_flown else math.sqrt(LOYALTY)
            expected = _middle(self._bird) + self._speed * ticks
            doubt = 1.5 * height * math.sqrt(ticks)
            merit[max(0, round(expected - doubt)) : max(0, round(expected + doubt))] *= loyalty
        peak, reach = int(merit.argmax()), round(1.1 * max(height, self._width))
        rows = slice(max(0, peak - reach), peak + reach)
        near = pixels[rows, : self._column_width], mask[rows], peak - rows.start
        box = outline(*near, tail, self._width, height).moved(0, rows.start)
        if self._is_measured and box.left == 0 and (excess := box.width - round(self._width)) > 0:
            # A trail that runs on out of the column hides where the bird ends.
            box = Rect(excess, box.top, box.width - excess, box.height)
        is_solid = filled[box.top : box.bottom].sum() >= 0.1 * height * self._width
        is_whole = box.top > 0 and 0.5 * height <= box.height < 2 * reach - 1
        return box if is_solid and is_whole else None


def _with_neighbours(counts: Image) -> Image:
    """For each colour, the most that any within a step of it has."""
    cube = np.pad(counts.reshape(16, 16, 16), 1)
    for _ in range(3):
        beside = np.maximum(cube[:-2], cube[2:])
        cube = np.maximum(beside, cube[1:-1]).transpose(1, 2, 0)
    return cube.ravel()


def _middle(box: Rect) -> float:
    return box.top + box.height / 2
