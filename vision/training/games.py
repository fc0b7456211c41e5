"""One made-up game, at either of two moments."""

import numpy as np

from vision.classes import Label
from vision.training import menus, scenery
from vision.training.birds import Flier, draw_bird, draw_trail
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice, blend
from vision.training.obstacles import Obstacles


def draw_game(canvas: Canvas, dice: Dice, later: float) -> None:
    """The same dice give the same game. `later` is 0 for the first moment, and 1 for the second."""
    height, stage = canvas.size[1], dice.choice(["play"] * 6 + ["start", "start", "over", "over"])
    sky = dice.colour(*dice.choice([(0.6, 1), (0.6, 1), (0, 0.3), (0, 1)]))
    if dice.chance(0.05):
        sky = dice.choice([(0, 0, 0), (255, 255, 255)])
    scrolls = stage == "play" or dice.chance(0.4)
    moved = later * scrolls * height * dice.scale(0.003, 0.11) * dice.choice([1] * 19 + [-1])
    base = height * dice.uniform(0.72, 0.98) if dice.chance(0.75) else height
    has_obstacles = dice.chance(0.15 if stage == "start" else 0.92)
    # The earlier moment may be the end of another life.
    if dice.chance(0.03) and not later:
        has_obstacles, moved = not has_obstacles, height / 7
    _draw_world(canvas, dice.fork(), sky, base, moved, has_obstacles)
    _draw_player(canvas, dice.fork(), sky, base, moved, stage, later)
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


def _draw_world(
    canvas: Canvas, dice: Dice, sky: Colour, base: float, moved: float, has_obstacles: bool
) -> None:
    (width, height), colour = canvas.size, dice.unlike(sky, 35)
    scenery.draw_sky(canvas, dice.fork(), sky)
    parallax = dice.choice([0, 0, dice.random(), 1])
    for depth in range(layers := dice.choice([0, 1, 2, 3, 3])):
        tone = dice.choice([dice.colour(), (255, 255, 255), colour])
        shade, pace = blend(sky, tone, dice.uniform(0.15, 1)), (depth + 1) / (layers + 0.3)
        # Clouds may keep pace with the obstacles.
        pace = 1 if dice.chance(0.05) else parallax * pace
        scenery.draw_layer(canvas, dice.fork(), shade, base, moved * pace)
    obstacles, floor = Obstacles(dice.fork(), sky, colour, height), dice.fork()
    stand_in_front = dice.chance(0.2)
    if has_obstacles and not stand_in_front:
        obstacles.draw(canvas.part(0, 0, width, base + 4), base, moved)
    if base < height:
        scenery.draw_floor(canvas, floor, dice.unlike(sky, 40), base, moved * dice.chance(0.7))
    if has_obstacles and stand_in_front:
        foot = dice.choice([height, dice.uniform(base, height)])
        obstacles.draw(canvas.part(0, 0, width, foot), base, moved)
    if dice.chance(0.05):
        ceiling = Pen(dice.unlike(sky), Label.FLOOR)
        canvas.box(0, 0, width, height * dice.uniform(0.01, 0.08), ceiling)


def _draw_player(
    canvas: Canvas, dice: Dice, sky: Colour, base: float, moved: float, stage: str, later: float
) -> None:
    width, height = canvas.size
    size = height * dice.choice([dice.uniform(0.035, 0.07), dice.scale(0.02, 0.15)])
    speeds = {"play": dice.uniform(-0.08, 0.1) * dice.random(), "start": dice.uniform(-0.01, 0.01)}
    speed = speeds.get(stage, 0) * dice.chance(0.93)
    y = dice.uniform(-0.01, 0.99) * base
    if stage == "start":
        y = dice.uniform(0.25, 0.7) * base
    elif stage == "over" and dice.chance(0.6):
        y = base - size * dice.uniform(0, 0.5)
    place = size / 3 + dice.uniform(0, 0.52) * width, y + (later - 1) * speed * height
    flier = Flier(place, size, dice.unlike(sky, dice.choice([40, 80, 80])))
    if dice.chance(0.3) and stage != "start":
        draw_trail(canvas, dice.fork(), flier, moved)
    if dice.chance(0.96 if stage == "play" else 0.85):
        beat = later * (stage != "over") * dice.uniform(-1, 1)
        draw_bird(canvas, dice.fork(), sky, flier, beat)
