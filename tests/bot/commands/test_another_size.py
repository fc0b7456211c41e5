"""A game at another zoom, size or place keeps its profile, on the virtual clock."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.starts import is_found_within, start_a_life
from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.agents.q.table import Table
from bot.agents.q.table_file import read_table, write_table
from bot.commands.session import Session
from bot.play.restarts import Moved
from bot.storage.game_model import corrected, write_game_model
from bundled_game.rules import Rules
from calibration.estimation.estimator import Estimator
from calibration.measuring.procedure import Calibration
from calibration.model.rescaling import Rescaling
from calibration.overrides import Overrides
from calibration.store import ProfileFolder
from tests.marks import thorough
from tests.profiles import edited

PICTURE = np.zeros((4, 4), np.uint8)


@pytest.fixture
def learned(profile):
    """With a corrected delay, a table and a network."""
    (folder := ProfileFolder.for_window(profile.window)).save(Calibration(profile, PICTURE))
    write_game_model(folder, Estimator(profile, edited(profile, late_share=0.125, spacing_px=140)))
    write_table(Table(updates=7), folder.path / "q-table.npz")
    (folder.path / "dqn.npz").write_bytes(b"weights")
    return folder


def measured(bench, monkeypatch):
    monkeypatch.setattr(Session, "_calibrate", lambda *_: Calibration(calibrate_on(bench), PICTURE))
    window = bench.identity
    game, others = (
        SimpleNamespace(identity=window, how_to_stop=""),
        ProfileFolder.titled_like(window),
    )
    session = Session(
        game, bench.rig(), ProfileFolder.for_window(window), Overrides(), None, others
    )
    with session.stack:
        return session.measure(), session.folder


@pytest.mark.parametrize(("scale", "margin_px"), [(0.8, 40), thorough(1.5, 0)])
def test_all_that_was_learned_is_kept_and_flies(learned, monkeypatch, scale, margin_px):
    bench = Workbench(Setup(scale=scale, margin_px=margin_px))
    profile, folder = measured(bench, monkeypatch)
    assert ProfileFolder.all() == [folder] == [learned]
    physics = corrected(folder, folder.load()).physics
    assert (physics.late_share, physics.spacing_px) == (0.125, pytest.approx(140 * scale, rel=0.02))
    assert read_table(folder.path / "q-table.npz").updates == 7
    assert (folder.path / "dqn.npz").read_bytes() == b"weights"
    assert play_on(bench, corrected(folder, profile), 8).deaths == 0


def test_a_wider_view_keeps_all_but_the_network(learned, monkeypatch):
    measured(Workbench(Setup(Rules(width=420))), monkeypatch)
    assert [path.parent.parent.name for path in learned.path.rglob("dqn.npz")] == ["earlier"]
    assert corrected(learned, learned.load()).physics.late_share == 0.125


def test_another_game_of_that_title_gets_its_own_profile(learned, monkeypatch):
    before = learned.load()
    _, folder = measured(Workbench(Setup(Rules(scroll=3), scale=0.8)), monkeypatch)
    assert (folder != learned, learned.load()) == (True, before)


def test_a_flight_in_another_place_ends_play_by_the_old_profile(profile):
    bench = Workbench(Setup(scale=0.8, margin_px=60, launched=False))
    bench.rig().guard.measured(profile.layout.field_px)
    is_found_within(bench, 1)
    start_a_life(bench)
    assert isinstance(play_on(bench, profile, 15).outcome.failure, Moved)


@given(st.floats(0.5, 3), st.floats(0, 200))
def test_a_rescaling_is_found_from_its_result(profile, scale, shift):
    moved = Rescaling(scale, shift).physics(profile.physics)
    found = Rescaling.between(profile.physics, 10, moved, 10 * scale + shift)
    assert found.scale == pytest.approx(scale, rel=0.02)
    assert found.shift == pytest.approx(shift, abs=0.2)
    assert (moved.delay_s, moved.free_frames) == (
        profile.physics.delay_s,
        profile.physics.free_frames,
    )
