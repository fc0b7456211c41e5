"""The Q table: its states, its reward, and the Q-learning update."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from calibration.profile import Physics

GLIDE, FLAP = 0, 1
DISCOUNT = 0.97
MOST_CELLS = 12_000_000
# Height bins to a gap. Where the table must skip frames, cells are better spent on skipping fewer.
FINE_BINS, COARSER_BINS = 64, (44, 30)
OFFSET_BINS = 15
# The last slice along the offset axis serves while the next gap is out of sight.
UNSEEN = OFFSET_BINS
LONGEST_APPROACH_S = 2.5
# Contact is a matter of degree over this share of the gap, which stands for all that is
# mismeasured. A table solved with hard walls skims them.
SOFTNESS = 0.008
# The chance that the hitbox itself is wrong, and by how many times the softness.
DOUBT, DOUBT_REACH = 0.008, 3.5
# A slight pull toward the gap decides between flights that are equally safe.
PULL = 1e-6
# Far from the gap, one lost press leaves no time to get back.
FAR_PULL = 3e-5

Values = NDArray[np.float32]
Floats = NDArray[np.floating[Any]]
Lengths = Floats | float
State = tuple[int, int, int, int]


class Situation(NamedTuple):
    """The bird at the moment when a press sent now would act, in pixels and frames."""

    # From the bird's centre to the far edge of the pipe that it must pass.
    distance: float
    # Below the middle of that gap.
    height: float
    frames_since_flap: int
    # How far the next gap lies below that one; NaN while it is out of sight.
    next_offset: float


class Grid:
    """How situations map to cells, on the axes distance, next offset, flap phase and height."""

    def __init__(self, physics: Physics, height_bins: int | None = None, stride: int = 1) -> None:
        if height_bins is None:
            choices = FINE_BINS, *COARSER_BINS
            height_bins = min(choices, key=lambda bins: Grid(physics, bins, stride).blur)
        self.physics, self.height_bins = physics, height_bins
        self.height_bin = physics.gap_px / height_bins
        # A few pipes understate how far gaps can jump.
        widest_jump = min(max(physics.gap_spread_px, 1.5 * physics.gap_px), 4 * physics.gap_px)
        self._offset_bin = 2 * widest_jump / OFFSET_BINS
        self.offsets = (np.arange(OFFSET_BINS) - OFFSET_BINS // 2) * self._offset_bin
        self._level = round((widest_jump + 0.7 * physics.gap_px) / self.height_bin)
        self.heights = (np.arange(2 * self._level + 1) - self._level) * self.height_bin
        self.softness = SOFTNESS * physics.gap_px
        # A pipe is behind once its far edge is at this distance.
        self.passed_distance = -physics.hitbox.back_px - 3 * self.softness
        # Frames per decision: as few more than were asked for as the size limit allows.
        self.stride: int = stride
        while math.prod(self.shape) > MOST_CELLS:
            self.stride += 1
        self._step_px = self.stride * physics.scroll_per_frame
        self._distances, _, self._phases, self._heights, _ = self.shape
        # Beyond this distance, the table does not tell near from far.
        self.reach = self.passed_distance + (self._distances + 1) * self._step_px

    @property
    def blur(self) -> float:
        """Roughly how far off a flap can be, from the bins and from the frames skipped."""
        drop = self.physics.drop
        frames = range(int(np.argmin(self.physics.flight_px)) + 1, self.physics.flight_frames + 1)
        level = next((frame for frame in frames if drop(frame) > 0), frames.stop)
        return math.hypot(3 * self.height_bin, self.stride * (drop(level + 1) - drop(level)))

    @property
    def shape(self) -> tuple[int, int, int, int, int]:
        physics = self.physics
        approach = min(physics.spacing_px, physics.scroll_px_s * LONGEST_APPROACH_S)
        distances = max(2, round(approach / physics.scroll_per_frame / self.stride)) + 1
        phases = math.ceil(physics.flight_frames / self.stride) + 1
        return distances, OFFSET_BINS + 1, phases, len(self.heights), 2

    def state(self, situation: Situation) -> State:
        distance, height, frames_since_flap, next_offset = situation
        steps = round((distance - self.passed_distance) / self._step_px)
        offset = UNSEEN
        if not math.isnan(next_offset):
            offset = round(next_offset / self._offset_bin) + OFFSET_BINS // 2
            offset = min(max(offset, 0), OFFSET_BINS - 1)
        return (
            min(max(steps, 1), self._distances - 1),
            offset,
            min(max(frames_since_flap, 0) // self.stride, self._phases - 1),
            min(max(round(height / self.height_bin) + self._level, 0), self._heights - 1),
        )

    @cached_property
    def arrivals(self) -> list[tuple[Values, Values]]:
        """`_arrival` at every distance, shared by the solver and Q-learning."""
        return [self._arrival(steps) for steps in range(self._distances)]

    def _arrival(self, steps: int) -> tuple[Values, Values]:
        """Reward and discount, by height, for arriving this many steps before the pipe's end."""
        far_edge = self.passed_distance + steps * self._step_px
        near_edge, half = far_edge - self.physics.pipe_width_px, self.physics.gap_px / 2
        rooms = half + self.heights, half - self.heights
        return self.returns(*self.meeting(near_edge, far_edge, self._step_px, *rooms), self.heights)

    def meeting(
        self, near_edge: Lengths, far_edge: Lengths, step_px: float, above: Lengths, below: Lengths
    ) -> tuple[Floats, Floats]:
        """The chance of touching a pipe whose edges and lips are this far off, and its cost.

        Contact costs 1, and more the deeper it is, so that a doomed bird still makes for the gap.
        """
        box = self.physics.hitbox
        # Distance is rounded to whole steps.
        beside = np.maximum(near_edge - box.front_px, -box.back_px - far_edge) - step_px / 2
        within = np.minimum(above - box.up_px, below - box.down_px)
        contact = np.minimum(self.contact(beside), self.contact(within))
        return contact, contact * (1 + np.maximum(-within, 0) / self.physics.gap_px)

    def contact(self, clearance_px: Floats) -> Floats:
        clearance = clearance_px / self.softness
        contact = (1 - DOUBT) * _step_down(clearance) + DOUBT * _step_down(clearance / DOUBT_REACH)
        # Numbers too small for float32 to hold in full are slow to compute with.
        return np.where(contact < 1e-20, 0, contact)

    def returns(
        self, contact: Floats, cost: Floats, off_aim: Floats, discount: float = DISCOUNT
    ) -> tuple[Values, Values]:
        astray = (off_aim / self.physics.gap_px) ** 2
        reward = -cost - PULL * astray - FAR_PULL * np.minimum(astray, 2) ** 2
        return reward.astype(np.float32), (discount * (1 - contact)).astype(np.float32)


def _step_down(x: Floats) -> Floats:
    """The logistic curve from 1 to 0, in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, x))


class Table(NamedTuple):
    grid: Grid
    q: Values

    @classmethod
    def within(cls, values: Values, grid: Grid) -> Table:
        return cls(grid, values[: math.prod(grid.shape)].reshape(grid.shape))


def q_update(
    q: NDArray[Any], state: tuple[int, ...], action: int, target: float, rate: float
) -> None:
    q[*state, action] += rate * (target - q[*state, action])


def q_target(q: NDArray[Any], reward: float, discount: float, next_state: tuple[int, ...]) -> float:
    return reward + discount * float(q[next_state].max())
