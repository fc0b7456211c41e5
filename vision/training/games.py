"""One made-up game, at either of two moments."""

import numpy as np

from vision.classes import Label
from vision.training import menus, scenery
from vision.training.birds import draw_bird, draw_trail
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Dice, blend
from vision.training.obstacles import Obstacles


def draw_game(canvas: Canvas, dice: Dice, later: float) -> None:
    """The same dice give the same game. `later` is 0 for the first moment, and 1 for the second."""
    (width, height), stage = (
        canvas.size,
        dice.choice(["play"] * 6 + ["start", "start", "over", "over"]),
    )
    sky = dice.colour(*dice.choice([(0.6, 1), (0.6, 1), (0, 0.3), (0, 1)]))
    colour = dice.unlike(sky, 50)
    scrolls = stage == "play" or dice.chance(0.4)
    moved = later * scrolls * height * dice.scale(0.005, 0.09) * dice.choice([1] * 19 + [-1])
    base = height * dice.uniform(0.72, 0.97) if dice.chance(0.75) else height
    scenery.draw_sky(canvas, dice.fork(), sky)
    parallax = dice.choice([0, 0, dice.random(), 1])
    for depth in range(layers := dice.choice([0, 1, 2, 2, 3])):
        shade = blend(
            sky, dice.choice([dice.colour(), (255, 255, 255), colour]), dice.uniform(0.15, 1)
        )
        scenery.draw_layer(
            canvas, dice.fork(), shade, base, moved * parallax * (depth + 1) / (layers + 0.3)
        )
    if dice.chance(0.15 if stage == "start" else 0.92):
        Obstacles(dice.fork(), sky, colour, height).draw(
            canvas.part(0, 0, width, base + 4), base, moved
        )
    if base < height:
        scenery.draw_floor(
            canvas, dice.fork(), dice.unlike(sky, 40), base, moved * dice.chance(0.7)
        )
    if dice.chance(0.06):
        canvas.box(
            0, 0, width, height * dice.uniform(0.01, 0.08), Pen(dice.unlike(sky), Label.FLOOR)
        )

    size = height * dice.choice([dice.uniform(0.04, 0.07), dice.scale(0.025, 0.14)])
    speed = {"play": dice.uniform(-0.07, 0.09), "start": dice.uniform(-0.01, 0.01)}.get(stage, 0)
    y = dice.uniform(0.02, 0.98) * base if stage != "over" or dice.chance(0.4) else base - size / 2
    place = size / 2 + dice.uniform(0, 0.5) * width, y + (later - 1) * speed * height
    if dice.chance(0.15):
        draw_trail(canvas, dice.fork(), place, size, moved)
    if dice.chance(0.95):
        draw_bird(
            canvas, dice.fork(), sky, place, size, later * (stage != "over") * dice.uniform(-1, 1)
        )
    for _ in range(dice.choice([0, 1, 1, 2])):
        menus.draw_score(canvas, dice.fork(), sky)
    if stage != "play" and dice.chance(0.85):
        menus.draw_menu(canvas, dice.fork(), sky)
    if dice.chance(0.08):
        shares = dice.uniform(0, 0.75), dice.uniform(0, 0.75)
        canvas.tint(dice.choice([(0, 0, 0), (255, 255, 255), dice.colour()]), shares[int(later)])
    if dice.chance(0.04) and not later:
        shake = dice.randint(-6, 6), dice.randint(-6, 6)
        canvas.image[:] = np.roll(canvas.image, shake, (0, 1))
