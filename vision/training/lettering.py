"""Text in many faces. The fonts are those that come with matplotlib, and so the same anywhere."""

from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import cv2
import matplotlib
import numpy as np
import PIL.Image
from PIL import ImageDraw, ImageFont

from vision.picture import Image
from vision.training.canvas import Canvas
from vision.training.dice import Colour, Dice

FONTS = (
    *["DejaVuSans", "DejaVuSans-Bold", "DejaVuSansMono", "DejaVuSansMono-Bold", "cmss10"] * 2,
    *["DejaVuSans-BoldOblique", "DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "cmtt10"],
)
# The rows of a glyph, the one that it stands on, and those of a capital.
GLYPH_ROWS, BASELINE, CAPITAL = 36, 27, 22


@cache
def _glyph(font: str, letter: str) -> Image:
    face = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", f"{font}.ttf"), 30)
    glyph = PIL.Image.new("L", (max(round(face.getlength(letter)), 1), GLYPH_ROWS))
    ImageDraw.Draw(glyph).text((0, BASELINE), letter, 255, face, anchor="ls")
    return np.asarray(glyph)


class Face(NamedTuple):
    ink: Colour
    font: str
    outline: Colour | None = None
    glows: bool = False
    # Rows of square dots to a glyph, as in pixel art, or 0 for smooth letters.
    dots: int = 0
    is_heavy: bool = False
    stretch: float = 1

    @classmethod
    def plain(cls, dice: Dice, ink: Colour) -> Self:
        return cls(ink, dice.choice(FONTS))

    @classmethod
    def showy(cls, dice: Dice, behind: Colour) -> Self:
        return cls(
            dice.choice([(255, 255, 255), dice.unlike(behind)]),
            dice.choice(FONTS),
            dice.choice([None, None, None, (15, 15, 15), (15, 15, 15), dice.colour()]),
            glows=dice.chance(0.15),
            dots=dice.randint(9, 16) * dice.chance(0.3),
            is_heavy=dice.chance(0.3),
            stretch=dice.uniform(0.75, 1.15),
        )

    def width(self, words: str, size: float) -> float:
        columns = sum(_glyph(self.font, letter).shape[1] for letter in words)
        return columns * self.stretch * size / CAPITAL

    def write(self, canvas: Canvas, words: str, x: float, y: float, size: float) -> None:
        """`y` is the baseline, and `size` the height of a capital."""
        shape = round(self.width(words, size)), round(size * GLYPH_ROWS / CAPITAL)
        if min(shape) < 1:
            return
        cover = np.hstack([_glyph(self.font, letter) for letter in words])
        if self.is_heavy:
            cover = cv2.dilate(cover, np.ones((3, 3), np.uint8))
        if self.dots:
            coarse = max(cover.shape[1] * self.dots // GLYPH_ROWS, 1), self.dots
            dotted = cv2.threshold(cv2.resize(cover, coarse), 70, 255, cv2.THRESH_BINARY)[1]
            cover = cv2.resize(dotted, shape, interpolation=cv2.INTER_NEAREST)
        else:
            cover = cv2.resize(cv2.blur(cover, (int(CAPITAL / size) + 1,) * 2), shape)
        top = y - size * BASELINE / CAPITAL
        if self.outline:
            rim = 1 + int(size / 14)
            spread = cv2.dilate(np.pad(cover, 3 * rim), np.ones((2 * rim + 1,) * 2, np.uint8))
            spread = cv2.blur(spread, (3 * rim,) * 2) if self.glows else spread
            canvas.wash(spread, round(x) - 3 * rim, round(top) - 3 * rim, self.outline)
        canvas.wash(cover, x, top, self.ink)

    def centre(self, canvas: Canvas, words: str, y: float, size: float) -> float:
        """Returns the size at which it fitted."""
        size *= min(0.9 * canvas.size[0] / self.width(words, size), 1)
        self.write(
            canvas, words, (canvas.size[0] - self.width(words, size)) / 2, y + size / 2, size
        )
        return size
