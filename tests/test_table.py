import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.q.model import FILE_NAME, Model, model_for
from bot.q.solver import solve
from bot.q.table import FLAP, GLIDE, MOST_CELLS, Grid, Situation, Table, q_target, q_update
from bot.q.updates import Step, learn_from
from calibration.overrides import Overrides
from calibration.store import ProfileFolder


@pytest.fixture(scope="module")
def table(profile):
    return solve(profile.physics, profile.controls.hold_s)


def prefers_flap(table, situation):
    return table.q[table.grid.state(situation)].argmax() == FLAP


def test_one_update_against_paper():
    q = np.array([[0.5, -0.2], [-1.0, 2.0]])
    # 0.1 + 0.9 * max(-1, 2) = 1.9, and -0.2 + 0.25 * (1.9 + 0.2) = 0.325.
    target = q_target(q, reward=0.1, discount=0.9, next_state=(1,))
    q_update(q, (0,), FLAP, target, rate=0.25)
    assert q == pytest.approx(np.array([[0.5, 0.325], [-1.0, 2.0]]))


def flight(*ticks):
    """Steps in the open, level with the gap, where arriving costs nothing."""
    return [Step(tick, Situation(120 - 4 * tick, 0, 5 + tick, math.nan), False) for tick in ticks]


def test_a_death_is_replayed_backwards_against_paper(profile):
    grid = Grid(profile.physics)
    q = np.zeros(grid.shape, np.float32)
    q[..., FLAP] = -0.9
    steps = flight(0, 1, 2)
    assert learn_from(Table(grid, q), steps, died=True) == 3
    # Rate 0.5, discount 0.97: -0.5, then 0.5 * 0.97 * -0.5, then 0.5 * 0.97 * -0.2425.
    values = [q[*grid.state(step.situation), GLIDE] for step in steps]
    assert values == pytest.approx([-0.1176125, -0.2425, -0.5], abs=1e-5)
    assert np.count_nonzero(q[..., GLIDE]) == 3


def test_survival_against_paper_and_nothing_across_missed_frames(profile):
    grid = Grid(profile.physics)
    q = np.full(grid.shape, -0.4, np.float32)
    steps = flight(0, 1, 4)
    assert learn_from(Table(grid, q), steps, died=False) == 1
    # Rate 0.05: -0.4 + 0.05 * (0.97 * -0.4 + 0.4).
    values = [q[*grid.state(step.situation), GLIDE] for step in steps]
    assert values == pytest.approx([-0.3994, -0.4, -0.4], abs=1e-6)


def test_the_solved_table_flaps_off_the_lower_lip_and_not_into_the_upper(table):
    assert prefers_flap(table, Situation(40, 25, 17, math.nan))
    assert not prefers_flap(table, Situation(40, -10, 10, math.nan))
    assert table.q.max() <= 0
    assert table.q[table.grid.state(Situation(40, 80, 17, math.nan))].max() < -0.9


def test_the_next_gap_changes_the_way_out(table):
    def flaps(offset):
        ways_out = (Situation(-8, h, k, offset) for h in range(-20, 20) for k in range(4, 18))
        return sum(prefers_flap(table, way) for way in ways_out)

    assert flaps(-130) > 2 * flaps(130)


far = st.floats(-1e5, 1e5)


@given(far, far, st.integers(0, 10**6), far | st.just(math.nan))
def test_every_situation_has_a_cell(table, distance, height, frames, offset):
    state = table.grid.state(Situation(distance, height, frames, offset))
    assert all(0 <= index < size for index, size in zip(state, table.q.shape, strict=False))


@given(st.floats(0.002, 0.2), st.floats(5, 10_000), st.floats(1, 10_000), st.integers(3, 1000))
def test_no_game_outgrows_the_table(profile, frame_s, scroll, spread, frames):
    changes = {"frame_s": frame_s, "scroll_px_s": scroll, "gap_spread_px": spread}
    physics = profile.physics.model_copy(update=changes | {"flight_px": (-1.0,) * frames})
    assert math.prod(Grid(physics).shape) <= MOST_CELLS


@pytest.mark.parametrize(("before_s", "after_s"), [(0.04, 0.2), (0.2, 0.04)])
def test_an_edited_hold_gets_a_new_table_and_keeps_the_corrections(profile, before_s, after_s):
    folder = ProfileFolder.named("game")
    before, after = (
        Overrides.parse(None, None, [f"controls.hold_s={hold_s}"]).apply(profile)
        for hold_s in (before_s, after_s)
    )
    model, path = Model.solved(before), folder.path / FILE_NAME
    model.memory.physics = physics = profile.physics.model_copy(update={"late_share": 0.2})
    model.table.q[1, 0, 0, 0] = -7
    model.save(path)
    expected = solve(physics, after_s).q
    assert np.array_equal(model_for(folder, after, train=False).table.q, expected)
    assert np.array_equal(model_for(folder, before, train=True).table.q, model.table.q)
    model_for(folder, after, train=True)
    assert np.array_equal(Model.load(path).table.q, expected)
