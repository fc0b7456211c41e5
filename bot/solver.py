"""Fills the table by value iteration on the measured physics."""

import math

import numpy as np
from numpy.typing import NDArray

from bot.table import FLAP, GLIDE, OFFSET_BINS, UNSEEN, Grid, Table, Values
from calibration.profile import Physics

# Distance only shrinks, so one backward sweep covers a pipe. Each further one looks a pipe on.
SWEEPS = 3
# Even timing that has never slipped is planned for as if it might.
LEAST_LATE_SHARE = 0.02
# So are stalls of about this length, which keeps the bird from diving at a lip.
STALL_SHARE, STALL_S = 0.03, 0.025
# Between flights that are equally safe, the one with fewer presses wins.
EFFORT = 3e-7


def solve(physics: Physics, hold_s: float) -> Table:
    grid = Grid(physics)
    distances, _, phases, heights, _ = grid.shape
    q = np.zeros(grid.shape, np.float32)

    # Rounding the curve, not each step of it, keeps the error under half a bin.
    curve = [round(physics.drop(k * grid.stride) / grid.height_bin) for k in range(phases + 1)]
    rows = np.arange(heights)
    glide_rows = np.clip(rows + np.diff(curve)[:, None], 0, heights - 1)
    glide_cells = np.minimum(np.arange(phases) + 1, phases - 1)[:, None] * heights + glide_rows
    carries = [round(physics.carry(k * grid.stride) / grid.height_bin) for k in range(phases)]
    resumed = np.array(
        [round(physics.resume(k * grid.stride) / grid.stride) for k in range(phases)]
    )
    flap_steps = np.diff(curve)[resumed] + carries
    flap_rows = np.clip(rows + flap_steps[:, None], 0, heights - 1)
    landings, landing_of = np.unique(np.minimum(resumed + 1, phases - 1), return_inverse=True)
    flap_cells = landing_of[:, None] * heights + flap_rows
    late = min(max(physics.late_share, LEAST_LATE_SHARE), 0.9) / grid.stride
    # The chance that a stall lasts one step more.
    lasting = math.exp(-grid.stride * physics.frame_s / STALL_S)
    stalls = STALL_SHARE * lasting
    # A press cannot be sent while the last one is held.
    busy_frames = max(hold_s, physics.cooldown_s) / physics.frame_s - 0.01
    held_phases = min(math.ceil(busy_frames / grid.stride), phases - 1)
    likelihood = _offset_likelihood(grid)

    for _ in range(SWEEPS):
        # Passing a pipe makes the next gap the present one, and the one after it is unseen.
        best = _relative_to_next_gap(grid, q[-1, UNSEEN].max(axis=-1))
        flap_now = _relative_to_next_gap(grid, q[-1, UNSEEN, :, :, FLAP])
        flap_stalled = flap_now
        for steps in range(1, distances):
            reward, discount = grid.arrivals[steps - 1]
            arrived = reward + discount * best
            glide = arrived.reshape(OFFSET_BINS, -1)[:, glide_cells]
            flap_late = (reward + discount * flap_now).reshape(OFFSET_BINS, -1)[:, glide_cells]
            flap_now = _misjudged(arrived[:, landings]).reshape(OFFSET_BINS, -1)[:, flap_cells]
            stalled = (reward + discount * flap_stalled).reshape(OFFSET_BINS, -1)[:, glide_cells]
            flap_stalled = (1 - lasting) * flap_now + lasting * stalled
            flap = (1 - late - stalls) * flap_now + late * flap_late + stalls * stalled - EFFORT
            flap[:, :held_phases] = glide[:, :held_phases]
            best = np.maximum(glide, flap)
            for action, values in ((GLIDE, glide), (FLAP, flap)):
                q[steps, :UNSEEN, ..., action] = values
                q[steps, UNSEEN, ..., action] = np.einsum("o,okh->kh", likelihood, values)
    return Table(grid, q)


def _misjudged(values: Values) -> Values:
    """The expected value when the true height may be a bin away from the one seen."""
    padded = np.pad(values, ((0, 0), (0, 0), (1, 1)), "edge")
    return np.asarray(0.6 * values + 0.2 * (padded[..., :-2] + padded[..., 2:]), np.float32)


def _offset_likelihood(grid: Grid) -> NDArray[np.float32]:
    """The difference of two even draws is triangular. No offset is ruled out."""
    weights = np.maximum(1 - np.abs(grid.offsets) / grid.physics.gap_spread_px, 0.02)
    return np.asarray(weights / weights.sum(), np.float32)


def _relative_to_next_gap(grid: Grid, values: Values) -> Values:
    """Values by phase and height, as seen from each offset, averaged over that offset's bin."""
    width = grid.offsets[1] - grid.offsets[0]
    offsets = grid.offsets[:, None] + np.linspace(-0.4, 0.4, 5) * width
    heights = len(grid.heights)
    rows = np.arange(heights) - np.rint(offsets / grid.height_bin).astype(int)[..., None]
    shifted: Values = values[:, np.clip(rows, 0, heights - 1)].mean(axis=2).transpose(1, 0, 2)
    return shifted
