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

    def text(self, words: str, x: float, y: float, height: float, pen: Pen, font: int = 0) -> None:
        """`y` is the baseline."""
        place, scale, stroke = (round(x), round(y)), height / 22, pen.thickness
        if pen.outline:
            for shift in np.array([(-1, -1), (1, -1), (-1, 1), (1, 1)]) * (1 + height // 20):
                corner = (shift + place).astype(int).tolist()
                cv2.putText(self.image, words, corner, font, scale, pen.outline, stroke)
        cv2.putText(self.image, words, place, font, scale, pen.fill or (0, 0, 0), stroke)

    def tint(self, colour: Colour, share: float) -> None:
        if self.image.size:
            mix = np.column_stack([(1 - share) * np.eye(3), share * np.array(colour)])
            self.image[:] = cv2.transform(self.image, mix)


_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
