"""The bird and the pipes, from one start to one death."""

import random
from dataclasses import dataclass
from enum import Enum

from bundled_game.flight import Motion, advance
from bundled_game.rules import BIRD_HEIGHT, BIRD_WIDTH, FLOOR, HEIGHT, Ceiling, Ground, Rules

START_Y = 236
FIRST_PIPE_BEYOND = 120
HIGHEST_GAP_TOP, LOWEST_GAP_BOTTOM = 80, 321
FULL_SPEED_SCORE = 80


class Stage(Enum):
    READY = "ready"
    FLYING = "flying"
    OVER = "over"


@dataclass
class Pipe:
    left: float
    gap_top: int
    gap: int
    upper: bool = True
    lower: bool = True
    scored: bool = False


class World:
    def __init__(self, rules: Rules, seed: int | None) -> None:
        self.rules = rules
        self._random = random.Random(seed)
        self.ticks = self.best = self.lives = 0
        self.travelled = self._unscrolled = 0.0
        # How many ticks' worth of gravity and scroll the next step has, and of the bird's speed.
        self.elapsed = self.stride = 1.0
        self.reset()

    def reset(self) -> None:
        self._enter(Stage.READY)
        self.lives += 1
        self.bird_x: float = -BIRD_WIDTH if self.rules.entry else self.rules.bird_x
        self.bird_y: float = START_Y
        self.motion = Motion()
        self.pipes: list[Pipe] = []
        self.score = 0

    def start(self) -> None:
        self._enter(Stage.FLYING)

    def _enter(self, stage: Stage) -> None:
        self.stage = stage
        self.stage_ticks = 0

    def step(self, pressed: bool) -> None:
        """Advance one tick; `pressed` says whether a flap was asked for since the last one."""
        self.ticks += 1
        self.stage_ticks += 1
        if self.stage is Stage.FLYING:
            self._fly(pressed)
        elif self.stage is Stage.READY:
            self.travelled += self.rules.scroll
            self.bird_y = START_Y + abs(self.stage_ticks % 32 - 16) // 2 - 8
        else:
            self._move_bird(pressed and self.rules.flaps_after_death)
            if self.rules.scrolls_after_death:
                self._move_pipes()

    @property
    def _floor(self) -> float:
        return FLOOR if self.rules.ground is Ground.DEADLY else HEIGHT + BIRD_HEIGHT

    def _move_bird(self, flap: bool) -> None:
        rules = self.rules
        self.motion = advance(rules, self.motion, flap, self.elapsed)
        highest = rules.reach_up if rules.ceiling is Ceiling.SOLID else -3 * BIRD_HEIGHT
        lowest = self._floor - min(rules.reach_down, BIRD_HEIGHT / 2)
        self.bird_y = min(max(self.bird_y + self.stride * self.motion.step, highest), lowest)

    def _fly(self, flap: bool) -> None:
        self.bird_x = min(self.bird_x + self.rules.entry, self.rules.bird_x)
        self._move_bird(flap)
        self._move_pipes()
        if self.collides(self.bird_y):
            self._enter(Stage.OVER)
            self.motion = Motion(max(self.motion.step, 0))
            return
        for pipe in self.pipes:
            if not pipe.scored and pipe.left + self.rules.pipe_width / 2 <= self.rules.bird_x:
                pipe.scored = True
                self.score += 1
                self.best = max(self.best, self.score)

    def _move_pipes(self) -> None:
        rules = self.rules
        scroll = rules.scroll * (1 + rules.speed_up * min(1, self.score / FULL_SPEED_SCORE))
        self._unscrolled += self.elapsed * scroll
        if self.ticks % rules.pipe_ticks:
            return
        scroll, self._unscrolled = self._unscrolled, 0
        self.travelled += scroll
        for pipe in self.pipes:
            pipe.left -= scroll
        if not self.pipes or self.pipes[-1].left < rules.width:
            self.pipes.append(self._next_pipe())
        self.pipes = [pipe for pipe in self.pipes if pipe.left > -rules.pipe_width]

    def _next_pipe(self) -> Pipe:
        rules, dice = self.rules, self._random
        gap = rules.gap + (rules.extra_gap and dice.randint(0, rules.extra_gap))
        lowest = max(LOWEST_GAP_BOTTOM, min(HIGHEST_GAP_TOP + gap + 100, FLOOR - 25))
        pipe = Pipe(
            rules.width + FIRST_PIPE_BEYOND, dice.randint(HIGHEST_GAP_TOP, lowest - gap), gap
        )
        if self.pipes:
            last, shift = self.pipes[-1], rules.largest_shift
            extra = rules.extra_spacing and dice.randint(0, rules.extra_spacing)
            pipe.left = last.left + rules.spacing + extra
            top = min(max(pipe.gap_top, last.gap_top - shift), last.gap_top + shift)
            pipe.gap_top = min(top, lowest - gap)
        if rules.missing_half and dice.random() < rules.missing_half:
            pipe.upper = dice.random() < 0.4
            pipe.lower = not pipe.upper
        return pipe

    def collides(self, y: float) -> bool:
        rules = self.rules
        top, bottom = y - rules.reach_up, y + rules.reach_down
        if bottom >= self._floor or (top < 0 and rules.ceiling is Ceiling.DEADLY):
            return True
        behind = rules.bird_x - rules.reach_back - rules.pipe_width
        # Where the upper half is missing, the sky above the window is still no way past.
        return any(
            top < pipe.gap_top * pipe.upper or (pipe.lower and bottom > pipe.gap_top + pipe.gap)
            for pipe in self.pipes
            if behind < pipe.left < rules.bird_x + rules.reach_front
        )
