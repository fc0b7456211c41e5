"""Whatever may fly: birds, balls, boxes, planes and blobs of pixel art."""

import math
from typing import NamedTuple

import numpy as np

from vision.classes import Label
from vision.training.canvas import CIRCLE, SQUARE, Canvas, Pen
from vision.training.dice import Colour, Dice

DART = np.array([(-1, -1), (1, 0), (-1, 1), (-0.6, 0)])
KINDS = ["bird"] * 7 + ["ball", "box", "blob"] * 2 + ["dart", "plane", "plane"]


class Flier(NamedTuple):
    place: tuple[float, float]
    height: float
    colour: Colour


def draw_bird(canvas: Canvas, dice: Dice, sky: Colour, flier: Flier, beat: float) -> None:
    """`beat` is how far its wing has moved."""
    kind, (place, size, colour) = dice.choice(KINDS), flier
    outline = dice.choice([None, (20, 20, 20), dice.colour()])
    if dice.chance(0.05):
        colour, outline = dice.near(sky, 20), dice.unlike(sky)
    body, is_plain = Pen(colour, Label.BIRD, outline, dice.randint(1, 2)), dice.chance(0.15)
    angle = (
        dice.choice([0, dice.uniform(-0.5, 0.5), dice.uniform(-0.6, 1.6)])
        + dice.random() * beat / 4
    )
    long = 1 if kind in ("ball", "box") and dice.chance(0.8) else dice.uniform(1, 1.6)
    cos, sin = math.cos(angle), math.sin(angle)
    turn = np.array([[long * cos, long * sin], [-sin, cos]]) * size / 2

    def part(shape: np.ndarray, x: float, y: float, across: float, down: float, pen: Pen) -> None:
        canvas.polygon((shape * (across, down) + (x, y)) @ turn + place, pen)

    def trim(darkest: float = 0) -> Pen:
        return body._replace(fill=colour if is_plain else dice.colour(darkest), thickness=1)

    if dice.chance(0.15):
        halo, light = CIRCLE * dice.uniform(1.1, 1.9), dice.choice([colour, dice.colour(0.7)])
        reach = size * dice.uniform(0, 0.5) * dice.chance(0.7)
        canvas.glow(halo @ turn + place, reach, light, dice.uniform(0.15, 0.55))
    if kind != "box" and dice.chance(0.25):
        # A tail, a crest or a raised wing.
        for _ in range(dice.randint(1, 2)):
            spot = dice.uniform(-1, 0), dice.uniform(-0.9, 0.2) + beat / 4
            part(dice.choice([CIRCLE, DART]), *spot, 0.45, dice.uniform(0.25, 0.6), trim())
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
        if dice.chance(0.5):
            # A boom and a mast.
            part(SQUARE, -1.2, -0.1, 0.6, 0.08, trim())
            part(SQUARE, dice.uniform(-0.2, 0.3), -0.6, 0.06, 0.35, trim())
    else:
        part({"box": SQUARE, "dart": DART}.get(kind, CIRCLE), 0, 0, 1, 1, body)
    if kind == "ball" and dice.chance(0.3):
        for radius in (0.65, 0.3):
            part(CIRCLE, dice.uniform(0, 0.3), 0, radius, radius, Pen(dice.colour()))
    if kind == "bird" or dice.chance(0.2):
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


def draw_trail(canvas: Canvas, dice: Dice, flier: Flier, moved: float) -> None:
    """Sparks, puffs, or the bird's own shape fading behind it."""
    place, size, _ = flier
    colour = dice.choice([flier.colour, dice.colour(0.4)])
    spread, slope = dice.uniform(0, 0.6), dice.gauss(0, 1)
    shape, bend = dice.choice([CIRCLE, CIRCLE, SQUARE]), dice.uniform(0, 0.3)
    if dice.chance(0.45):
        count, length, thick = dice.randint(3, 14), dice.scale(1, 7), dice.uniform(0.2, 0.5)
        share, taper = dice.uniform(0.2, 0.8), dice.random()
        # A trail that is not scrolled stands above or below the bird.
        back, length = dice.choice([(1, length), (1, length), (0, length / 2)])
        for age in np.linspace(1, 0, count, endpoint=False):
            behind = length * float(age)
            spot = np.add(place, (-size * behind * back, size * behind * (slope + bend * behind)))
            outline = shape * size * thick * (1 - taper * age) + spot
            canvas.glow(outline, 0, colour, share * (1.1 - age))
        return
    is_motley, largest = dice.chance(0.2), dice.scale(0.04, 0.25)
    # Sparks are new in each picture, or scroll.
    dice = Dice(dice.getrandbits(32) + bool(moved) * dice.chance(0.5))
    for _ in range(round(dice.scale(8, 250))):
        behind, radius = size * dice.uniform(0.3, 4), size * dice.uniform(0.03, largest)
        y = place[1] + behind * (slope + bend * behind / size + dice.gauss(0, spread))
        pen = Pen(dice.colour(0.4) if is_motley else colour)
        canvas.polygon(shape * radius + (place[0] - behind - moved / 4, y), pen)
