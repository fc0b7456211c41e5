"""Draws every sprite from shapes, at any scale."""

import math
import random

import pygame
from pygame import Color, Surface, draw

from bundled_game.design import Shape
from bundled_game.rules import BIRD_HEIGHT, BIRD_WIDTH, FLOOR, HEIGHT, WIDTH
from bundled_game.themes import Theme

# Shapes are drawn this many times too large and shrunk, which smooths their outlines.
FINE = 4
CAP_HEIGHT = 22


def _canvas(width: int, height: int, fringe: str) -> Surface:
    """A clear canvas. Shrinking blends its hidden colour into the outlines."""
    canvas = Surface((width * FINE, height * FINE), pygame.SRCALPHA)
    canvas.fill((*Color(fringe)[:3], 0))
    return canvas


def _fine(*values: float) -> list[float]:
    return [value * FINE for value in values]


def _shrink(canvas: Surface, scale: float) -> Surface:
    return pygame.transform.smoothscale(canvas, [round(n * scale / FINE) for n in canvas.size])


def sky(theme: Theme, scale: float) -> Surface:
    canvas = _canvas(WIDTH, HEIGHT, theme.sky_top)
    for y in range(canvas.height):
        colour = Color(theme.sky_top).lerp(theme.sky_bottom, min(1, y / (FLOOR * FINE)))
        draw.line(canvas, colour, (0, y), (canvas.width, y))
    scatter = random.Random(7)
    for _ in range(theme.stars):
        place = _fine(scatter.uniform(0, WIDTH), scatter.triangular(0, 280, 0))
        draw.circle(canvas, theme.sun, place, scatter.uniform(0.5, 1.2) * FINE)
    centre = _fine(222, 132)
    for radius, glow in ((40, 0.12), (32, 0.2), (24, 1)):
        behind = canvas.get_at((int(centre[0]), int(centre[1])))
        draw.circle(canvas, behind.lerp(theme.sun, glow), centre, radius * FINE)
    return _shrink(canvas, scale)


def clouds(theme: Theme, scale: float) -> Surface:
    canvas = _canvas(WIDTH, 190, theme.cloud)
    for x, y, size in ((48, 60, 1.0), (150, 176, 0.75), (236, 30, 0.6)):
        for along, radius in ((-22, 11), (-5, 18), (14, 14), (28, 8)):
            centre = _fine(x + along * size, y - radius * size)
            draw.circle(canvas, theme.cloud, centre, radius * size * FINE)
        draw.rect(canvas, theme.cloud, _fine(x - 22 * size, y - 9 * size, 50 * size, 9 * size))
    return _shrink(canvas, scale)


def hills(colour: str, height: int, waves: int, scale: float) -> Surface:
    canvas = _canvas(WIDTH, height, colour)
    for x in range(canvas.width):
        turn = math.tau * x / canvas.width
        dip = 0.3 + 0.18 * math.sin(waves * turn) + 0.1 * math.sin((2 * waves + 1) * turn + 1)
        draw.line(canvas, colour, (x, dip * canvas.height), (x, canvas.height))
    return _shrink(canvas, scale)


def ground(theme: Theme, scale: float) -> Surface:
    canvas = _canvas(WIDTH, HEIGHT - FLOOR, theme.soil)
    canvas.fill(theme.soil)
    scatter = random.Random(3)
    pebble = Color(theme.soil).lerp(theme.ink, 0.2)
    for _ in range(36):
        x, y, size = scatter.uniform(0, WIDTH - 9), scatter.uniform(26, 100), scatter.uniform(4, 9)
        draw.ellipse(canvas, pebble, _fine(x, y, size, size * 0.6))
    for colour, depth in ((Color(theme.turf).lerp(theme.ink, 0.35), 12), (Color(theme.turf), 9)):
        for x in range(0, WIDTH + 1, 16):
            draw.circle(canvas, colour, _fine(x, depth), 9 * FINE)
    draw.rect(canvas, theme.turf, _fine(0, 0, WIDTH, 9))
    draw.rect(canvas, theme.ink, _fine(0, 0, WIDTH, 2))
    return _shrink(canvas, scale)


def pipe(theme: Theme, pipe_width: int, scale: float) -> Surface:
    """A lower pipe, mouth upward."""
    canvas = _canvas(pipe_width, FLOOR, theme.ink)
    base = Color(theme.pipe)
    for inset, top, height in ((3, CAP_HEIGHT - 2, FLOOR), (0, 0, CAP_HEIGHT)):
        width = pipe_width - 2 * inset
        draw.rect(canvas, theme.ink, _fine(inset, top, width, height), border_radius=2 * FINE)
        for start, end, colour in (
            (0, 1, base),
            (0.12, 0.3, base.lerp("white", 0.4)),
            (0.72, 1, base.lerp(theme.ink, 0.3)),
        ):
            left, right = (inset + 2 + round(share * (width - 4)) for share in (start, end))
            draw.rect(canvas, colour, _fine(left, top + 2, right - left, height - 4))
    return _shrink(canvas, scale)


def bird(theme: Theme, wing_lift: int, angle: float, scale: float) -> Surface:
    canvas = _canvas(BIRD_WIDTH, BIRD_HEIGHT, theme.ink)

    def oval(colour: str, x: float, y: float, width: float, height: float) -> None:
        draw.ellipse(canvas, theme.ink, _fine(x, y, width, height))
        draw.ellipse(canvas, colour, _fine(x + 1.3, y + 1.3, width - 2.6, height - 2.6))

    oval(theme.wing, 0, 8, 10, 7)
    oval(theme.beak, 23, 9, 11, 7)
    oval(theme.body, 3, 0, 27, 24)
    oval("white", 18, 4, 9, 9)
    draw.circle(canvas, theme.ink, _fine(23.5, 8.5), 1.8 * FINE)
    oval(theme.wing, 6, 10 - wing_lift, 13, 8)
    return pygame.transform.rotozoom(_shrink(canvas, 2 * scale), angle, 0.5)


def blob(shape: Shape, theme: Theme, wing_lift: int, angle: float, scale: float) -> Surface:
    """What many small games make do with for a bird."""
    canvas = _canvas(BIRD_WIDTH, BIRD_HEIGHT, theme.body)
    (draw.ellipse if shape is Shape.DISC else draw.rect)(canvas, theme.body, canvas.get_rect())
    return pygame.transform.rotozoom(_shrink(canvas, 2 * scale), angle, 0.5)


def lettering(text: str, size: int, colour: str, theme: Theme, scale: float) -> Surface:
    font = pygame.Font(None, round(size * scale))
    outline, face = font.render(text, True, theme.ink), font.render(text, True, colour)
    edge = max(1, round(size * scale / 22))
    sheet = Surface((face.width + 2 * edge, face.height + 3 * edge), pygame.SRCALPHA)
    for x in range(3):
        for y in range(4):
            sheet.blit(outline, (x * edge, y * edge))
    sheet.blit(face, (edge, edge))
    return sheet
