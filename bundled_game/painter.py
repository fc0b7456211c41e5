"""Composes the sprites into a picture of the world, in one skin."""

import random
from collections import deque
from functools import lru_cache, partial

import pygame
from pygame import Surface

from bundled_game import art
from bundled_game.design import Shape, Style
from bundled_game.rules import BIRD_HEIGHT, BIRD_WIDTH, FLOOR, HEIGHT, Ground, Rules
from bundled_game.themes import Theme
from bundled_game.world import Stage, World

WING_BEAT = (3, 0, -2, 0)
SPARKS = 40


class Painter:
    def __init__(self, theme: Theme, style: Style, rules: Rules) -> None:
        self._theme, self._style, scale = theme, style, style.scale
        sky = art.sky(theme, scale)
        self._sky = Surface((self.px(rules.width), self.px(HEIGHT)))
        self._sky.blit(pygame.transform.smoothscale(sky, self._sky.size))
        self._floor = HEIGHT if rules.ground is Ground.NONE else FLOOR
        layers = [
            (art.clouds(theme, scale), 50),
            (art.hills(theme.far_hills, 130, 2, scale), self._floor - 129),
            (art.hills(theme.near_hills, 72, 3, scale), self._floor - 71),
        ]
        self._scenery = list(zip(layers, style.parallax, strict=False))
        self._ground = art.ground(theme, scale)
        self._lower_pipe = Surface((self.px(rules.pipe_width), self.px(HEIGHT)))
        self._lower_pipe.fill(theme.pipe)
        if not style.plain_pipes:
            self._lower_pipe = art.pipe(theme, rules.pipe_width, scale)
        self._upper_pipe = pygame.transform.flip(self._lower_pipe, False, True)
        # These are nearly all opaque or clear, which run-length coding draws without blending.
        for sprite in (*(sprite for sprite, _ in layers), self._lower_pipe, self._upper_pipe):
            sprite.set_alpha(255, pygame.RLEACCEL)
        size = scale * style.bird_size
        draw_bird = art.bird if style.shape is Shape.BIRD else partial(art.blob, style.shape)
        self.bird = lru_cache(256)(partial(draw_bird, theme, scale=size))
        # Where each spark of the trail was shed: the tick, the distance travelled, and y.
        self._sparks: deque[tuple[int, float, float]] = deque(maxlen=SPARKS)

    def px(self, length: float) -> int:
        return round(length * self._style.scale)

    def paint(self, world: World, target: Surface, empty: bool) -> None:
        """If `empty`, only the scenery."""
        target.blit(self._sky)
        for (sprite, top), share in self._scenery:
            self._tile(target, sprite, top, world.travelled * share)
        for pipe in [] if empty else world.pipes:
            left = self.px(pipe.left)
            if pipe.upper:
                target.blit(
                    self._upper_pipe, (left, self.px(pipe.gap_top) - self._upper_pipe.height)
                )
            if pipe.lower:
                target.blit(self._lower_pipe, (left, self.px(pipe.gap_top + pipe.gap)))
        if self._floor < HEIGHT:
            self._tile(target, self._ground, FLOOR, world.travelled)
        if not empty:
            if self._style.trail and world.stage is Stage.FLYING:
                self._paint_trail(world, target)
            self._paint_bird(world, target)

    def _tile(self, target: Surface, sprite: Surface, top: int, travelled: float) -> None:
        for left in range(-(self.px(travelled) % sprite.width), target.width, sprite.width):
            target.blit(sprite, (left, self.px(top)))

    def _paint_trail(self, world: World, target: Surface) -> None:
        self._sparks.append((world.ticks, world.travelled, world.bird_y))
        size = self._style.bird_size
        for tick, travelled, y in self._sparks:
            scatter, behind = random.Random(tick), world.travelled - travelled
            x = world.bird_x - size * BIRD_WIDTH / 3 - behind * scatter.uniform(0.3, 1)
            y += scatter.uniform(-0.4, 0.4) * (size * BIRD_HEIGHT + behind)
            pygame.draw.circle(target, self._theme.body, (self.px(x), self.px(y)), self.px(2.5))

    def _paint_bird(self, world: World, target: Surface) -> None:
        if world.stage is Stage.OVER:
            lift, angle = 0, max(-90, -30 - 10 * world.stage_ticks)
        else:
            lift = WING_BEAT[world.ticks // 3 % len(WING_BEAT)]
            fastest = min(-world.rules.flap, world.rules.fall_cap)
            angle = min(20, max(-70, round(-40.5 * world.motion.step / fastest)))
        sprite = self.bird(lift, angle * self._style.turns)
        centre = self.px(world.bird_x), self.px(world.bird_y)
        target.blit(sprite, sprite.get_rect(center=centre))
