"""Q-learning on real flights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.table import Situation, Table, q_target, q_update

# Survival refines a table that is nearly right; a death is rare, and must leave a mark.
SURVIVAL_RATE, DEATH_RATE = 0.05, 0.5
DEATH_REWARD = -1.0


class Step(NamedTuple):
    """A decision, under the tick of its situation."""

    tick: int
    situation: Situation
    flap: bool


def learn_from(table: Table, steps: Sequence[Step], died: bool) -> int:
    """Update from a stretch of one life, and return the number of updates.

    Going backwards carries a death to the decisions that led to it in one pass.
    """
    grid, q = table
    updates, rate = 0, DEATH_RATE if died else SURVIVAL_RATE
    if died and steps:
        q_update(q, grid.state(steps[-1].situation), int(steps[-1].flap), DEATH_REWARD, rate)
        updates += 1
    for after, step in pairwise(reversed(steps)):
        # Across missed frames, the outcome is not this decision's alone.
        if after.tick - step.tick < 2 * grid.stride:
            arrived = grid.state(after.situation)
            rewards, discounts = grid.arrivals[arrived[0]]
            target = q_target(q, float(rewards[arrived[3]]), float(discounts[arrived[3]]), arrived)
            q_update(q, grid.state(step.situation), int(step.flap), target, rate)
            updates += 1
    return updates
