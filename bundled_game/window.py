"""Runs a world in a real window."""

import time

import pygame

from bundled_game.painter import Painter
from bundled_game.world import World

TITLE = "Flappy Pipe Dream"
FLAP_KEYS = (pygame.K_SPACE, pygame.K_UP, pygame.K_w)


def play(world: World, painter: Painter, fps: float) -> None:
    """Run until the window is closed or Escape is pressed."""
    pygame.display.init()
    pygame.display.set_caption(TITLE)
    screen = pygame.display.set_mode(painter.size)
    due_s = time.perf_counter()
    while True:
        pressed = False
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return
            clicked = event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT
            pressed |= clicked or key in FLAP_KEYS
        world.step(pressed)
        painter.paint(world, screen)
        pygame.display.flip()
        # pygame's own clock rounds to milliseconds. After a stall, resume rather than race.
        now_s = time.perf_counter()
        due_s = max(due_s + 1 / fps, now_s + 0.5 / fps)
        time.sleep(due_s - now_s)
