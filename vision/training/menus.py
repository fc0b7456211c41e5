"""Scores, titles, cards and buttons, which lie over a game."""

import cv2

from vision.classes import Label
from vision.training.birds import Flier, draw_bird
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
    if dice.chance(0.15):
        # All of it lies on one large panel.
        wide = min(height * dice.uniform(0.4, 1.1), 0.92 * width)
        pen = Pen(sky := dice.colour(), Label.SCENERY, dice.choice([None, dice.colour()]), 3)
        place = (width - wide) / 2, y - 0.04 * height, wide, height * dice.uniform(0.35, 0.7)
        canvas.rounded(*place, dice.choice([0, wide / 20]), pen)
    for _ in range(dice.randint(0, 3)):
        y = _draw_line(canvas, dice, sky, y, height * dice.scale(0.02, 0.13))
    if dice.chance(0.35):
        y = _draw_card(canvas, dice, min(y, 0.5 * height))
    if dice.chance(0.55):
        _draw_buttons(canvas, dice, sky, min(y + height * dice.uniform(0, 0.15), 0.85 * height))
    if dice.chance(0.3):
        words, y = dice.words(dice.randint(3, 8)), height * dice.uniform(0.5, 0.97)
        Face.showy(dice, sky).centre(canvas, words, y, height * dice.scale(0.012, 0.04))


def draw_hint(canvas: Canvas, dice: Dice, sky: Colour) -> None:
    """Of where to tap: tags that point at a hand, under a grey copy of a bird."""
    (width, height), face = canvas.size, Face.plain(dice, dice.colour(0.8))
    size, y = height * dice.uniform(0.012, 0.025), height * dice.uniform(0.45, 0.7)
    pen = Pen(dice.unlike(sky), None, dice.choice([None, face.ink]), 1)
    for side in (-1, 1):
        shape = (1.5, 0), (2.5, -1), (6, -1), (6, 1), (2.5, 1)
        canvas.polygon([(width / 2 + side * size * a, y + size * b) for a, b in shape], pen)
        face.write(canvas, dice.words(1)[:3], width / 2 + size * (4.2 * side - 1.3), y + 3, size)
    canvas.rounded(width / 2 - size, y, 2 * size, 3 * size, size, Pen(face.ink, None, (0, 0, 0), 1))
    if dice.chance(0.6):
        copy, flier = canvas.copy(), Flier((width / 2, y - 5 * size), 3 * size, (200, 200, 200))
        draw_bird(copy, dice, sky, flier, 0)
        drawn = (copy.labels == Label.BIRD) & (canvas.labels != Label.BIRD)
        canvas.image[drawn] = cv2.cvtColor(copy.image, cv2.COLOR_BGR2GRAY)[drawn, None]


def draw_corner_icons(canvas: Canvas, dice: Dice) -> None:
    """For sound, a pause or the lives that are left."""
    (width, height), pen = canvas.size, Pen(dice.colour(), None, dice.choice([None, (0, 0, 0)]), 1)
    size, side, end = height * dice.uniform(0.025, 0.07), dice.random() < 0.5, dice.chance(0.25)
    corner, mark = size * dice.choice([0, 0.2, 0.5]), Face.plain(dice, dice.colour())
    for number in range(dice.choice([1, 1, 2, 3])):
        across = size * (0.3 + 1.3 * number)
        x, y = width - across - size if side else across, height - 1.3 * size if end else size / 3
        canvas.rounded(x, y, size, size, corner, pen)
        mark.write(canvas, dice.words(1)[0], x + size / 4, y + 0.75 * size, size / 2)


def _draw_line(canvas: Canvas, dice: Dice, behind: Colour, top: float, size: float) -> float:
    """Returns where the next can go."""
    words, face = dice.words(dice.randint(1, 3)), Face.showy(dice, behind)
    if dice.chance(0.25):
        shadow = face._replace(ink=dice.colour(0, 0.4))
        shadow.centre(canvas, words, top + size * dice.uniform(0.55, 0.7), size)
    size = face.centre(canvas, words, top + size / 2, size)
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
    tall, count = height * dice.scale(0.035, 0.13), dice.choice([1, 1, 1, 2, 2, 3, 4])
    is_round, in_a_row = dice.chance(0.12), dice.chance(0.5)
    wide = min(
        tall * (1 if is_round else dice.uniform(1.5, 5)), 0.8 * width / (count if in_a_row else 1)
    )
    outline = dice.choice([None, (255, 255, 255), (20, 20, 20)])
    if dice.chance(0.15):
        # Only its outline tells it from what is behind it.
        shade, outline = dice.near(sky, 20), dice.unlike(sky)
    sheen = dice.colour(), dice.uniform(0.1, 0.6) * dice.chance(0.3)
    pen = Pen(shade, Label.BUTTON, outline, dice.randint(1, 3))
    face = Face.showy(dice, shade)._replace(ink=dice.unlike(shade, 110), outline=None)
    corner, apart = tall * dice.choice([0, 0, 0.2, 0.5]), dice.uniform(1.08, 1.5)
    for number in range(count):
        x = width / 2 + apart * wide * (number - (count - 1) / 2) * in_a_row
        y = top + tall / 2 + apart * tall * number * (not in_a_row)
        place = x - wide / 2, y - tall / 2, wide, tall
        canvas.rounded(*place, tall / 2 if is_round else corner, pen)
        canvas.part(x - wide / 2 + corner / 2, y, wide - corner, tall / 2 - 1).tint(*sheen)
        if is_round or dice.chance(0.2):
            reach = min(tall, wide) / 4
            arrow = (x - reach, y - reach), (x + reach, y), (x - reach, y + reach)
            canvas.polygon(arrow, Pen(face.ink))
        elif (inside := canvas.part(*place)).image.size:
            face.centre(inside, dice.words(1), tall / 2, tall * dice.uniform(0.3, 0.55))
