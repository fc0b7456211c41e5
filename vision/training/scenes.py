"""A training example: two pictures of one window, and the labels of the second."""

import cv2
import numpy as np

from vision.classes import ROWS, Label
from vision.picture import Image
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Dice
from vision.training.games import draw_game
from vision.training.pages import draw_page, draw_toolbar

# Shares of the examples.
NO_GAME, IN_A_PAGE, STILL = 0.15, 0.3, 0.25


def example(seed: int, columns: int) -> tuple[Image, Image]:
    """The pictures are stacked as six channels, the earlier first."""
    dice = Dice(seed)
    # They are drawn larger, and reduced as a window's picture is.
    zoom, window = dice.uniform(1.4, 2.4), dice.getrandbits(32)
    size = round(zoom * columns * dice.uniform(0.88, 1.12)), round(zoom * ROWS)
    now = _window(size, Dice(window), 1)
    before = now if dice.chance(STILL) else _window(size, Dice(window), 0)
    spoil = dice.getrandbits(32)
    pictures = [_spoiled(canvas.image, columns, Dice(spoil)) for canvas in (before, now)]
    labels = cv2.resize(now.labels, (columns, ROWS), interpolation=cv2.INTER_NEAREST_EXACT)
    return np.dstack(pictures), labels


def _window(size: tuple[int, int], dice: Dice, later: float) -> Canvas:
    whole = page = field = Canvas.blank(*size)
    (width, height), kind = size, dice.random()
    if kind < NO_GAME + IN_A_PAGE:
        bar = round(height * dice.uniform(0.05, 0.16)) * dice.chance(0.6)
        if bar:
            draw_toolbar(whole.part(0, 0, width, bar), dice)
            page = whole.part(0, bar, width, height)
        draw_page(page, dice.fork(), later, is_busy=kind < NO_GAME)
        if kind < NO_GAME:
            return whole
        tall = (height - bar) * min(dice.uniform(0.35, 1.15), 1)
        wide = min(tall * dice.scale(0.5, 2.2), width)
        left = (width - wide) * dice.choice([0.5, 0.5, 0, dice.random()])
        top = (height - bar - tall) * dice.choice([0.5, 0.1, 0, dice.random()])
        if dice.chance(0.3):
            page.box(left - 2, top - 2, wide + 3, tall + 3, Pen(dice.colour(), Label.PAGE))
        field = page.part(left, top, wide, tall)
    draw_game(field, dice.fork(), later)
    return whole


def _spoiled(image: Image, columns: int, dice: Dice) -> Image:
    """By scaling, another display's colours, and compression."""
    method = dice.choice([cv2.INTER_AREA, cv2.INTER_AREA, cv2.INTER_LINEAR])
    small = cv2.resize(image, (columns, ROWS), interpolation=method)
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
