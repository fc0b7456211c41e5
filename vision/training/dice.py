"""Random colours, words and textures."""

import colorsys
import random
import string

import cv2
import numpy as np

from vision.picture import Image

Colour = tuple[int, ...]


class Dice(random.Random):
    def fork(self) -> Dice:
        """For a part that may throw more or less often at the later moment, to upset no other."""
        return Dice(self.getrandbits(32))

    def chance(self, share: float) -> bool:
        return self.random() < share

    def scale(self, least: float, most: float) -> float:
        """As likely to be in any doubling as in any other."""
        return float(least * (most / least) ** self.random())

    def colour(self, darkest: float = 0, brightest: float = 1) -> Colour:
        saturation = self.choice([0, self.random() / 3, self.random(), self.uniform(0.5, 1)])
        shades = colorsys.hsv_to_rgb(self.random(), saturation, self.uniform(darkest, brightest))
        return tuple(round(255 * shade) for shade in shades)

    def unlike(self, other: Colour, least: int = 70) -> Colour:
        while True:
            colour = self.colour()
            if max(abs(a - b) for a, b in zip(colour, other, strict=True)) > least:
                return colour

    def near(self, colour: Colour, most: int = 45) -> Colour:
        shift = self.randint(-most, most)
        shades = (shade + shift + self.randint(-most // 3, most // 3) for shade in colour)
        return tuple(min(max(shade, 0), 255) for shade in shades)

    def words(self, count: int) -> str:
        letters = self.choice([string.ascii_lowercase] * 2 + [string.ascii_uppercase])
        words = " ".join("".join(self.choices(letters, k=self.randint(2, 7))) for _ in range(count))
        return words.title() if self.chance(0.25) else words

    def texture(self, width: int, height: int, colour: Colour, contrast: float) -> Image:
        """Blotches at three scales, like a painting or a photograph."""
        noise = np.random.default_rng(self.getrandbits(32))
        total = np.full((2, 2, 3), colour, np.float32)
        for cells, weight in ((4, 1), (12, self.random()), (48, self.random() / 2)):
            shades = noise.normal(size=(cells, cells, 1)) + noise.normal(size=(cells, cells, 3)) / 2
            enlarged = cv2.resize(total, (cells, cells), interpolation=cv2.INTER_CUBIC)
            total = (enlarged + weight * contrast * shades).astype(np.float32)
        method = self.choice([cv2.INTER_LINEAR, cv2.INTER_LINEAR, cv2.INTER_NEAREST])
        small = total.clip(0, 255).astype(np.uint8)
        return cv2.resize(small, (max(width, 1), max(height, 1)), interpolation=method)


def blend(first: Colour, second: Colour, share: float) -> Colour:
    return tuple(round(a + share * (b - a)) for a, b in zip(first, second, strict=True))
