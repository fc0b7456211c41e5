"""The ink on a button, as a threshold leaves it: words, icons, and marks that say nothing."""

import string
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np

from vision.alphabet import CYRILLIC, WAY_IN, WAY_OUT, spelled
from vision.picture import Image, Rect
from vision.training.canvas import Canvas
from vision.training.dice import Dice
from vision.training.dot_fonts import CAPITALS, SQUARE, SQUAT, dotted
from vision.training.lettering import FONTS
from vision.training.lookalikes import draw_landscape, draw_photograph

# The font that comes with OpenCV, in three weights.
BUILT_IN = ("sans", 400), ("sans", 550), ("sans", 750)
# Letters are drawn in about the shares that words have them in.
LATIN = string.ascii_lowercase + "aaeeiioortsnlupy" * 2
SCRIPTS = [LATIN] * 17 + [LATIN + string.digits * 3, LATIN + "çéơạś", CYRILLIC * 2 + "авгенопрстхь"]
ROUND_A = "\N{LATIN SMALL LETTER ALPHA}"
# A glyph has this many rows, and a capital about that many. Icons are drawn that wide.
GLYPH_ROWS, CAPITAL, SIDE = 56, 28, 100


def inscription(dice: Dice) -> tuple[Image, str]:
    """And what it says. The ink may be blank."""
    kind = dice.random()
    if kind < 0.1:
        return dice.choice(_marks(dice.randrange(150))), ""
    if kind < 0.22:
        icon = dice.choice([WAY_IN, WAY_OUT])
        sheet = _way_in(dice) if icon == WAY_IN else _way_out(dice)
        return _worn(255 * sheet, SIDE, dice), icon
    is_dotted = kind < 0.48
    letters = LATIN if is_dotted else dice.choice(SCRIPTS)
    words = "".join(dice.choices(letters + " " * 3, k=dice.randint(1, 7))).strip() or "o"
    words = dice.choice([str.upper, str.upper, str.title, str.title, str.lower])(words)
    words += dice.choice("!!?.:") * dice.chance(0.15)
    if is_dotted:
        return _in_dots(words, dice), spelled(words)
    # Some fonts have an a of one storey.
    words = words.replace("a", ROUND_A) if dice.chance(0.15) else words
    # Most of the other fonts have no accents and no Cyrillic.
    others = [(font, 400) for font in FONTS if words.isascii() or font.startswith("DejaVu")]
    font = dice.choice(BUILT_IN if dice.chance(0.25) and ROUND_A not in words else others)
    return _worn(_written(words, font, dice), CAPITAL, dice), spelled(words)


@cache
def _face(name: str) -> cv2.FontFace:
    path = Path(matplotlib.get_data_path(), "fonts/ttf", f"{name}.ttf")
    return cv2.FontFace(str(path) if name in FONTS else name)


@cache
def _glyph(letter: str, font: tuple[str, int]) -> Image:
    sheet = np.zeros((GLYPH_ROWS, 70), np.uint8)
    cv2.putText(sheet, letter, (8, 42), (255,), _face(font[0]), 36, font[1])
    left, _, width, _ = cv2.boundingRect(sheet)
    return sheet[:, left : left + (width or 12)]


def _written(words: str, font: tuple[str, int], dice: Dice) -> Image:
    space = round(dice.scale(2, 9))
    glyphs = (_glyph(letter, font) for letter in words)
    return np.hstack([np.pad(glyph, ((0, 0), (0, space))) for glyph in glyphs])


def _in_dots(words: str, dice: Dice) -> Image:
    capitals, dot = dice.choice([CAPITALS, CAPITALS, CAPITALS, SQUAT, SQUARE]), 6
    # In a heavy font, strokes are wider than the spaces between them.
    heavy = dice.choice([(0, 0), (0, dice.randint(1, 4)), (dice.randint(0, 3), dice.randint(2, 4))])
    glyphs = (np.pad(dotted(letter, capitals), ((0, 0), (0, 1))) for letter in words)
    sheet = np.pad(np.hstack(list(glyphs)), 1).repeat(dot, 0).repeat(dot, 1)
    sheet = cv2.dilate(255 * sheet, np.ones(np.add(heavy, 1), np.uint8))
    zoom = dice.scale(0.25, 0.9)
    sheet = cv2.resize(
        sheet, None, fx=zoom * dice.scale(0.75, 1.6), fy=zoom, interpolation=cv2.INTER_AREA
    )
    return (sheet > dice.uniform(100, 160)).view(np.uint8)


def _worn(sheet: Image, height: float, dice: Dice) -> Image:
    """Thickened, slanted, made of dots or hollow, at the size of a screen's text."""
    sheet = np.pad(sheet, 6)
    if dice.chance(0.25):
        sheet = cv2.dilate(sheet, np.ones((dice.randint(1, 4), dice.randint(1, 5)), np.uint8))
    if dice.chance(0.1):
        slant = np.array([[1, -dice.uniform(0, 0.25), 12], [0, 1, 0]])
        sheet = cv2.warpAffine(sheet, slant, (sheet.shape[1] + 12, len(sheet)))
    stretch = dice.scale(0.65, 1.4)
    if dice.chance(0.2):
        dots = dice.uniform(5, 11) / height
        coarse = cv2.resize(sheet, None, fx=dots * stretch, fy=dots, interpolation=cv2.INTER_AREA)
        coarse = 255 * (coarse > dice.uniform(70, 130)).view(np.uint8)
        size = dice.randint(2, 5)
        sheet = cv2.resize(coarse, None, fx=size, fy=size, interpolation=cv2.INTER_NEAREST)
    else:
        zoom = dice.scale(9, 36) / height
        sheet = cv2.resize(sheet, None, fx=zoom * stretch, fy=zoom, interpolation=cv2.INTER_AREA)
    ink = (sheet > sheet.max() * dice.uniform(0.35, 0.6)).view(np.uint8)
    if dice.chance(0.07) and len(ink) > 40:
        return cv2.dilate(ink, np.ones((dice.randint(3, 5),) * 2, np.uint8)) - ink
    return ink


@cache
def _marks(seed: int) -> list[Image]:
    """What a threshold cuts out of scenery."""
    dice, canvas, marks = Dice(seed), Canvas.blank(400, 400), [np.ones((9, 9), np.uint8)]
    dice.choice([draw_landscape, draw_photograph])(canvas, dice, dice.colour(), 0)
    grey = cv2.cvtColor(canvas.image, cv2.COLOR_BGR2GRAY)
    for level in range(32, 256, 32):
        for side in (grey < level, grey > level):
            ink = side.view(np.uint8)
            boxes = (
                Rect(*box[:4]) for box in cv2.connectedComponentsWithStats(ink)[2][1:].tolist()
            )
            marks += [box.crop(ink) for box in boxes if 8 < box.height < 90 > box.width > 5]
    return marks


def _polygon(reaches: Image | float, degrees: Image) -> Image:
    """Its corners lie so far from the middle, in half sides, and at those angles."""
    corners = SIDE / 2 * (1 + 1j + reaches * np.exp(1j * np.radians(degrees)))
    points = np.column_stack([corners.real, corners.imag]).round().astype(np.int32)
    return cv2.fillPoly(np.zeros((SIDE + 1, SIDE + 1), np.uint8), [points], (1,))


def _way_in(dice: Dice) -> Image:
    """A triangle, or an arrow bent into a ring."""
    if dice.chance(0.45):
        corner = dice.uniform(110, 135)
        triangle = _polygon(1, np.array([0, corner, -corner]))
        blunt = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (dice.randint(1, 20),) * 2)
        return cv2.morphologyEx(triangle, cv2.MORPH_OPEN, blunt)
    end, inner = dice.uniform(240, 290), dice.uniform(0.45, 0.68)
    arc = np.linspace(0, end, 19)
    reaches = np.array([*[0.8] * len(arc), 1, 0.4 + inner / 2, inner - 0.25, *[inner] * len(arc)])
    degrees = np.array([*arc, end, end + dice.uniform(35, 55), end, *arc[::-1]])
    return _polygon(reaches, dice.uniform(0, 360) + dice.choice([1, -1]) * degrees)


def _way_out(dice: Dice) -> Image:
    """A star, a cross, a cog, a house, a podium, or the sign for sharing."""
    match dice.randrange(6):
        case 0:
            return _polygon(np.tile([1, dice.uniform(0.38, 0.55)], 5), 36 * np.arange(10) - 90)
        case 1:
            arm = dice.uniform(6, 13)
            degrees = np.add.outer(90 * np.arange(4), [45 - arm, 45 + arm, 90]).ravel()
            return _polygon(np.tile([1, 1, arm / 40], 4), degrees)
        case 2:
            teeth = dice.choice([6, 8])
            cog = _polygon(np.tile([1, 1, 0.75, 0.75], teeth), np.arange(0, 360, 90 / teeth))
            return cog - _polygon(dice.uniform(0.25, 0.5), 15 * np.arange(24))
        case 3:
            reaches = np.array([1, 1, 0.7, 1, 1, 0.7, 1])
            return _polygon(reaches, np.array([270, 0, 0, 48, 132, 180, 180]))
        case 4:
            tops = np.repeat([dice.randint(30, 50), 10, dice.randint(45, 65)], SIDE // 3)
            return (np.arange(SIDE)[:, None] > tops).astype(np.uint8)
    sign, dots = np.zeros((SIDE, SIDE), np.uint8), np.array([(75, 18), (18, 50), (75, 82)])
    radius = dice.randint(12, 17)
    for dot in dots.tolist():
        cv2.circle(sign, dot, radius, (1,), cv2.FILLED)
    return cv2.polylines(sign, [dots], False, (1,), dice.randint(5, 9))
