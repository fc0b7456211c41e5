"""Composes the sprites into a picture of the world."""

from functools import lru_cache, partial

import pygame
from pygame import Surface

from bundled_game import art
from bundled_game.themes import Theme
from bundled_game.world import BIRD_X, FLOOR, HEIGHT, WIDTH, Stage, World

WING_BEAT = (3, 0, -2, 0)


class Painter:
    def __init__(self, theme: Theme, scale: float) -> None:
        pygame.font.init()
        self.size = (round(WIDTH * scale), round(HEIGHT * scale))
        self._theme, self._scale = theme, scale
        self._sky = Surface(self.size)
        self._sky.blit(art.sky(theme, scale))
        # Each layer: sprite, top, and its share of the scroll.
        self._scenery = [
            (art.clouds(theme, scale), 50, 0.08),
            (art.hills(theme.far_hills, 130, 2, scale), FLOOR - 129, 0.15),
            (art.hills(theme.near_hills, 72, 3, scale), FLOOR - 71, 0.35),
        ]
        self._ground = art.ground(theme, scale)
        self._lower_pipe = art.pipe(theme, scale)
        self._upper_pipe = pygame.transform.flip(self._lower_pipe, False, True)
        self._bird = lru_cache(256)(partial(art.bird, theme, scale=scale))
        self._lettering = lru_cache(32)(partial(art.lettering, theme=theme, scale=scale))

    def paint(self, world: World, target: Surface) -> None:
        target.blit(self._sky)
        for sprite, top, share in self._scenery:
            self._tile(target, sprite, top, world.travelled * share)
        for pipe in world.pipes:
            left = self._px(pipe.left)
            target.blit(self._upper_pipe, (left, self._px(pipe.gap_top) - self._upper_pipe.height))
            target.blit(self._lower_pipe, (left, self._px(pipe.gap_top + world.rules.gap)))
        self._tile(target, self._ground, FLOOR, world.travelled)
        self._paint_bird(world, target)
        if world.stage is Stage.READY:
            self._write(target, "Pipe Dream", 58, 112, self._theme.beak)
            self._write(target, "Space, Up or click to flap", 24, 318)
        elif world.stage is Stage.FLYING:
            self._write(target, str(world.score), 60, 68)
        else:
            self._paint_game_over(world, target)

    def _px(self, length: float) -> int:
        return round(length * self._scale)

    def _tile(self, target: Surface, sprite: Surface, top: int, travelled: float) -> None:
        left = -(self._px(travelled) % sprite.width)
        target.blit(sprite, (left, self._px(top)))
        target.blit(sprite, (left + sprite.width, self._px(top)))

    def _paint_bird(self, world: World, target: Surface) -> None:
        if world.stage is Stage.OVER:
            lift, angle = 0, max(-90, -30 - 10 * world.stage_ticks)
        else:
            lift = WING_BEAT[world.ticks // 3 % len(WING_BEAT)]
            angle = min(20, round(-4.5 * world.bird_speed))
        sprite = self._bird(lift, angle)
        target.blit(sprite, sprite.get_rect(center=(self._px(BIRD_X), self._px(world.bird_y))))

    def _paint_game_over(self, world: World, target: Surface) -> None:
        self._write(target, "Game over", 52, 130, self._theme.beak)
        card = [self._px(length) for length in (64, 172, 160, 92)]
        pygame.draw.rect(target, self._theme.soil, card, border_radius=self._px(12))
        pygame.draw.rect(target, self._theme.ink, card, self._px(3), self._px(12))
        self._write(target, f"Score {world.score}", 34, 202)
        self._write(target, f"Best {world.best}", 26, 238, self._theme.beak)
        if world.can_restart:
            self._write(target, "Flap to try again", 24, 296)

    def _write(self, target: Surface, text: str, size: int, y: int, colour: str = "white") -> None:
        sprite = self._lettering(text, size, colour)
        target.blit(sprite, sprite.get_rect(center=(self._px(WIDTH / 2), self._px(y))))
