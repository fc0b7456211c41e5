"""Whatever may fly: birds, balls, boxes, planes and blobs of pixel art."""

import math

import numpy as np

from vision.classes import Label
from vision.training.canvas import CIRCLE, Canvas, Pen
from vision.training.dice import Colour, Dice, blend

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
DART = np.array([(-1, -1), (1, 0), (-1, 1), (-0.6, 0)])


def draw_bird(
    canvas: Canvas, dice: Dice, sky: Colour, place: tuple[float, float], size: float, beat: float
) -> None:
    """`size` is its height, and `beat` how far its wing has moved."""
    kind = dice.choice(["bird"] * 6 + ["ball", "box", "dart", "plane", "blob", "blob"])
    colour = dice.unlike(sky, dice.choice([40, 80, 80]))
    outline = dice.choice([None, (20, 20, 20), dice.colour()])
    body = Pen(colour, Label.BIRD, outline, dice.randint(1, 2))
    angle = (
        dice.choice([0, dice.uniform(-0.5, 0.5), dice.uniform(-0.5, 1.5)])
        + dice.random() * beat / 4
    )
    long = 1 if kind in ("ball", "box") and dice.chance(0.8) else dice.uniform(1, 1.6)
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[long * cos, long * sin], [-sin, cos]]) * size / 2

    def part(shape: np.ndarray, x: float, y: float, across: float, down: float, pen: Pen) -> None:
        canvas.polygon((shape * (across, down) + (x, y)) @ turn + place, pen)

    def trim(darkest: float = 0) -> Pen:
        return body._replace(fill=dice.colour(darkest), thickness=1)

    if dice.chance(0.1):
        part(CIRCLE, 0, 0, 1.5, 1.5, Pen(blend(sky, colour, 0.25)))
    if kind == "blob":
        shades = [body, trim(), trim()]
        for _ in range(dice.randint(5, 12)):
            spot = dice.uniform(-0.55, 0.55), dice.uniform(-0.55, 0.55)
            shape, pen = dice.choice([CIRCLE, SQUARE]), dice.choice(shades)._replace(outline=None)
            part(shape, *spot, dice.uniform(0.2, 0.55), dice.uniform(0.2, 0.55), pen)
    elif kind == "plane":
        part(CIRCLE, 0, 0.1, 1.1, 0.55, body)
        part(DART, -0.8, -0.4, 0.3, 0.5, body)
        part(SQUARE, 0.1, dice.uniform(-0.7, 0.5), dice.uniform(0.3, 0.9), 0.15, trim())
    else:
        part({"box": SQUARE, "dart": DART}.get(kind, CIRCLE), 0, 0, 1, 1, body)
    if kind == "bird" or dice.chance(0.25):
        part(CIRCLE, 0, 0.5, 0.6, 0.4, Pen(dice.near(colour, 70)))
        part(
            dice.choice([CIRCLE, DART]),
            -0.55,
            dice.uniform(-0.3, 0.3) + beat / 3,
            0.45,
            0.35,
            trim(0.5),
        )
        part(
            CIRCLE,
            0.45,
            -0.35,
            eye := dice.uniform(0.15, 0.4),
            eye,
            trim()._replace(fill=(250,) * 3),
        )
        part(CIRCLE, 0.55, -0.35, 0.1, 0.12, Pen((10, 10, 10)))
        part(dice.choice([CIRCLE, DART]), 0.85, 0.25, 0.4, 0.25, trim(0.6))


def draw_trail(
    canvas: Canvas, dice: Dice, place: tuple[float, float], size: float, moved: float
) -> None:
    pen, spread, slope = Pen(dice.colour(0.4)), dice.uniform(0, 0.6), dice.uniform(-1, 1)
    for _ in range(dice.randint(4, 25)):
        behind, radius = size * dice.uniform(0.6, 4), size * dice.uniform(0.03, 0.25)
        y = place[1] + slope * behind + size * dice.gauss(0, spread)
        canvas.ellipse(place[0] - behind - moved, y, radius, radius, pen)
