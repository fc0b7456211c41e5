"""Q-learning: the empty table's update, and the table that the default agent adds to its plan."""

from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agents.q.agent import QAgent
from bot.agents.q.learner import QLearner
from bot.agents.q.table import SHAPE, Step, Table, cell_of
from bot.agents.settings import PlannedSettings
from bot.agents.tabular import q_target, q_update
from bot.interface import FLAP, GLIDE, MOST_VALUES
from bot.planning.solver import Solver
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from tests.profiles import edited

RATES = PlannedSettings()


def test_one_update_against_paper():
    q = np.array([[0.5, -0.2], [-1.0, 2.0]])
    # 0.1 + 0.9 * max(-1, 2) = 1.9, and -0.2 + 0.25 * (1.9 + 0.2) = 0.325.
    target = q_target(q, reward=0.1, discount=0.9, next_state=(1,))
    q_update(q, (0,), FLAP, target, rate=0.25)
    assert q == pytest.approx(np.array([[0.5, 0.325], [-1.0, 2.0]]))


def test_an_unforeseen_death_is_carried_back_against_paper():
    table, steps = Table(), [Step(at, (at, 0, 0), (0, -0.002), False) for at in range(2)]
    table.learn(steps, 1, RATES)
    # The last step moves half way to -0.01. A flap is then its better action, at a cost of 0.002,
    # so the one before moves half way to 0.97 * (0.05 * -0.002 + 0.95 * -0.01).
    assert table.q[:2, 0, 0, GLIDE] == pytest.approx([-0.004656, -0.005])
    assert (np.count_nonzero(table.q), table.updates) == (2, 2)


def test_survival_wears_a_penalty_away_against_paper():
    table = Table()
    table.q[0, 0, 0] = -0.4
    table.learn([Step(at, (at, 0, 0), (0, 0), True) for at in range(2)], None, RATES)
    assert table.q[0, 0, 0] == pytest.approx([-0.4, -0.38])


far = st.floats(-1e5, 1e5)


@given(far | st.just(np.inf), far, st.integers(0, 10**6))
def test_every_state_has_a_cell(distance, height, phase):
    cell = cell_of(distance, height, phase)
    assert all(0 <= index < size for index, size in zip(cell, SHAPE, strict=False))


class HiddenBand(Simulator):
    """The lowest part of each gap kills, and nothing of it is drawn."""

    def _clears(self, pipe):
        within = -50 < pipe.left - self._layout.bird_x_px < 0
        return super()._clears(pipe) and not (within and self._y > pipe.bottom - 47)


def flown(game, profile, frames, learn):
    """The table, and the deaths in the second half."""
    table, solver, deaths = Table(), Solver(profile), 0
    learner, left = QLearner(table, Path(), profile, RATES, 0), frames
    while left:
        moments = list(islice(fly(game, QAgent(solver, table.q)), left))
        learner.learn(moments if learn else [], profile)
        left -= len(moments)
        deaths += left < frames / 2 and bool(game.scene.ending)
        game.reset()
    return table, deaths


@pytest.mark.slow
def test_the_table_learns_what_the_model_has_no_term_for(profile):
    wide = edited(profile, gap_px=130)
    (_, without), (_, learned) = (flown(HiddenBand(wide, 3), wide, 8000, on) for on in (0, 1))
    assert (without >= 12, learned <= without / 4) == (True, True)


def test_it_stays_empty_while_nothing_unforeseen_happens(profile):
    table, _ = flown(Simulator(profile, 0), profile, 1000, learn=True)
    assert (table.updates > 800, table.q.any()) == (True, False)


def test_a_new_solve_wipes_nothing(profile):
    table, spare = Table(), np.zeros(MOST_VALUES, np.float32)
    table.q[...] = -0.25
    learner, agent = QLearner(table, Path(), profile, RATES, 0), QAgent(Solver(profile))
    learner.learn([], slower := edited(profile, delay_s=0.1))
    agent.adopt(spare, learner.publish(spare))
    plain, game = QAgent(Solver(slower)), Simulator(slower, 0)
    assert agent.decide(game.scene).values == pytest.approx(
        np.subtract(plain.decide(game.scene).values, 0.25)
    )
