"""Fills the table by value iteration on the measured physics."""

import numpy as np
from numpy.typing import NDArray

from bot.q.dynamics import HELD_COST, Dynamics, Outlook, held_phases
from bot.q.table import FLAP, GLIDE, UNSEEN, Grid, Table, Values
from calibration.profile import Physics

# Distance only shrinks, so one backward sweep covers a pipe. Each further one looks a pipe on.
SWEEPS = 3


def solve(physics: Physics, hold_s: float, stride: int = 1) -> Table:
    grid = Grid(physics, stride=stride)
    q = np.zeros(grid.shape, np.float32)
    dynamics = Dynamics(grid, len(grid.heights), grid.stride, hold_s)
    likelihood = _offset_likelihood(grid)
    for _ in range(SWEEPS):
        # Passing a pipe makes the next gap the present one, and the one after it is unseen.
        onward = q[-1, UNSEEN]
        outlook = Outlook.of(
            _relative_to_next_gap(grid, onward.max(axis=-1)),
            _relative_to_next_gap(grid, onward[..., FLAP]),
        )
        for steps in range(1, len(q)):
            outlook = dynamics.back(outlook, *grid.arrivals[steps - 1])
            for action, values in ((GLIDE, outlook.glide), (FLAP, outlook.flap)):
                q[steps, :UNSEEN, ..., action] = values
                q[steps, UNSEEN, ..., action] = np.einsum("o,okh->kh", likelihood, values)
    return Table(grid, q)


def is_solved_for(table: Table, hold_s: float) -> bool:
    """Whether the table rules out the presses that this hold does, and no others.

    That is all that the hold does to it, so a stored table of any format can be asked.
    """
    grid, farthest = table.grid, table.q[-1, UNSEEN]
    costs = np.median(farthest[..., GLIDE] - farthest[..., FLAP], axis=1)
    ruled_out = np.isclose(costs, HELD_COST, atol=1e-3).sum()
    return bool(ruled_out == held_phases(grid.physics, hold_s, grid.stride))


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
