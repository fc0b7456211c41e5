"""Solves a course: the value of gliding and of flapping at each time, flap phase and height."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bot.interface import Values
from bot.planning.dynamics import Dynamics
from bot.planning.obstacles import Course, Obstacle, passed_at
from bot.planning.rewards import Rewards
from calibration.profile import Profile

HEIGHT_BINS_A_GAP, MOST_HEIGHTS = 64, 2000
# A route has an end, so an obstacle far off counts nearly in full.
DISCOUNT = 0.995
# A route ends after this long, and skips frames to stay within that many cells.
LONGEST_S, MOST_CELLS = 3.5, 3_500_000
# In an empty sky, an obstacle comes into view about this soon. It takes some frames to be noticed.
EMPTY_SKY_S, NOTICE_FRAMES = 0.4, 5
# An unseen gap is taken to be at one of so many heights, in a band of at least that many gaps.
UNSEEN_HEIGHTS, LEAST_BAND = 7, 1.0


class Route(NamedTuple):
    course: Course
    # By step, action, flap phase and height.
    values: Values
    # Whether it ends before the last obstacle does.
    is_cut_short: bool


def _height_bin(profile: Profile, stride: int) -> float:
    """A step of the steady fall is whole bins, since any rounding of it would add up."""
    physics = profile.physics
    usual = max(physics.gap_px / HEIGHT_BINS_A_GAP, profile.layout.field_px.height / MOST_HEIGHTS)
    fall = stride * (physics.flight_px[-1] - physics.flight_px[-2])
    return fall / math.ceil(fall / usual - 0.2) if fall > usual / 4 else usual


class Solver:
    """For one model of a game. `prepared` saves solving what lies beyond the view again."""

    def __init__(
        self,
        profile: Profile,
        stride: int = 1,
        discount: float = DISCOUNT,
        prepared: Values | None = None,
    ) -> None:
        self.profile, physics, layout = profile, profile.physics, profile.layout
        top, bottom = layout.field_px.top, layout.floor_px + physics.hitbox.down_px
        self._view_px = layout.field_px.right - layout.bird_x_px + physics.pipe_width_px
        ticks = (self._view_px - passed_at(profile)) / physics.scroll_per_frame
        self._most_ticks = min(1.5 * ticks, LONGEST_S / physics.frame_s)
        volume = min(ticks, self._most_ticks) * physics.flight_frames * (bottom - top)
        while volume / stride**2 / _height_bin(profile, stride) > MOST_CELLS:
            stride += 1
        # Frames to a step.
        self.stride, self.height_bin = stride, _height_bin(profile, stride)
        self.ys = np.arange(top, bottom, self.height_bin, dtype=np.float32)
        self.shape = math.ceil(physics.flight_frames / stride) + 1, len(self.ys)
        self._rewards = Rewards(profile, self.ys, discount)
        rises = [physics.rise(phase * stride) for phase in range(self.shape[0])]
        ceiling_cost = self._rewards.ceiling_cost(rises)
        self._dynamics = Dynamics(profile, self.height_bin, stride, ceiling_cost)
        if prepared is None:
            prepared = np.concatenate([unseen := self._solve_unseen(), self._solve_empty(unseen)])
        self.prepared = prepared.ravel()[: 5 * math.prod(self.shape)].reshape(5, *self.shape).copy()
        # The outlook before a pair of pipes that is yet to be seen, and the values with none seen.
        self._unseen, self.empty_sky = self.prepared[:3], self.prepared[3:]

    def solve(self, course: Course) -> Route:
        (route,) = deque(self.solving(course), maxlen=1)
        assert route
        return route

    def solving(self, course: Course) -> Iterator[Route | None]:
        """Yields None after each step, and at last the route."""
        steps, is_cut_short = self._steps_for(course.obstacles)
        values = np.empty((steps, 2, *self.shape), np.float32)
        for _ in self._sweep(course.obstacles, self._unseen * (not is_cut_short), values):
            yield None
        yield Route(course, values, is_cut_short)

    def _steps_for(self, obstacles: Sequence[Obstacle]) -> tuple[int, bool]:
        passed = passed_at(self.profile)
        ticks = max(
            (obstacle.right - passed) / max(-obstacle.velocity[0], 1e-6) for obstacle in obstacles
        )
        steps = math.ceil(min(ticks, self._most_ticks) / self.stride)
        return max(steps, 1), ticks > self._most_ticks

    def _sweep(
        self, obstacles: Sequence[Obstacle], end: Values, values: Values
    ) -> Iterator[Values]:
        """Fills in `values` from the last step to the first, and yields each one's outlook."""
        rewards, discounts = self._rewards.along(obstacles, len(values), self.stride)
        outlook = end
        for step in reversed(range(len(values))):
            yield (
                outlook := self._dynamics.back(
                    outlook, rewards[step], discounts[step], values[step]
                )
            )

    def _solve_unseen(self) -> Values:
        """It is as near as the next can be when the last one seen has just been passed."""
        physics, layout = self.profile.physics, self.profile.layout
        scroll, half = physics.scroll_per_frame, physics.gap_px / 2
        in_view = self._view_px - (physics.delay_frames + NOTICE_FRAMES) * scroll
        right = max(min(in_view, physics.spacing_px + passed_at(self.profile)), 0)
        band = max(physics.gap_spread_px, LEAST_BAND * physics.gap_px)
        middles = physics.gap_middle_px + band * np.linspace(-0.5, 0.5, UNSEEN_HEIGHTS)
        nothing, outlooks = np.zeros((3, *self.shape), np.float32), []
        for y in middles.clip(layout.field_px.top + half, layout.floor_px - half).tolist():
            pair = [
                Obstacle.pair(0, right - physics.pipe_width_px, right, y - half, y + half, scroll)
            ]
            values = np.empty((self._steps_for(pair)[0], 2, *self.shape), np.float32)
            outlooks.append(deque(self._sweep(pair, nothing, values), maxlen=1)[0])
        return np.asarray(np.mean(outlooks, axis=0))

    def _solve_empty(self, unseen: Values) -> Values:
        """Were the next pair expected only at some end, the bird would never get ready for it."""
        physics, values = self.profile.physics, np.empty((2, *self.shape), np.float32)
        (reward,), (discount,) = self._rewards.along([], 1, self.stride)
        chance, outlook = min(self.stride * physics.frame_s / EMPTY_SKY_S, 1), unseen
        for _ in range(math.ceil(3 / chance)):
            outlook = outlook + np.float32(chance) * (unseen - outlook)
            outlook = self._dynamics.back(outlook, reward, discount, values)
        return values
