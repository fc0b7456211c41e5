"""Q-learning on real flights."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.hindsight import Stretch
from bot.q.table import Situation, Table, q_target, q_update
from bot.settings import SolvedSettings

DEATH_REWARD = -1.0
DEFAULTS = SolvedSettings()


class Step(NamedTuple):
    """A decision, under the tick of its situation."""

    tick: int
    situation: Situation
    flap: bool


def learn_stretch(table: Table, stretch: Stretch, rates: SolvedSettings) -> tuple[int, list[Step]]:
    """The number of updates, and the steps that were to blame for a death, if any were."""
    lead, death = table.grid.physics.delay_frames - 1, stretch.death
    steps = [
        Step(scene.tick + lead, decision.situation, pressed_s is not None)
        for scene, decision, pressed_s in stretch.moments
        if decision.situation and (not death or scene.tick + lead < death.latest_tick)
    ]
    if not death:
        return learn_from(table, steps, False, rates), []
    # A death on a route is not the doing of the table's last decision.
    if steps and death.earliest_tick - steps[-1].tick <= 2 * table.grid.stride:
        return learn_from(table, steps, True, rates), steps
    return 0, []


def learn_from(
    table: Table, steps: Sequence[Step], died: bool, rates: SolvedSettings = DEFAULTS
) -> int:
    """Update from a stretch of one life, and return the number of updates.

    Going backwards carries a death to the decisions that led to it in one pass.
    """
    grid, q = table
    updates, rate = 0, rates.death_rate if died else rates.survival_rate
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
