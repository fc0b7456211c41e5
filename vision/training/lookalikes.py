"""What is most like a game and is none: pictures, slides, animations and other kinds of game."""

import cv2
import numpy as np

from vision.classes import Label
from vision.training import menus, scenery
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice
from vision.training.lettering import Face


def draw_icon(canvas: Canvas, dice: Dice, x: float, y: float, radius: float) -> None:
    pen = Pen(dice.colour(), None, dice.choice([None, None, dice.colour()]), 1)
    corner = radius * dice.choice([0, 0.3, 1])
    canvas.rounded(x - radius, y - radius, 2 * radius, 2 * radius, corner, pen)
    for _ in range(dice.randint(0, 3)):
        corners = [[at + radius * dice.uniform(-0.7, 0.7) for at in (x, y)] for _ in range(4)]
        canvas.polygon(corners, Pen(dice.colour()))


def draw_picture(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """A drawing or an animation."""
    width, height = canvas.size
    canvas.image[:] = dice.texture(width, height, paper, dice.choice([0, 20, 50]))
    speed, size = later * dice.choice([0, 15]), dice.scale(3, 120)
    shared = Pen(dice.colour()) if dice.chance(0.4) else None
    for _ in range(dice.choice([0, 3, 8, 30, 80])):
        x, y = (side * dice.random() + speed * dice.uniform(-1, 1) for side in canvas.size)
        pen, kind, reach = shared or Pen(dice.colour()), dice.random(), size * dice.scale(0.2, 1)
        if kind < 0.6:
            shape = dice.choice([canvas.box, canvas.ellipse])
            shape(x, y, reach, reach * dice.choice([1, dice.scale(0.3, 3)]), pen)
        else:
            corners = [[dice.gauss(at, reach) for at in (x, y)] for _ in range(4)]
            canvas.polygon(corners, pen if kind < 0.85 else Pen(None, None, pen.fill, 1))
    if dice.chance(0.4):
        canvas.image[:] = canvas.image // 2 + dice.texture(width, height, paper, 70) // 2
    if dice.chance(0.4):
        face = Face.showy(dice, paper)
        face.write(canvas, dice.words(3), width / 9, height * dice.random(), dice.scale(8, 40))


def draw_photograph(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Sky, ground and clusters of shapes, unevenly lit, bent and grainy."""
    width, height = canvas.size
    scenery.draw_sky(canvas, dice.fork(), paper)
    horizon = height * dice.uniform(0.4, 1)
    for _ in range(dice.randint(0, 2)):
        scenery.draw_layer(canvas, dice.fork(), dice.colour(), horizon, 0)
    canvas.box(0, horizon, width, height, Pen(dice.colour(0, 0.7)))
    for _ in range(dice.randint(1, 9)):
        colour, reach = dice.colour(), height * dice.scale(0.03, 0.35)
        middle = width * dice.random(), dice.choice([horizon - reach, height * dice.random()])
        for number in range(dice.randint(1, 30)):
            x, y = (dice.gauss(at, reach / 2) for at in middle)
            size, shape = reach / (1 + number) ** 0.7, dice.choice([canvas.box, canvas.ellipse])
            shape(x, y, size, size * dice.scale(0.4, 4), Pen(dice.near(colour, 90)))
    bends = dice.texture(width, height, (128,) * 3, 30) - np.float32(128)
    bends = bends * dice.scale(0.01, 0.4) + later * dice.choice([0, 0, 5])
    ys, xs = np.indices((height, width), np.float32) + np.moveaxis(bends[..., :2], 2, 0)
    bent = cv2.remap(canvas.image, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    light = dice.texture(width, height, (128,) * 3, dice.uniform(3, 25))
    lit = cv2.multiply(cv2.blur(bent, (dice.randint(1, 5),) * 2), light, scale=1 / 128)
    noise = np.random.default_rng(dice.getrandbits(32))
    grain = noise.integers(0, round(dice.scale(1, 30)), (height // 3, width // 3, 1), np.uint8)
    canvas.image[:] = cv2.add(lit, cv2.resize(grain.repeat(3, axis=2), canvas.size))
    canvas.labels[:] = Label.PAGE


def draw_slide(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Or a site's front page. Like a game's menu, it has large words, buttons and a plain foot."""
    width, height = canvas.size
    if dice.chance(0.5):
        scenery.draw_sky(canvas, dice.fork(), paper)
    if dice.chance(0.4):
        canvas.box(0, height * dice.uniform(0.75, 0.96), width, height, Pen(dice.colour()))
    if dice.chance(0.3):
        canvas.box(0, 0, width, height * dice.uniform(0.04, 0.2), Pen(dice.colour()))
    face, size = Face.plain(dice, dice.unlike(paper)), height * dice.scale(0.02, 0.05)
    if dice.chance(0.5):
        menus.draw_menu(canvas, dice.fork(), paper)
    else:
        left, top = width * dice.uniform(0.02, 0.3), height * dice.uniform(0.08, 0.4)
        face.write(canvas, dice.words(dice.randint(1, 3)), left, top, 2 * size)
        for line in range(dice.randint(0, 6)):
            y = top + 2.5 * size * (line + 1.5)
            canvas.ellipse(left, y - size / 2, size / 3, size / 3, Pen(face.ink))
            face.write(canvas, dice.words(dice.randint(1, 6)), left + size, y, size)
    if dice.chance(0.3):
        # A spinner, a logo or a bouncing ball.
        y = height * (dice.random() + later * dice.choice([0, 0.03]))
        draw_icon(canvas, dice, width * dice.random(), y, height * dice.scale(0.02, 0.15))
    if dice.chance(0.15):
        top = height * dice.uniform(0.5, 0.95)
        bar = canvas.part(width * dice.choice([0, 0.1]), top, width, 0.04 * height + 3)
        scenery.draw_floor(bar, dice.fork(), dice.colour(), 0, 4 * later)
    canvas.labels[:] = Label.PAGE


def draw_landscape(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """A wallpaper, with icons and a bar."""
    width, height = canvas.size
    scenery.draw_sky(canvas, dice.fork(), paper)
    for _ in range(dice.randint(1, 3)):
        scenery.draw_layer(canvas, dice.fork(), dice.colour(), height, 0)
    radius, face = height * dice.uniform(0.02, 0.04), Face.showy(dice, paper)
    for number in range(dice.randint(2, 14)):
        x, y = (radius * (2 + 4 * at) for at in divmod(number, 6))
        draw_icon(canvas, dice, x, y, radius)
        face.write(canvas, dice.words(1), x - radius, y + 1.8 * radius, radius / 2)
    canvas.box(0, height - 2 * radius, width, height, Pen(dice.colour()))
    canvas.labels[:] = Label.PAGE


def draw_other_game(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Bricks, bats, ledges or a board, and a ball."""
    (width, height), kind = canvas.size, dice.random()
    cell, pens = height * dice.uniform(0.03, 0.12), [Pen(dice.unlike(paper)) for _ in range(4)]
    if kind < 0.2:
        for x in (0.03 * width, 0.95 * width):
            canvas.box(x, height * dice.uniform(0.1, 0.7), cell / 3, height / 6, pens[0])
    elif kind < 0.45:
        for _ in range(dice.randint(3, 9)):
            place = width * dice.random(), height * dice.random()
            canvas.box(*place, cell * dice.uniform(2, 6), cell / 2, pens[0])
    else:
        top, bottom = dice.choice([(0.1, 0.4), (0.6, 1), (0, 1)])
        wide, full = cell * dice.choice([1, 2]), dice.uniform(0.2, 1)
        for y in np.arange(top * height, bottom * height, cell):
            for x in np.arange(0, width, wide):
                if dice.chance(full):
                    canvas.box(x, y, wide - 3, cell - 3, dice.choice(pens))
    x, y = (side * (dice.random() + later * dice.uniform(-0.04, 0.04)) for side in canvas.size)
    canvas.ellipse(x, y, cell / 3, cell / 3, pens[1])
    menus.draw_score(canvas, dice.fork(), paper)
