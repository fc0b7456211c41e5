"""The corrected model is the game's, and old tables give theirs up whole."""

import shutil

import numpy as np
import pytest

from bot.agents.factory import AgentFactory
from bot.agents.q.table_file import read_table
from bot.agents.recipes import AgentChoice
from bot.interface import FLAP
from bot.storage.game_model import corrected, stored_estimator
from bot.training.live import LiveTraining
from calibration.store import ProfileFolder, read_profile
from tests.paths import SAMPLES
from tests.profiles import edited

PROFILE = read_profile(SAMPLES / "profile-2.toml")
OLD = {"q-table.npz": "q-table-2-corrected.npz"}
NEW = {"q-table.npz": "q-table-3.npz", "game-model.npz": "game-model-1.npz"}


def folder_with(samples):
    (folder := ProfileFolder.named("game")).path.mkdir(parents=True)
    for name, sample in samples.items():
        shutil.copy(SAMPLES / sample, folder.path / name)
    return folder


def assert_whole(folder):
    estimator, table = stored_estimator(folder, PROFILE), read_table(folder.path / "q-table.npz")
    assert estimator.profile.physics == edited(PROFILE, late_share=0.25, gap_px=104).physics
    assert estimator.hitbox_evidence[:2, 0, 0, 0].tolist() == [-3, 0]
    assert (table.updates, table.deaths, np.count_nonzero(table.q)) == (900, 4, 3)
    assert table.q[3, 13, 0, FLAP] < 0


@pytest.mark.parametrize("samples", [OLD, NEW])
@pytest.mark.parametrize("agent", ["q", "q-classic"])
@pytest.mark.parametrize("live", [True, False])
def test_all_that_was_learned_is_there_before_and_after_training(samples, agent, live):
    assert_whole(folder := folder_with(samples))
    factory = AgentFactory(AgentChoice(agent), folder, PROFILE)
    (LiveTraining.of(factory) if live else factory.learner()).save()
    assert_whole(folder)
    kept = [path.read_bytes() for path in folder.path.rglob("q-table.npz")]
    assert samples is NEW or (SAMPLES / OLD["q-table.npz"]).read_bytes() in kept


@pytest.mark.parametrize("version", [1, 2])
def test_the_first_tables_open(version):
    assert read_table(SAMPLES / f"q-table-{version}.npz").updates == 7


@pytest.mark.parametrize("samples", [OLD, NEW])
def test_an_edit_wins_and_training_on_it_keeps_the_corrections_that_it_replaces(samples):
    folder, own = folder_with(samples), edited(PROFILE, gap_px=120)
    assert corrected(folder, own) == own
    LiveTraining.of(AgentFactory(AgentChoice(), folder, own)).save()
    (shelved,) = folder.path.glob("earlier/*/game-model.npz")
    assert corrected(ProfileFolder(shelved.parent), PROFILE).physics.gap_px == 104
    assert read_table(folder.path / "q-table.npz").q.any()


def test_an_edited_hold_keeps_the_corrections():
    controls = PROFILE.controls.model_copy(update={"hold_s": 0.2})
    profile = corrected(folder_with(NEW), PROFILE.model_copy(update={"controls": controls}))
    assert (profile.controls.hold_s, profile.physics.gap_px) == (0.2, 104)
    assert profile.uncertainty["late_share"] == 0.02
