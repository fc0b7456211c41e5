"""The table of what play has shown beyond the plan, and the Q-learning that fills it.

An action's value is the planner's plus the table's. The plan already accounts for every contact
that the model foresees, so the table's only reward is for a death that it did not. With no such
death the table stays at zero. Its lengths are in gaps, so it outlasts any correction of the model.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bot.agents.settings import PlannedSettings
from bot.interface import Values

# Each axis has its lowest value, its cells to a unit, and their number. The axes are the distance
# to the next obstacle's far edge and the height below its opening, in gaps, and the time since the
# flap, in climbs.
AXES = (-0.5, 4, 16), (-1.5, 10, 30), (0, 2, 6)
SHAPE = *(cells for *_, cells in AXES), 2
# The risk, by the plan's reckoning, that is worth taking to avoid an unforeseen death. Most such
# deaths are flukes, and must not drive the bird into the pipes.
DEATH_REWARD = -0.01
DISCOUNT = 0.97
# Peng's Q(lambda): this share of a target is what really followed, which carries a death back to
# the flap that caused it.
LAMBDA = 0.95

Cell = tuple[int, ...]


class Step(NamedTuple):
    """A decision, under the tick at which it acts."""

    tick: int
    cell: Cell
    # The planner's values for gliding and for flapping.
    planned: tuple[float, float]
    flap: bool


def cell_of(distance: float, height: float, phase: float) -> Cell:
    """In the units of the axes."""
    return _index(distance, *AXES[0]), _index(height, *AXES[1]), _index(phase, *AXES[2])


def _index(value: float, lowest: float, density: int, cells: int) -> int:
    return int(min(max((value - lowest) * density, 0), cells - 1))


@dataclass
class Table:
    q: Values = field(default_factory=lambda: np.zeros(SHAPE, np.float32))
    updates: int = 0
    deaths: int = 0

    def learn(self, steps: Sequence[Step], surprise: float | None, rates: PlannedSettings) -> None:
        """From an unbroken flight. If it ended in a death, `surprise` says how unforeseen."""
        rate = rates.survival_rate if surprise is None else rates.death_rate
        target = None if surprise is None else DEATH_REWARD * surprise
        for _, cell, planned, flap in reversed(steps):
            own = self.q[cell]
            if target is not None:
                own[int(flap)] += rate * (target - own[int(flap)])
                self.updates += 1
            # What the table takes from this state's value, the cost of any detour included.
            loss = max(planned[0] + own.item(0), planned[1] + own.item(1)) - max(planned)
            target = DISCOUNT * (loss if target is None else (1 - LAMBDA) * loss + LAMBDA * target)
