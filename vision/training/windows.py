"""A whole window: a game, a page, or a game in a page, with a browser's parts round it."""

import cv2

from vision.classes import Label
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Dice
from vision.training.games import draw_game
from vision.training.lettering import Face
from vision.training.pages import draw_page


def draw_window(size: tuple[int, int], dice: Dice, later: float) -> Canvas:
    whole = page = Canvas.blank(*size)
    (width, height), kind = size, dice.random()
    # A browser is seldom narrow.
    no_game, in_a_page = (0.25, 0.35) if width > height else (0.15, 0.2)
    if kind > no_game + in_a_page:
        draw_game(whole, dice.fork(), later)
        return whole
    if bar := round(height * dice.uniform(0.05, 0.16)) * dice.chance(0.65):
        _draw_toolbar(whole.part(0, 0, width, bar), dice.fork())
        page = whole.part(0, bar, width, height)
    draw_page(page, dice.fork(), later, is_busy=kind < no_game)
    if kind >= no_game:
        _draw_field(page, dice.fork(), later)
    if dice.chance(0.2):
        _draw_scrollbar(page, dice.fork())
    if bar and dice.chance(0.08):
        _draw_dialog(page, dice.fork())
    return whole


def _draw_field(page: Canvas, dice: Dice, later: float) -> None:
    width, height = page.size
    tall = height * min(dice.uniform(0.3, 1.15), 1)
    wide = min(tall * dice.scale(0.5, 2.2), width)
    if dice.chance(0.25):
        # The page is only a margin, if that.
        wide, tall = (side * min(dice.uniform(0.8, 1.12), 1) for side in page.size)
    margin = dice.uniform(0, 8)
    left = round(
        min(dice.choice([0.5, 0.5, 0, dice.random()]) * (width - wide) + margin, width - wide)
    )
    top = round(
        min(dice.choice([0.5, 0.1, 0, dice.random()]) * (height - tall) + margin, height - tall)
    )
    # Its foot may be below the window's.
    game = Canvas.blank(round(wide), round(tall * (1 + dice.chance(0.1) * dice.uniform(0, 0.15))))
    draw_game(game, dice.fork(), later)
    has_rim = dice.chance(0.35)
    if has_rim and dice.chance(0.3):
        page.fill(tuple(game.image[0, -1].tolist()))
    elif dice.chance(0.04):
        page.image[:] = cv2.resize(cv2.resize(game.image[:40], (3, 2)), page.size) // 4 * 3
    _draw_captions(page, dice.fork(), left, top, game.size)
    if dice.chance(0.12):
        # The page is a desktop, and this the title bar of the game's window.
        title = height * dice.uniform(0.015, 0.04)
        page.box(left, top - title, wide, title, Pen(dice.colour()))
    if has_rim:
        rim, pen = dice.choice([1, 1, 2, 4]), Pen(dice.unlike(tuple(page.image[0, 0].tolist())))
        page.box(left - rim, top - rim, wide + 2 * rim - 1, game.size[1] + 2 * rim - 1, pen)
    field = page.part(left, top, *game.size)
    shown = game.part(0, 0, *field.size)
    field.image[:], field.labels[:] = shown.image, shown.labels


def _draw_captions(page: Canvas, dice: Dice, left: int, top: int, size: tuple[int, int]) -> None:
    """A heading above the field, and a score, a hint or a button below it."""
    face = Face.plain(dice, dice.unlike(tuple(page.image[0, 0].tolist()), 100))
    x, letter = left + size[0] * dice.choice([0, 0.3]), page.size[1] * dice.scale(0.012, 0.03)
    if dice.chance(0.3):
        face.write(page, dice.words(dice.randint(1, 3)), x, top - letter, 1.7 * letter)
    for line in range(dice.choice([0, 0, 0, 1, 3])):
        y = top + size[1] + 2.5 * letter * (line + 1)
        if dice.chance(0.2):
            page.rounded(x - 4, y - 1.5 * letter, 9 * letter, 2 * letter, 3, Pen(dice.colour()))
        face.write(page, dice.words(dice.randint(1, 6)), x, y, letter)


def _draw_toolbar(canvas: Canvas, dice: Dice) -> None:
    width, height = canvas.size
    canvas.fill(shade := dice.choice([dice.colour(0.85), dice.colour(0.85), dice.colour(0.1, 0.3)]))
    tab, face = Pen(dice.near(shade, 40)), Face.plain(dice, dice.unlike(shade))
    if dice.chance(0.7):
        lower = dice.choice([dice.near(shade, 40), (255, 255, 255)])
        canvas.box(0, 0.45 * height, width, height, Pen(lower, None, tab.fill, 1))
    for number in range(dice.choice([1, 1, dice.randint(2, 6)])):
        canvas.rounded(10 + 95 * number, 2, 90, height / 2.5, 3, tab)
        face.write(canvas, dice.words(2), 16 + 95 * number, height / 3, height / 7)
    canvas.rounded(width / 8, height / 2, 0.7 * width, height / 2.6, dice.choice([0, height]), tab)
    face.write(canvas, dice.words(3), width / 7, 0.8 * height, height / 7)
    for across in (0.02, 0.05, 0.08, 0.9, 0.94, 0.98):
        face.write(canvas, dice.words(1)[0], across * width, 0.8 * height, height / 6)


def _draw_scrollbar(page: Canvas, dice: Dice) -> None:
    (width, height), wide = page.size, dice.uniform(4, 12)
    track = Pen(shade := dice.choice([dice.colour(0.9), dice.colour(0, 0.25)]), Label.PAGE)
    page.box(width - wide, 0, wide, height, track)
    top, tall = height * dice.choice([0.02, dice.random()]), height * dice.uniform(0.1, 0.9)
    page.rounded(width - 0.8 * wide, top, 0.6 * wide, tall, wide, Pen(dice.unlike(shade, 40)))


def _draw_dialog(page: Canvas, dice: Dice) -> None:
    (width, height), shade = page.size, dice.choice([(255, 255, 255), dice.colour(0.1, 0.3)])
    page.tint((0, 0, 0), dice.choice([0, dice.uniform(0.3, 0.7)]))
    wide, tall = height * dice.uniform(0.4, 0.7), height * dice.uniform(0.14, 0.25)
    left, top = (width - wide) / 2, dice.choice([0, 0, (height - tall) / 2])
    page.rounded(left, top, wide, tall, 5, Pen(shade, Label.PAGE, (128, 128, 128), 1))
    face = Face.plain(dice, dice.unlike(shade, 100))
    for line in (0.25, 0.5):
        face.write(page, dice.words(3), left + 9, top + line * tall, tall / 12)
    button = left + 0.8 * wide, top + 0.65 * tall, 0.15 * wide, tall / 4
    page.rounded(*button, tall / 8, Pen(dice.unlike(shade)))
