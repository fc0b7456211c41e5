"""The icons that stand for the buttons' words."""

from functools import cache

import pygame
from pygame import Surface, Vector2

# They are drawn this wide, and then reduced.
SIDE = 200
MIDDLE = Vector2(SIDE / 2)


def _at(reach: float, degrees: float) -> Vector2:
    return MIDDLE + Vector2(reach * SIDE / 2, 0).rotate(degrees)


@cache
def icon(label: str, size: int, ink: str) -> Surface:
    sheet, word = Surface((SIDE, SIDE), pygame.SRCALPHA), label.lower()
    sheet.fill((*pygame.Color(ink)[:3], 0))
    if word in ("exit", "quit"):
        for degrees in (45, 135):
            pygame.draw.line(sheet, ink, _at(1, degrees), _at(-1, degrees), 36)
    elif word == "share":
        dots = [_at(0.72, degrees) for degrees in (-55, 180, 55)]
        pygame.draw.lines(sheet, ink, False, dots, 14)
        for dot in dots:
            pygame.draw.circle(sheet, ink, dot, 28)
    elif word == "hard mode":
        pygame.draw.polygon(sheet, ink, [_at(1 - n % 2 * 0.58, 36 * n - 90) for n in range(10)])
    elif word == "settings":
        pygame.draw.polygon(sheet, ink, [_at(1 - n % 4 // 2 * 0.25, 11.25 * n) for n in range(32)])
        pygame.draw.circle(sheet, (0, 0, 0, 0), MIDDLE, 34)
    elif word in ("restart", "retry", "try again"):
        arc = range(-40, 240, 10)
        outer, inner = ([_at(reach, degrees) for degrees in arc] for reach in (0.8, 0.56))
        head = _at(1, 230), _at(0.72, 282), _at(0.3, 230)
        pygame.draw.polygon(sheet, ink, [*outer, *head, *inner[::-1]])
    else:
        pygame.draw.polygon(sheet, ink, [_at(1, degrees) for degrees in (0, 120, 240)])
    return pygame.transform.smoothscale(sheet, (size, size))
