"""A sample of each stored format opens whole. Damaged copies are named, and left as they are."""

import io
import pickle
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchmarks.workbench import Setup, Workbench
from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.dqn.networks import build, set_weights
from bot.agents.dqn.update import choose
from bot.agents.q.table_file import read_table
from bot.agents.tabular import LearnedTable
from bot.storage.game_model import corrected
from bot.storage.runs import Run, runs_of
from bot.storage.screens import read_screens
from calibration.control.inputs import Spot
from calibration.store import ProfileFolder, read_profile
from tests.paths import CAPTURES, SAMPLES
from vision.capture.recording import Recording
from vision.errors import UserError
from vision.files import read_versioned

PROFILE = read_profile(SAMPLES / "profile-2.toml")


def read_game_model(path):
    try:
        shutil.copy(path, path.with_name("game-model.npz"))
        return corrected(ProfileFolder(path.parent), PROFILE)
    finally:
        path.with_name("game-model.npz").unlink()


READERS = {
    "profile-2.toml": read_profile,
    "q-table-2.npz": read_table,
    "q-table-3.npz": read_table,
    "game-model-1.npz": read_game_model,
    "q-classic-1.npz": LearnedTable.load,
    "dqn-1.npz": lambda path: Checkpoint.load(path, PROFILE),
    "screens-1.npz": read_screens,
    "run-1.json": lambda path: read_versioned(Run, path.read_bytes(), path, "Move it"),
    "recording-2/events.jsonl": lambda path: list(Recording(path.parent).frames()),
    "recording-2/frames.mkv": lambda path: list(Recording(path.parent).frames()),
}


def test_profiles():
    first = read_profile(CAPTURES / "day" / "profile.toml")
    assert (first.format, first.physics.gap_px, first.physics.boost_px) == (1, 100, 0)
    assert (PROFILE.format, PROFILE.physics.cooldown_s) == (2, 0.1)
    assert PROFILE.controls.restart == ("enter", Spot(x_px=140, y_px=300), "space")


def test_a_learned_table():
    table = LearnedTable.load(SAMPLES / "q-classic-1.npz")
    assert (table.memory.updates, table.memory.settings.priors, table.q[3, 4, 5, 1]) == (
        7,
        True,
        -9,
    )


def test_a_network_still_computes_what_it_did():
    checkpoint, network = Checkpoint.load(SAMPLES / "dqn-1.npz", PROFILE), build("rows")
    set_weights(network.state_dict().values(), checkpoint.arrays["best"])
    stacks, presses = np.zeros((12, 84, 84, 4), np.uint8), np.eye(12, 24, dtype=np.uint8)
    for number, stack in enumerate(stacks):
        stack[7 * number : 7 * number + 5, 5:15], stack[:40, 6 * number :][:, :12] = 240, 240
    flaps = "".join(str(int(flap)) for flap in choose(network, "risk", stacks, presses)[0])
    assert (checkpoint.memory.updates, flaps) == (7, "000000000011")


def test_screens_are_still_evidence_of_their_game():
    rig = Workbench(Setup(launched=False)).rig()
    assert rig.next_frame().image is None
    rig.guard.recall(read_screens(SAMPLES / "screens-1.npz"))
    assert rig.next_frame().image is not None


def test_recordings():
    assert sum(frame.image is not None for frame in Recording(CAPTURES / "day").frames()) > 100
    recording = Recording(SAMPLES / "recording-2")
    frames = [(f.image is None or f.image[0, 0, 0], f.hidden, f.closed) for f in recording.frames()]
    assert frames == [
        (10, False, None),
        (True, True, None),
        (True, False, "quit"),
        (20, False, None),
    ]
    assert recording.events[0].press == "space"


def test_a_run_and_the_last_used_profile(home):
    folder = ProfileFolder.named("game")
    (folder.path / "runs").mkdir(parents=True)
    shutil.copy(SAMPLES / "run-1.json", folder.path / "runs" / "2027_dqn.json")
    shutil.copy(SAMPLES / "profile-2.toml", folder.path / "profile.toml")
    shutil.copy(SAMPLES / "last-used-1.json", home / "last-used.json")
    (run,) = runs_of(ProfileFolder.last_used(), "dqn")
    assert (run.seed, run.scores, run.curve[0].grade.pipes) == (3, [4, 5], 9)


@pytest.mark.parametrize("name", READERS)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10_000), st.sampled_from([0, 1, 3, 50, 10**6]), st.binary(max_size=3))
def test_damage_is_either_harmless_or_named(tmp_path, name, share, length, patch):
    path = shutil.copytree(SAMPLES, tmp_path, dirs_exist_ok=True) / name
    content = path.read_bytes()
    at = share * len(content) // 10_000
    path.write_bytes(damaged := content[:at] + patch + content[at + length :])
    try:
        READERS[name](path)
    except UserError as error:
        assert str(path.parent) in str(error)
        assert str(error).isprintable()
    assert path.read_bytes() == damaged


def repacked(path, **members):
    with zipfile.ZipFile(SAMPLES / "q-classic-1.npz") as old, zipfile.ZipFile(path, "w", 8) as new:
        for name in old.namelist():
            new.writestr(name, members.get(name.removesuffix(".npy")) or old.read(name))
    return path


def npy(array):
    np.save(file := io.BytesIO(), array, allow_pickle=True)
    return file.getvalue()


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_strangers_model_runs_no_code(tmp_path):
    trap = Trap(tmp_path / "sprung")
    (tmp_path / "plain.npz").write_bytes(pickle.dumps(trap))
    for path in (tmp_path / "plain.npz", repacked(tmp_path / "a.npz", q=npy(np.array([trap])))):
        with pytest.raises(UserError, match="is not a model"):
            LearnedTable.load(path)
    assert not trap.path.exists()
    pickle.loads(pickle.dumps(trap))
    assert trap.path.exists()


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("q", lambda: bytes(101_000_000), "over the limit"),
        (
            "q",
            lambda: npy(np.zeros(1)).replace(b"(1,), }           ", b"(999999999999,), }"),
            "dam",
        ),
        ("q", lambda: npy(np.float32([np.nan])), "not numbers"),
        ("q", lambda: npy(np.zeros(5)), "does not fit"),
        ("memory", lambda: npy(np.frombuffer(b'{"format": 9}', np.uint8)), "Upgrade flappybot"),
    ],
)
def test_a_foreign_model_is_refused(tmp_path, member, content, message):
    with pytest.raises(UserError, match=message):
        LearnedTable.load(repacked(tmp_path / "q.npz", **{member: content()}))
