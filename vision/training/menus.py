"""Scores, titles, cards and buttons, which lie over a game."""

from vision.classes import Label
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice
from vision.training.lettering import Face


def draw_score(canvas: Canvas, dice: Dice, sky: Colour) -> None:
    (width, height), face = canvas.size, Face.showy(dice, sky)
    words = dice.choice(["", "", dice.words(1) + ": "]) + str(int(dice.scale(1, 300)) - 1)
    size = height * dice.scale(0.02, 0.13)
    room = max(width - face.width(words, size), 0)
    x = room * dice.choice([0.5, 0.5, 0.03, 0.97, dice.random()])
    down = dice.uniform(0.01, 0.22) if dice.chance(0.9) else dice.uniform(0.8, 0.98)
    y = size + (height - size) * down
    if dice.chance(0.08):
        plate = canvas.part(x - 6, y - size - 6, face.width(words, size) + 12, size + 12)
        plate.tint(dice.colour(), dice.uniform(0.3, 0.8))
    face.write(canvas, words, x, y, size)


def draw_menu(canvas: Canvas, dice: Dice, sky: Colour) -> None:
    (width, height), y = canvas.size, canvas.size[1] * dice.uniform(0.08, 0.45)
    if dice.chance(0.25):
        canvas.tint((0, 0, 0), dice.uniform(0.2, 0.75))
    for _ in range(dice.randint(0, 3)):
        y = _draw_line(canvas, dice, sky, y, height * dice.scale(0.02, 0.11))
    if dice.chance(0.4):
        y = _draw_card(canvas, dice, min(y, 0.5 * height))
    if dice.chance(0.55):
        _draw_buttons(canvas, dice, sky, min(y + height * dice.uniform(0, 0.15), 0.85 * height))
    elif dice.chance(0.3):
        # A hint of where to tap: arrows and tags.
        size, pen = height * dice.uniform(0.015, 0.03), Pen(dice.colour(), None, dice.colour(), 1)
        for side in (-1, 1):
            shape = (1.5, 0), (2.5, -1), (6, -1), (6, 1), (2.5, 1)
            canvas.polygon([(width / 2 + side * size * a, y + size * b) for a, b in shape], pen)


def _draw_line(canvas: Canvas, dice: Dice, behind: Colour, top: float, size: float) -> float:
    """Returns where the next can go."""
    words = dice.words(dice.randint(1, 3))
    size = Face.showy(dice, behind).centre(canvas, words, top + size / 2, size)
    return top + size * dice.uniform(1.5, 3)


def _draw_card(canvas: Canvas, dice: Dice, top: float) -> float:
    (width, height), shade = canvas.size, dice.colour()
    wide = min(height * dice.uniform(0.35, 0.9), 0.9 * width)
    tall, left = height * dice.uniform(0.12, 0.45), (width - wide) / 2
    card, line = canvas.part(left, top, wide, tall), 0.0
    if dice.chance(0.2):
        card.tint(shade, dice.uniform(0.4, 0.8))
    else:
        pen = Pen(shade, Label.SCENERY, dice.choice([None, dice.colour()]), dice.randint(1, 4))
        canvas.rounded(left, top, wide, tall, dice.choice([0, tall / 10]), pen)
    while card.image.size and line < 0.6 * tall:
        line = _draw_line(card, dice, shade, line + 6, height * dice.uniform(0.02, 0.05))
    if dice.chance(0.4):
        medal = Pen(dice.colour(), None, dice.choice([None, dice.colour()]))
        canvas.ellipse(width / 2 - wide / 3, top + tall / 2, wide / 10, wide / 10, medal)
    return top + tall * dice.uniform(0.7, 1.2)


def _draw_buttons(canvas: Canvas, dice: Dice, sky: Colour, top: float) -> None:
    (width, height), shade = canvas.size, dice.unlike(sky, 40)
    tall, count = height * dice.scale(0.035, 0.13), dice.choice([1, 1, 2, 3])
    is_round, in_a_row = dice.chance(0.12), dice.chance(0.5)
    wide = min(
        tall * (1 if is_round else dice.uniform(1.5, 5)), 0.8 * width / (count if in_a_row else 1)
    )
    outline = dice.choice([None, (255, 255, 255), (20, 20, 20)])
    pen = Pen(shade, Label.BUTTON, outline, dice.randint(1, 3))
    face = Face.showy(dice, shade)._replace(ink=dice.unlike(shade, 110), outline=None)
    corner, apart = tall * dice.choice([0, 0, 0.2, 0.5]), dice.uniform(1.08, 1.5)
    for number in range(count):
        x = width / 2 + apart * wide * (number - (count - 1) / 2) * in_a_row
        y = top + tall / 2 + apart * tall * number * (not in_a_row)
        place = x - wide / 2, y - tall / 2, wide, tall
        canvas.rounded(*place, tall / 2 if is_round else corner, pen)
        if is_round or dice.chance(0.2):
            reach = min(tall, wide) / 4
            arrow = (x - reach, y - reach), (x + reach, y), (x - reach, y + reach)
            canvas.polygon(arrow, Pen(face.ink))
        elif (inside := canvas.part(*place)).image.size:
            face.centre(inside, dice.words(1), tall / 2, tall * dice.uniform(0.3, 0.55))
