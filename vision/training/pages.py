"""What is no game: documents, terminals, tables, charts and pictures, and a window round them."""

from itertools import pairwise

import numpy as np

from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice, blend


def draw_page(canvas: Canvas, dice: Dice, later: float, is_busy: bool) -> None:
    """A page that is not busy leaves room for a game."""
    width, height = canvas.size
    paper = dice.choice(
        [(255, 255, 255), (0, 0, 0), dice.colour(0.9), dice.colour(0, 0.25), dice.colour()]
    )
    canvas.image[:] = dice.texture(width, height, paper, 25) if dice.chance(0.08) else paper
    if not is_busy and dice.chance(0.5):
        return
    scrolled = later * dice.chance(0.15) * dice.uniform(-30, 30) * is_busy
    columns = sorted(
        {0, width, *(dice.randint(0, width) for _ in range(dice.choice([0, 0, 1, 2])))}
    )
    for left, right in pairwise(columns):
        top = 0.0
        while top < height:
            tall = height * dice.scale(0.08, 1.2)
            panel = canvas.part(left, top - scrolled, right - left, tall)
            shade = dice.choice([paper, paper, dice.near(paper, 25), dice.colour()])
            own = dice.fork()
            if panel.image.size:
                panel.image[:] = shade
                own.choice(PANELS)(panel, own, shade, later)
            top += tall


def draw_toolbar(canvas: Canvas, dice: Dice) -> None:
    width, height = canvas.size
    canvas.image[:] = shade = dice.choice([dice.colour(0.85), dice.colour(0.1, 0.3)])
    face, ink = Pen(dice.near(shade, 40)), Pen(dice.unlike(shade), thickness=1)
    for tab in range(dice.randint(1, 6)):
        canvas.box(10 + 95 * tab, 2, 90, height / 2.5, face)
        canvas.text(dice.words(2), 16 + 95 * tab, height / 3, height / 6, ink)
    canvas.box(width / 8, height / 2, 0.7 * width, height / 2.6, face)
    canvas.text(dice.words(3), width / 7, 0.8 * height, height / 6, ink)


def _text(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    (width, height), size = canvas.size, dice.scale(4, 16)
    inks = [Pen(dice.unlike(paper, 100), thickness=1) for _ in range(dice.choice([1, 1, 4]))]
    margin, most = dice.uniform(2, 30), max(1, round(width / size / 4))
    for y in np.arange(1.5 * size, height * dice.uniform(0.2, 1.5), size * dice.uniform(1.5, 3)):
        canvas.text(dice.words(dice.randint(0, most)), margin, y, size, dice.choice(inks))
    if later and dice.chance(0.3):
        canvas.box(dice.random() * width, dice.random() * height, size / 2, size, inks[0])


def _table(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    (width, height), row = canvas.size, dice.uniform(9, 24)
    ink = dice.unlike(paper, 100)
    rule, column = blend(paper, ink, 0.3), row * dice.uniform(2, 6)
    fills = [None] * 6 + [dice.colour()]
    for y in np.arange(0, height, row):
        for x in np.arange(0, width, column):
            canvas.box(x, y, column, row, Pen(dice.choice(fills), None, rule, 1))
            if dice.chance(0.3):
                canvas.text(dice.words(1), x + 2, y + 0.7 * row, row / 2.5, Pen(ink, thickness=1))


def _controls(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Icons, fields, buttons and bubbles."""
    (width, height), size = canvas.size, dice.scale(10, 50)
    pen = Pen(dice.unlike(paper, 25), None, dice.choice([None, dice.colour()]), 1)
    wide, ink = size * dice.choice([1, dice.uniform(1, 8)]), Pen(dice.colour(), thickness=1)
    for y in np.arange(size / 2, height, size * dice.uniform(1.3, 3)):
        for x in np.arange(size / 2, width * dice.random(), wide + size):
            if wide == size and dice.chance(0.5):
                canvas.ellipse(x + size / 2, y + size / 2, size / 2, size / 2, Pen(dice.colour()))
            else:
                canvas.box(x, y, wide, size, pen)
            canvas.text(dice.words(1), x + 3, y + 0.7 * size, size / 3, ink)


def _chart(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    (width, height), pen, step = canvas.size, Pen(dice.unlike(paper)), dice.scale(8, 60)
    for x in np.arange(step, width - step, step):
        canvas.box(x, top := dice.uniform(0.1, 0.9) * height, 0.7 * step, 0.9 * height - top, pen)
    canvas.box(
        step / 2, 0.05 * height, width - step, 0.85 * height, Pen(None, None, dice.colour(), 1)
    )


def _picture(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """A photograph, a slide or an animation."""
    width, height = canvas.size
    canvas.image[:] = dice.texture(width, height, dice.colour(), dice.choice([0, 20, 50]))
    speed, size = later * dice.choice([0, 15]), dice.scale(3, 80)
    for _ in range(dice.choice([0, 2, 8, 30])):
        x, y = (side * dice.random() + speed * dice.uniform(-1, 1) for side in canvas.size)
        shape = dice.choice([canvas.box, canvas.ellipse])
        shape(x, y, size * dice.uniform(0.3, 1), size * dice.uniform(0.3, 1), Pen(dice.colour()))
    if dice.chance(0.4):
        canvas.text(dice.words(3), width / 9, height / 3, dice.scale(8, 40), Pen(dice.colour()))


PANELS = [_text] * 5 + [_table, _controls, _controls, _chart, _picture, _picture]
