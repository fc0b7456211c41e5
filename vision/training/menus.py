"""Scores, titles, cards and buttons, which lie over a game."""

from vision.classes import Label
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice

# The width of a letter, as a share of its height.
LETTER = 0.72


def _lettering(dice: Dice, behind: Colour) -> Pen:
    fill = dice.choice([(255, 255, 255), dice.unlike(behind)])
    return Pen(fill, None, (15, 15, 15) if dice.chance(0.5) else None, dice.randint(1, 4))


def draw_score(canvas: Canvas, dice: Dice, sky: Colour) -> None:
    width, height = canvas.size
    words = dice.choice(["", "", dice.words(1) + ": "]) + str(int(dice.scale(1, 300)) - 1)
    size = height * dice.scale(0.025, 0.14)
    room = max(width - LETTER * size * len(words), 0)
    x = room * dice.choice([0.5, 0.5, 0.03, 0.97])
    y = size + height * dice.uniform(0.01, 0.2)
    canvas.text(words, x, y, size, _lettering(dice, sky), dice.choice([0, 2, 4]))


def draw_menu(canvas: Canvas, dice: Dice, sky: Colour) -> None:
    (width, height), y = canvas.size, canvas.size[1] * dice.uniform(0.08, 0.4)
    if dice.chance(0.25):
        canvas.tint((0, 0, 0), dice.uniform(0.2, 0.7))
    for _ in range(dice.randint(0, 2)):
        y = _draw_line(canvas, dice, sky, y, height * dice.scale(0.03, 0.11))
    if dice.chance(0.45):
        wide, tall = (
            min(height * dice.uniform(0.35, 0.9), 0.9 * width),
            height * dice.uniform(0.15, 0.45),
        )
        face = dice.colour()
        canvas.box((width - wide) / 2, y, wide, tall, Pen(face, Label.SCENERY, dice.colour()))
        card, line = canvas.part((width - wide) / 2, y, wide, tall), 0.0
        while card.image.size and line < 0.6 * tall:
            line = _draw_line(card, dice, face, line + 4, height * dice.uniform(0.02, 0.05))
        if dice.chance(0.4):
            canvas.ellipse(
                width / 2 - wide / 3, y + tall / 2, wide / 10, wide / 10, Pen(dice.colour())
            )
        y += tall * dice.uniform(0.7, 1.2)
    if dice.chance(0.65):
        _draw_buttons(canvas, dice, sky, min(y + height * dice.uniform(0, 0.15), 0.85 * height))


def _draw_line(canvas: Canvas, dice: Dice, behind: Colour, top: float, size: float) -> float:
    """Returns where the next can go."""
    words, width = dice.words(dice.randint(1, 3)), canvas.size[0]
    size = min(size, width / LETTER / len(words))
    left = (width - LETTER * size * len(words)) / 2
    canvas.text(words, left, top + size, size, _lettering(dice, behind), dice.choice([0, 2, 4]))
    return top + 1.6 * size


def _draw_buttons(canvas: Canvas, dice: Dice, sky: Colour, top: float) -> None:
    (width, height), face = canvas.size, dice.unlike(sky, 40)
    tall, count = height * dice.uniform(0.045, 0.13), dice.choice([1, 1, 2, 3])
    is_round, in_a_row = dice.chance(0.15), dice.chance(0.5)
    wide = min(
        tall * (1 if is_round else dice.uniform(1.5, 5)), 0.8 * width / (count if in_a_row else 1)
    )
    pen = Pen(face, Label.BUTTON, dice.choice([None, (255, 255, 255), (20, 20, 20)]))
    ink = Pen(dice.unlike(face, 110), thickness=dice.randint(1, 2))
    for number in range(count):
        x = width / 2 + 1.2 * wide * (number - (count - 1) / 2) * in_a_row
        y = top + tall / 2 + 1.4 * tall * number * (not in_a_row)
        if is_round:
            canvas.ellipse(x, y, wide / 2, wide / 2, pen)
        else:
            canvas.box(x - wide / 2, y - tall / 2, wide, tall, pen)
        if is_round or dice.chance(0.25):
            reach = min(tall, wide) / 4
            canvas.polygon([(x - reach, y - reach), (x + reach, y), (x - reach, y + reach)], ink)
        else:
            size = min(tall / 2, wide / LETTER / (len(word := dice.words(1)) + 1))
            canvas.text(word, x - LETTER * size * len(word) / 2, y + size / 2, size, ink)
