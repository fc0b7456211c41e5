"""A training example: two pictures of one window, and the labels of the second."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import ROWS, Label, reduced
from vision.picture import Image
from vision.training.canvas import Canvas
from vision.training.dice import Dice
from vision.training.games import draw_game
from vision.training.windows import draw_window

# The share of the examples whose two pictures are one.
STILL = 0.35
# Up to this many columns, that share of them are strips cut from a wider field.
STRIP_COLUMNS, STRIPS = 128, 0.45
# The verdict on a strip.
UNSAID = -1


class Example(NamedTuple):
    # Six channels, the earlier picture first.
    pictures: Image
    # How much of each pixel each label covers, out of 255.
    shares: Image
    # 1 for a game, 0 for anything else, or `UNSAID`.
    verdict: int


def example(seed: int, columns: int) -> Example:
    dice = Dice(seed)
    # They are drawn larger, and reduced as a window's picture is.
    zoom, window = dice.uniform(1.3, 2.7), dice.getrandbits(32)
    size = round(zoom * columns * dice.uniform(0.86, 1.14)), round(zoom * ROWS)
    moments = (1,) if dice.chance(STILL) else (0, 1)
    is_strip = columns < ROWS / 2 or (columns <= STRIP_COLUMNS and dice.chance(STRIPS))
    if is_strip:
        drawn = _strips(size, Dice(window), moments)
    else:
        drawn = [draw_window(size, Dice(window), later) for later in moments]
    spoil = dice.getrandbits(32)
    pictures = [_spoiled(canvas.image, columns, Dice(spoil)) for canvas in drawn]
    shares = _shares(drawn[-1].labels, columns)
    verdict = UNSAID if is_strip else int(shares[Label.SCENERY].any())
    return Example(cv2.merge([pictures[0], pictures[-1]]), shares, verdict)


def _shares(labels: Image, columns: int) -> Image:
    shares = np.zeros((len(Label), ROWS, columns), np.uint8)
    for label in Label:
        if (mask := labels == label.value).any():
            shares[label] = reduced(mask.view(np.uint8) * np.uint8(255), columns)
    return shares


def _strips(size: tuple[int, int], dice: Dice, moments: tuple[int, ...]) -> list[Canvas]:
    """Of the right edge, where obstacles enter, of the bird's column, or of anywhere."""
    (width, height), game = size, dice.getrandbits(32)
    spare = max(round(height * dice.scale(0.55, 1.8)) - width, 0)
    fields = [Canvas.blank(width + spare, height) for _ in moments]
    for later, field in zip(moments, fields, strict=True):
        draw_game(field, Dice(game), later)
    bird_x = cv2.boundingRect((fields[-1].labels == Label.BIRD.value).view(np.uint8))[0]
    on_bird = min(max(bird_x - width * dice.uniform(0.1, 0.7), 0), spare)
    left = round(dice.choice([spare, on_bird, dice.uniform(0, spare)]))
    return [field.part(left, 0, width, height) for field in fields]


def _spoiled(image: Image, columns: int, dice: Dice) -> Image:
    """By scaling, another display's colours, and compression."""
    small = reduced(image, columns) if dice.chance(0.75) else cv2.resize(image, (columns, ROWS))
    if dice.chance(0.15):
        small = cv2.GaussianBlur(small, (3, 3), dice.uniform(0.3, 0.9))
    if dice.chance(0.3):
        gammas = dice.scale(0.6, 1.6) * np.array([dice.uniform(0.9, 1.1) for _ in range(3)])
        small = cv2.LUT(
            small, (255 * np.linspace(0, 1, 256)[None, :, None] ** gammas).astype(np.uint8)
        )
    if dice.chance(0.2):
        packed = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, dice.randint(45, 95)])[1]
        small = np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return small
