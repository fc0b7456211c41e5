"""Draws a picture and its labels with the same strokes."""

from typing import NamedTuple, Self

import cv2
import numpy as np
from numpy.typing import ArrayLike

from vision.classes import Label
from vision.picture import Image
from vision.training.dice import Colour


class Pen(NamedTuple):
    # With no fill, a shape is hollow. With no label, it keeps the labels of what lies under it.
    fill: Colour | None
    label: Label | None = None
    outline: Colour | None = None
    thickness: int = 2


class Canvas(NamedTuple):
    image: Image
    labels: Image

    @classmethod
    def blank(cls, width: int, height: int) -> Self:
        return cls(np.zeros((height, width, 3), np.uint8), np.zeros((height, width), np.uint8))

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def part(self, left: float, top: float, width: float, height: float) -> Self:
        """Drawing on it draws on this one."""
        rows = slice(max(round(top), 0), max(round(top + height), 0))
        columns = slice(max(round(left), 0), max(round(left + width), 0))
        return type(self)(self.image[rows, columns], self.labels[rows, columns])

    def polygon(self, points: ArrayLike, pen: Pen) -> None:
        if not self.image.size:
            return
        corners = [np.rint(np.asarray(points)).astype(np.int32)]
        if pen.fill:
            cv2.fillPoly(self.image, corners, pen.fill)
        if pen.outline:
            cv2.polylines(self.image, corners, True, pen.outline, pen.thickness)
        if pen.label is not None:
            cv2.fillPoly(self.labels, corners, (int(pen.label),))
            if pen.outline:
                cv2.polylines(self.labels, corners, True, (int(pen.label),), pen.thickness)

    def box(self, left: float, top: float, width: float, height: float, pen: Pen) -> None:
        right, bottom = left + width, top + height
        self.polygon([(left, top), (right, top), (right, bottom), (left, bottom)], pen)

    def ellipse(self, x: float, y: float, across: float, down: float, pen: Pen) -> None:
        self.polygon(CIRCLE * (across, down) + (x, y), pen)

    def rounded(
        self, left: float, top: float, width: float, height: float, radius: float, pen: Pen
    ) -> None:
        radius = min(radius, width / 2, height / 2)
        inner = np.array([width, height]) / 2 - radius
        middle = left + width / 2, top + height / 2
        self.polygon(np.sign(CIRCLE) * inner + CIRCLE * radius + middle, pen)

    def fill(self, colour: Colour) -> None:
        self.box(0, 0, *self.size, Pen(colour))

    def wash(self, cover: Image, left: float, top: float, colour: Colour) -> None:
        """Lay a colour on as thickly as `cover` says, out of 255. The labels stay."""
        left, top = round(left), round(top)
        under = self.part(left, top, *cover.shape[::-1]).image
        if under.size:
            shown = cover[max(-top, 0) :, max(-left, 0) :][: under.shape[0], : under.shape[1]]
            share = shown * np.float32(1 / 255)
            paint = cv2.repeat(np.array([[colour]], np.uint8), *share.shape)
            under[:] = cv2.blendLinear(paint, under, share, 1 - share)

    def glow(self, points: ArrayLike, reach: float, colour: Colour, share: float) -> None:
        """A blurred polygon."""
        corners, reach = np.rint(np.asarray(points)).astype(np.int32), round(reach) + 1
        corner = corners.min(axis=0) - reach
        cover = np.zeros((corners.max(axis=0) + reach - corner)[::-1], np.uint8)
        cv2.fillPoly(cover, [corners - corner], (round(255 * share),))
        self.wash(cv2.blur(cover, (2 * reach, 2 * reach)), corner[0], corner[1], colour)

    def tint(self, colour: Colour, share: float) -> None:
        if self.image.size:
            mix = np.column_stack([(1 - share) * np.eye(3), share * np.array(colour)])
            self.image[:] = cv2.transform(self.image, mix)


_ANGLES = (np.arange(20) + 0.5) * 2 * np.pi / 20
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
