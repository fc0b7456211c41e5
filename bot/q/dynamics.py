"""One backward step of value iteration, over flap phases and heights."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bot.q.table import Grid, Values
from calibration.profile import Physics, opening_climb

# Even timing that has never slipped is planned for as if it might.
LEAST_LATE_SHARE = 0.02
# So are stalls of about this length, which keeps the bird from diving at a lip.
STALL_SHARE, STALL_S = 0.03, 0.025
# Between flights that are equally safe, the one with fewer presses wins.
EFFORT = 3e-7
# A press before the last one's climb has shown is more easily lost.
HASTE = 1e-4
# Of a press that cannot be sent.
HELD_COST = 1


def busy_frames(physics: Physics, hold_s: float) -> int:
    """How far into a flap no press is sent: the last is still held, or another would not help."""
    return max(math.ceil(hold_s / physics.frame_s - 0.01), physics.rest_frames)


def held_phases(physics: Physics, hold_s: float, stride: int) -> int:
    """The same in decisions. The last phase lasts for ever, so it is always free."""
    return math.ceil(min(busy_frames(physics, hold_s), physics.flight_frames) / stride)


class Outlook(NamedTuple):
    """Values at one step, on the axes course, flap phase and height."""

    glide: Values
    flap: Values
    # Of a flap that is sure to act at this step, and of one that is held up by a stall.
    flap_now: Values
    flap_stalled: Values

    @classmethod
    def of(cls, glide: Values, flap: Values) -> Outlook:
        return cls(glide, flap, flap, flap)

    def mixed(self, other: Outlook, chance: float) -> Outlook:
        return Outlook(
            *(a + np.float32(chance) * (b - a) for a, b in zip(self, other, strict=True))
        )


class Dynamics:
    """Where each action leads, `stride` frames on, among this many of the grid's height bins."""

    def __init__(self, grid: Grid, heights: int, stride: int, hold_s: float) -> None:
        physics = grid.physics
        self.phases = phases = math.ceil(physics.flight_frames / stride) + 1
        # Rounding the curve, not each step of it, keeps the error under half a bin.
        curve = [round(physics.drop(k * stride) / grid.height_bin) for k in range(phases + 1)]
        rows = np.arange(heights)
        glide_rows = np.clip(rows + np.diff(curve)[:, None], 0, heights - 1)
        next_phases = np.minimum(np.arange(phases) + 1, phases - 1)
        self._glide_cells = next_phases[:, None] * heights + glide_rows
        carries = [round(physics.carry(k * stride) / grid.height_bin) for k in range(phases)]
        resumed = np.array([round(physics.resume(k * stride) / stride) for k in range(phases)])
        flap_rows = np.clip(rows + (np.diff(curve)[resumed] + carries)[:, None], 0, heights - 1)
        self._landings, landing_of = np.unique(next_phases[resumed], return_inverse=True)
        self._flap_cells = landing_of[:, None] * heights + flap_rows
        self._late = min(max(physics.late_share, LEAST_LATE_SHARE), 0.9) / stride
        # The chance that a stall lasts one step more.
        self._lasting = math.exp(-stride * physics.frame_s / STALL_S)
        hasty = np.arange(phases)[:, None] * stride < len(opening_climb(physics.flight_px))
        self._effort = np.where(hasty, HASTE, EFFORT).astype(np.float32)
        self._held_phases = held_phases(physics, hold_s, stride)

    def back(self, later: Outlook, reward: Values, discount: Values) -> Outlook:
        """The outlook a step earlier, given the reward and discount for arriving at each height."""
        late, lasting, stalls = self._late, self._lasting, STALL_SHARE * self._lasting
        arrived = reward + discount * np.maximum(later.glide, later.flap)
        glide = _gathered(arrived, self._glide_cells)
        flap_late = _gathered(reward + discount * later.flap_now, self._glide_cells)
        stalled = _gathered(reward + discount * later.flap_stalled, self._glide_cells)
        flap_now = _gathered(_misjudged(arrived[:, self._landings]), self._flap_cells)
        flap = (1 - late - stalls) * flap_now + late * flap_late + stalls * stalled - self._effort
        # Q-learning never tries these, so they must not come to look the better choice.
        flap[:, : self._held_phases] = glide[:, : self._held_phases] - HELD_COST
        return Outlook(glide, flap, flap_now, (1 - lasting) * flap_now + lasting * stalled)


def _gathered(values: Values, cells: NDArray[np.intp]) -> Values:
    return np.asarray(values.reshape(len(values), -1).take(cells, axis=1))


def _misjudged(values: Values) -> Values:
    """The expected value when the true height may be a bin away from the one seen."""
    padded = np.concatenate([values[..., :1], values, values[..., -1:]], axis=-1)
    return np.asarray(0.6 * values + 0.2 * (padded[..., :-2] + padded[..., 2:]), np.float32)
