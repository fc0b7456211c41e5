"""A training example: two pictures of one window, and the labels of the second."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import ROWS, Label, reduced
from vision.picture import Image
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Dice
from vision.training.games import draw_game
from vision.training.pages import draw_page, draw_toolbar

# Shares of the examples.
NO_GAME, IN_A_PAGE, STILL = 0.25, 0.25, 0.35
# Up to this many columns, that share of them are strips cut from a wider field.
STRIP_COLUMNS, STRIPS = 128, 0.45
# The verdict on a strip.
UNSAID = -1


class Example(NamedTuple):
    # Six channels, the earlier picture first.
    pictures: Image
    # How much of each pixel each label covers, out of 255.
    shares: Image
    # 1 for a game with a bird or an obstacle in view, 0 for anything else, or `UNSAID`.
    verdict: int


def example(seed: int, columns: int) -> Example:
    dice = Dice(seed)
    # They are drawn larger, and reduced as a window's picture is.
    zoom, window = dice.uniform(1.6, 2.7), dice.getrandbits(32)
    size = round(zoom * columns * dice.uniform(0.86, 1.14)), round(zoom * ROWS)
    moments = (1,) if dice.chance(STILL) else (0, 1)
    is_strip = columns < ROWS / 2 or (columns <= STRIP_COLUMNS and dice.chance(STRIPS))
    if is_strip:
        drawn = _strips(size, Dice(window), moments)
    else:
        drawn = [_window(size, Dice(window), later) for later in moments]
    spoil = dice.getrandbits(32)
    pictures = [_spoiled(canvas.image, columns, Dice(spoil)) for canvas in drawn]
    shares = _shares(drawn[-1].labels, columns)
    verdict = UNSAID if is_strip else int(shares[[Label.BIRD, Label.OBSTACLE]].any())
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
        if dice.chance(0.3):
            # The page is only a margin.
            wide, tall = width * dice.uniform(0.8, 1), (height - bar) * dice.uniform(0.8, 1)
        left = (width - wide) * dice.choice([0.5, 0.5, 0, dice.random()])
        top = (height - bar - tall) * dice.choice([0.5, 0.1, 0, dice.random()])
        if dice.chance(0.2):
            # The page is a desktop, and this the title bar of the game's window.
            title = height * dice.uniform(0.015, 0.04)
            page.box(left, top - title, wide, title, Pen(dice.colour()))
        if dice.chance(0.3):
            rim = dice.randint(1, 4)
            page.box(left - rim, top - rim, wide + 2 * rim, tall + 2 * rim, Pen(dice.colour()))
        field = page.part(left, top, wide, tall)
    draw_game(field, dice.fork(), later)
    return whole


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
