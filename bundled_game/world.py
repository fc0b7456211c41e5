"""The game's rules and state, in unscaled pixels and ticks."""

import random
from dataclasses import dataclass
from enum import Enum

WIDTH, HEIGHT, FLOOR = 288, 512, 404
BIRD_X, BIRD_WIDTH, BIRD_HEIGHT = 74, 34, 24
START_Y = 236
PIPE_WIDTH = 52
FIRST_PIPE_X = WIDTH + 120
HIGHEST_GAP_TOP, LOWEST_GAP_BOTTOM = 80, 321
# A player still tapping at the moment of death should get to see the score.
RESTART_LOCK_TICKS = 12


@dataclass(frozen=True)
class Rules:
    """Speeds are per tick, so a higher frame rate makes a faster game."""

    gravity: float = 1
    flap: float = -9
    fall_cap: float = 10
    scroll: float = 4
    gap: int = 100
    spacing: int = 148
    # How far the hitbox reaches from the bird's centre.
    reach_up: float = BIRD_HEIGHT / 2
    reach_down: float = BIRD_HEIGHT / 2
    reach_front: float = BIRD_WIDTH / 2
    reach_back: float = BIRD_WIDTH / 2


class Stage(Enum):
    READY = "ready"
    FLYING = "flying"
    OVER = "over"


@dataclass
class Pipe:
    left: float
    gap_top: int
    scored: bool = False


class World:
    """One sitting: start screen, flight, game over, and round again."""

    def __init__(self, rules: Rules, seed: int | None) -> None:
        self.rules = rules
        self._random = random.Random(seed)
        self.ticks = 0
        self.travelled = 0.0
        self.best = 0
        self._reset()

    def _reset(self) -> None:
        self._enter(Stage.READY)
        self.bird_y: float = START_Y
        self.bird_speed = 0.0
        self.pipes: list[Pipe] = []
        self.score = 0

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self.stage_ticks = 0

    @property
    def can_restart(self) -> bool:
        return self.stage is Stage.OVER and self.stage_ticks >= RESTART_LOCK_TICKS

    def step(self, pressed: bool) -> None:
        """Advance one tick; `pressed` says whether a press began since the last one."""
        self.ticks += 1
        self.stage_ticks += 1
        if self.stage is Stage.READY and pressed:
            self._enter(Stage.FLYING)
        if self.stage is Stage.FLYING:
            self._fly(pressed)
        elif self.stage is Stage.READY:
            self.travelled += self.rules.scroll
            self.bird_y = START_Y + abs(self.stage_ticks % 32 - 16) // 2 - 8
        elif pressed and self.can_restart:
            self._reset()
        else:
            self._move_bird(flap=False)

    def _move_bird(self, flap: bool) -> None:
        rules = self.rules
        falling = min(self.bird_speed + rules.gravity, rules.fall_cap)
        self.bird_speed = rules.flap if flap else falling
        self.bird_y = min(max(self.bird_y + self.bird_speed, -BIRD_HEIGHT), FLOOR - BIRD_HEIGHT / 2)

    def _fly(self, flap: bool) -> None:
        self._move_bird(flap)
        self._move_pipes()
        if self._collides():
            self._enter(Stage.OVER)
            self.bird_speed = max(self.bird_speed, 0)
            return
        for pipe in self.pipes:
            if not pipe.scored and pipe.left + PIPE_WIDTH / 2 <= BIRD_X:
                pipe.scored = True
                self.score += 1
                self.best = max(self.best, self.score)

    def _move_pipes(self) -> None:
        self.travelled += self.rules.scroll
        for pipe in self.pipes:
            pipe.left -= self.rules.scroll
        if not self.pipes or self.pipes[-1].left < WIDTH:
            left = self.pipes[-1].left + self.rules.spacing if self.pipes else FIRST_PIPE_X
            gap_top = self._random.randint(HIGHEST_GAP_TOP, LOWEST_GAP_BOTTOM - self.rules.gap)
            self.pipes.append(Pipe(left, gap_top))
        self.pipes = [pipe for pipe in self.pipes if pipe.left > -PIPE_WIDTH]

    def _collides(self) -> bool:
        rules = self.rules
        top, bottom = self.bird_y - rules.reach_up, self.bird_y + rules.reach_down
        return bottom >= FLOOR or any(
            BIRD_X - rules.reach_back - PIPE_WIDTH < pipe.left < BIRD_X + rules.reach_front
            and (top < pipe.gap_top or bottom > pipe.gap_top + rules.gap)
            for pipe in self.pipes
        )
