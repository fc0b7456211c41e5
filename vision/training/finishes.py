"""What the face of an obstacle is covered with."""

import cv2
import numpy as np

from vision.picture import Image
from vision.training.dice import Colour, Dice

PATTERNS = ["stripes", "stripes", "bricks", "windows", "tiles", "paint", "paint"]


class Finish:
    """Shading across a column, and sometimes a pattern along it. Lengths go by its `width`."""

    def __init__(self, dice: Dice, colour: Colour, width: float) -> None:
        shades = [dice.uniform(-1, 1) for _ in range(dice.randint(2, 9))]
        depth = np.array([dice.uniform(0.6, 1) for _ in range(3)]) * dice.uniform(20, 110)
        self._shades = np.float32(dice.chance(0.65)) * np.outer(shades, depth)[None]
        self._grading = dice.choice([cv2.INTER_LINEAR, cv2.INTER_NEAREST])
        self._pattern = dice.choice(PATTERNS) if dice.chance(0.27) else None
        self._ink = dice.choice([dice.near(colour, 80), dice.colour(), (245, 245, 245)])
        self._period, self._inked = max(width * dice.scale(0.2, 1.4), 4), dice.uniform(0.1, 0.6)
        self._slant, self._contrast = dice.uniform(-1, 1) * dice.chance(0.6), dice.uniform(15, 55)

    @property
    def is_shaded(self) -> bool:
        return bool(self._shades.any())

    def face(self, dice: Dice, colour: Colour, width: int, height: int) -> Image:
        if self._pattern in ("paint", "tiles"):
            rows = height if self._pattern == "paint" else round(2 * self._period)
            tile = dice.texture(width, rows, colour, self._contrast)
            return cv2.repeat(tile, height // rows + 1, 1)[:height]
        shades = cv2.resize(self._shades, (width, 1), interpolation=self._grading)
        face = cv2.repeat((shades + colour).clip(0, 255).astype(np.uint8), height, 1)
        y, x = (steps / self._period for steps in np.ogrid[:height, :width])
        match self._pattern:
            case "stripes":
                face[(y + self._slant * x) % 1 < self._inked] = self._ink
            case "bricks":
                face[(2 * y % 1 < 0.2) | ((x + 2 * y // 1 / 2) % 1 < 0.1)] = self._ink
            case "windows":
                face[(y % 1 < 0.5) & ((2 * x + 0.75) % 1 < 0.5)] = self._ink
        return np.asarray(face)
