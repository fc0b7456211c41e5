"""Skies, the layers behind the obstacles, and floors. `moved` is how far a layer has scrolled."""

from collections.abc import Iterator

import cv2
import numpy as np

from vision.classes import Label
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice, blend


def draw_sky(canvas: Canvas, dice: Dice, colour: Colour) -> None:
    (width, height), kind = canvas.size, dice.random()
    if kind < 0.2:
        canvas.image[:] = dice.texture(width, height, colour, dice.scale(5, 45))
    else:
        ends = np.array([[colour], [dice.near(colour, 90) if kind < 0.55 else colour]], np.uint8)
        canvas.image[:] = cv2.resize(ends, (width, height))
    canvas.labels[:] = Label.SCENERY
    pen = Pen(dice.near(colour, 120))
    if dice.chance(0.2):
        for _ in range(dice.randint(10, 70)):
            size = dice.randint(0, 2)
            canvas.box(dice.random() * width, dice.random() * height, size, size, pen)
    if dice.chance(0.15):
        radius = height * dice.uniform(0.04, 0.16)
        canvas.ellipse(dice.random() * width, dice.random() * height / 2, radius, radius, pen)
    if dice.chance(0.06):
        for at in range(0, max(width, height), dice.randint(15, 60)):
            canvas.box(at, 0, 0, height, pen := Pen(blend(colour, (128, 128, 128), 0.3)))
            canvas.box(0, at, width, 0, pen)


def _places(dice: Dice, width: int, step: float, moved: float) -> Iterator[float]:
    x = -2 * step
    while (x := x + step * dice.uniform(0.6, 1.4)) < width + step + 60:
        yield x - moved


def draw_layer(canvas: Canvas, dice: Dice, colour: Colour, base: float, moved: float) -> None:
    """Clouds, a skyline, hills, waves, peaks or trees, which stand on `base`."""
    (width, height), kind = canvas.size, dice.choice("cchhhbbptw")
    pen = Pen(colour, None, dice.near(colour, 70) if dice.chance(0.4) else None, 1)
    tall, step = (
        height * dice.scale(0.05, 0.55 if kind in "bpw" else 0.3),
        height * dice.scale(0.025, 0.4),
    )
    if kind == "c":
        for x in _places(dice, width, height * dice.uniform(0.25, 0.9), moved):
            y, size = dice.uniform(0, 0.75) * base, height * dice.uniform(0.015, 0.07)
            for puff in range(dice.randint(2, 5)):
                canvas.ellipse(
                    x + puff * size, y + dice.uniform(-0.4, 0.4) * size, 1.3 * size, size, pen
                )
        return
    # What stands on a raised band leaves a wide plain strip above the floor.
    if dice.chance(0.2):
        base -= height * dice.uniform(0.03, 0.3)
        canvas.box(-9, base, width + 18, height, Pen(colour))
    if kind == "w":
        xs = np.arange(-8, width + 16, 8)
        waves = sum(
            np.sin((xs + moved) / step * dice.scale(0.5, 3) + dice.uniform(0, 7)) for _ in range(2)
        )
        ridge = np.column_stack([xs, base - tall * (1 + waves / 3)])
        canvas.polygon([(-8, height + 9), *ridge, (width + 16, height + 9)], pen)
        if dice.chance(0.5):
            # Spires, of the hills' own colour.
            for x in _places(dice, width, height * dice.uniform(0.1, 0.5), moved):
                wide, top = height * dice.uniform(0.02, 0.07), base - tall * dice.uniform(1, 2.2)
                canvas.rounded(x, top, wide, height, wide / 2, Pen(colour))
        return
    windows = Pen(dice.near(colour, 100)) if dice.chance(0.6) else None
    for x in _places(dice, width, step, moved):
        top = base - tall * dice.uniform(0.4, 1)
        if kind == "h":
            canvas.ellipse(x, top + step / 2, step, step / 2, pen)
            canvas.box(x - step, top + step / 2, 2 * step, height, Pen(colour))
        elif kind == "p":
            canvas.polygon([(x - 2 * step, base), (x, top), (x + 2 * step, base)], pen)
        elif kind == "t":
            canvas.box(x - tall / 16, top, tall / 8, height, pen)
            canvas.ellipse(x, top, tall / 3, tall / 3, pen)
        else:
            canvas.box(x, top, wide := min(step, height / 7) * dice.uniform(0.6, 1), height, pen)
            for y in np.arange(top + 4, base, 9 + wide / 4) if windows else ():
                for share in (0.15, 0.6):
                    canvas.box(x + share * wide, y, wide / 5, wide / 8, windows or pen)


def draw_floor(canvas: Canvas, dice: Dice, colour: Colour, top: float, moved: float) -> None:
    width, height = canvas.size
    pen = Pen(colour, Label.FLOOR, dice.unlike(colour) if dice.chance(0.5) else None)
    if dice.chance(0.15):
        rough = height * dice.uniform(0.01, 0.06)
        edge = [(x, top + rough * dice.uniform(-1, 1)) for x in _places(dice, width, 25, moved)]
        canvas.polygon([(-99, height + 9), *edge, (width + 99, height + 9)], pen)
        return
    canvas.box(-9, top, width + 18, height, pen)
    band, tile, slant = (
        max(height * dice.scale(0.01, 0.05), 3),
        dice.scale(4, 40),
        dice.randint(-1, 1),
    )
    if dice.chance(0.7):
        canvas.box(0, top + 2, width, band, Pen(grass := dice.colour()))
        stripe = Pen(dice.near(grass, 70))
        for x in np.arange(-moved % (2 * tile) - 3 * tile, width + tile, 2 * tile):
            corners = (0, 0), (tile, 0), (tile + slant * band, band), (slant * band, band)
            canvas.polygon(np.add(corners, (x, top + 2)), stripe)
    if dice.chance(0.4):
        canvas.box(0, top + 2 + band, width, dice.randint(0, 4), Pen(dice.near(colour, 110)))
    if dice.chance(0.3):
        speck = Pen(dice.near(colour, 60))
        for x in _places(dice, width, 9, moved):
            canvas.box(x, dice.uniform(top + band, height + band), dice.uniform(1, 9), 3, speck)
