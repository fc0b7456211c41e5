"""The network's answer about a part of the window, and the exact edges that it leads to."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import COLUMN_STEP, ROWS, Label
from vision.perception.network import Segmentation, segment
from vision.picture import Image, Rect, strongest

# The network is shown an earlier picture too, which is from the first to the second of these older.
EARLIER_S = 0.05, 0.2
# Two pictures are kept for that, at least this far apart.
APART_S = 0.03
# An answer is taken up this long after its picture, however soon it is ready. A replay then sees
# just what play saw, and play seldom has to wait. A wide area takes longer: the second of these
# for each of its heights, up to the third.
ANSWER_S, SQUARE_S, SLOWEST_S = 0.03, 0.045, 0.08
# An edge is looked for within the first of these many cells of where the network puts it. If
# scenery has been taken for a part of the thing, it lies up to the second further in.
NEAR, FAR = 3, 14
# It has at least this contrast, and that share of the strongest near it. A glow's edge has less.
FAINTEST, PLAIN = 8, 0.6
# An outline's outer side is within this many cells of it, and may have only that share.
OUTLINE, RIVAL = 1.4, 0.2
# An outline must stand out from the steps within this distance outside it.
RIPPLE_PX = 4
# The network may take in a glow, whose edge has under this share of the thing's own contrast.
GLOW = 0.33
# Two steps are one edge if together they have this many times the contrast of either.
SPLIT = 1.2


class Side(NamedTuple):
    """Of a thing: the axis that crosses it, and which way along that is outward."""

    axis: int
    outward: int


TOP, BOTTOM, LEFT, RIGHT = Side(0, -1), Side(0, 1), Side(1, -1), Side(1, 1)


@dataclass(frozen=True)
class View:
    """`area` is the part of the window's `image` that was labelled."""

    image: Image
    area: Rect
    segmentation: Segmentation

    @classmethod
    def of(cls, before: Image, image: Image, area: Rect) -> View:
        return cls(image, area, segment(area.crop(before), area.crop(image)))

    @property
    def labels(self) -> Image:
        return self.segmentation.labels

    def x(self, column: float) -> float:
        return self.area.left + column * self.segmentation.across

    def y(self, row: float) -> float:
        return self.area.top + row * self.segmentation.down

    def box(self, column: int, row: int, columns: int, rows: int) -> Rect:
        left, top = round(self.x(column)), round(self.y(row))
        return Rect(
            left, top, round(self.x(column + columns)) - left, round(self.y(row + rows)) - top
        )

    def parts(self, label: Label) -> list[list[int]]:
        """The column, row, width, height and area of each patch with the label, in cells."""
        stats = cv2.connectedComponentsWithStats((self.labels == label).view(np.uint8))[2]
        parts: list[list[int]] = stats[1:].tolist()
        return parts

    def mask(self, label: Label, part: Rect, shape: tuple[int, ...] = ()) -> Image:
        """Which pixels of this part of the window have the label, in a picture of that shape."""
        shape = shape or (part.height, part.width)
        across, down = self.segmentation.across, self.segmentation.down
        logits = self.segmentation.logits
        lead = logits[label] - np.delete(logits, label, axis=0).max(axis=0)
        x, y = part.width / shape[1] / across, part.height / shape[0] / down
        left, top = (part.left - self.area.left) / across, (part.top - self.area.top) / down
        placed = np.array([[x, 0, left + x / 2 - 0.5], [0, y, top + y / 2 - 0.5]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        enlarged = cv2.warpAffine(lead, placed, shape[::-1], None, flags, cv2.BORDER_REPLICATE)
        return np.asarray(enlarged > 0).view(np.uint8)

    def edge(
        self, side: Side, rough: float, along: tuple[float, float], is_lip: bool = False
    ) -> float | None:
        """The outer side of the plain edge near this `rough` place. All are window pixels.

        A line that runs on beside the span is no lip.
        """
        image, span = self.image, slice(*(max(round(end), 0) for end in along))
        cell, inward = self.segmentation.down, -side.outward
        ends = sorted(rough + cells * cell * inward for cells in (-NEAR, FAR))
        start = max(round(ends[0]) - 1, 0)
        across = slice(start, round(ends[1]) + 1)
        band = image[span, across].swapaxes(0, 1) if side.axis else image[across, span]
        if len(band) < 3 or not band.size:
            return None
        steps, pairs = _contrasts(band, 1), _contrasts(band, 2)
        if is_lip:
            steps[self._runs_on(across, span)] = 0
        first = start + 1 if inward > 0 else start + len(steps)
        near = round((rough - first) * inward + NEAR * cell) + 1
        depth = _outer_edge(steps[::inward], pairs[::inward], near, round(OUTLINE * cell))
        return None if depth is None else first + inward * depth

    def _runs_on(self, rows: slice, span: slice) -> Image:
        """Whether each line between these rows goes on unchanged to the left of the span."""
        clear = round(NEAR * self.segmentation.across) + (span.stop - span.start) // 4
        pair = self.image[rows, [max(span.start - clear, 0), (span.start + span.stop) // 2], :3]
        is_scenery = strongest(cv2.absdiff(pair[:, 0], pair[:, 1])) < FAINTEST
        return np.asarray(is_scenery[1:] & is_scenery[:-1])


def _contrasts(band: Image, apart: int) -> Image:
    """Between lines so far apart. Text or scenery may cross a part of them."""
    steps = strongest(cv2.absdiff(band[apart:], band[:-apart]))
    return np.sort(steps, axis=1)[:, steps.shape[1] // 3].astype(float)


def _outer_edge(steps: Image, pairs: Image, near: int, outline: int) -> float | None:
    """Which of these steps it is, from outside: if possible, one of the `near` first.

    An edge that falls within a pixel is split over two steps, and lies between them.
    `pairs` are the contrasts of two steps together.
    """
    greater = np.maximum(steps[1:], steps[:-1])
    is_split = (pairs > SPLIT * greater) & (steps[1:] * steps[:-1] > 0)
    # Each counts at the greater of its steps.
    contrasts, ends = steps.copy(), np.flatnonzero(is_split)
    np.maximum.at(contrasts, ends + (steps[ends + 1] > steps[ends]), pairs[ends])
    if steps.max() < FAINTEST:
        return None
    if steps[:near].max(initial=0) >= max(FAINTEST, GLOW * steps.max()):
        contrasts = contrasts[:near]
    best = contrasts.max()
    plain = int((contrasts >= PLAIN * best).argmax())
    first = max(plain - outline, 0)
    # A glow, or lines drawn over the whole picture, make like steps further out.
    ripple = contrasts[:first][-RIPPLE_PX:].max(initial=0)
    least = max(FAINTEST, RIVAL * best, min(2 * ripple, PLAIN * best))
    at = first + int((contrasts[first:] >= least).argmax())
    parts = [at, *(end + (end == at) for end in ends.tolist() if end in (at - 1, at))]
    return float(np.average(parts, weights=steps[parts]))


type Listener = Callable[[View], None]


class Viewer:
    """Call `keep` with each picture. The network labels any part of one on another thread."""

    def __init__(self, look: Callable[[Image, Image, Rect], View] = View.of) -> None:
        self._look = look
        self._earlier: deque[tuple[float, Image]] = deque(maxlen=2)
        self._latest: tuple[float, Image] | None = None
        self._question: tuple[Future[View], Sequence[Listener]] | None = None
        self._worker, self.asked_s = ThreadPoolExecutor(1, "network"), -math.inf
        self._answer_s = ANSWER_S

    def keep(self, image: Image, time_s: float) -> None:
        if self._latest and (not self._earlier or self._latest[0] - self._earlier[-1][0] > APART_S):
            self._earlier.append(self._latest)
        self._latest = time_s, image

    @property
    def picture(self) -> Image:
        assert self._latest
        return self._latest[1]

    def ask(self, area: Rect, listeners: Sequence[Listener]) -> None:
        """About this part of the latest picture. A later `deliver` gives them the answer."""
        assert self._latest and not self._question
        time_s, image = self._latest
        ages = ((time_s - kept_s, kept) for kept_s, kept in self._earlier)
        usable = [(age < EARLIER_S[0], age, kept) for age, kept in ages if age < EARLIER_S[1]]
        before = min(usable, key=lambda kept: kept[:2], default=(0, 0, image))[2]
        answer = self._worker.submit(self._look, before, image, area)
        self._question, self.asked_s = (answer, listeners), time_s
        self._answer_s = min(max(SQUARE_S * area.width / area.height, ANSWER_S), SLOWEST_S)

    def deliver(self) -> None:
        if self._question and self._latest and self._latest[0] - self.asked_s > self._answer_s:
            (answer, listeners), self._question = self._question, None
            for listener in listeners:
                listener(answer.result())


def strip_of(field: Rect, left: float, right: float) -> Rect:
    """The narrowest part of the field that holds this span, and that the network takes as it is."""
    step = COLUMN_STEP * field.height / ROWS
    width = min(round(step * max(2, math.ceil((right - left) / step))), field.width)
    start = min(max(round((left + right - width) / 2), field.left), field.right - width)
    return field._replace(left=start, width=width)
