"""Kills and full disks lose nothing that was saved."""

import itertools
import multiprocessing
import random
import resource
import shutil
import time
from types import SimpleNamespace

import numpy as np
import pytest

from bot.agents.factory import AgentFactory
from bot.agents.recipes import AgentChoice
from bot.agents.settings import CLASSIC_TABULAR
from bot.agents.tabular import LearnedTable
from bot.training.practice import practise
from calibration.measuring.procedure import Calibration
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile
from tests.marks import thorough
from tests.paths import CAPTURES
from vision.capture.camera import Frame
from vision.capture.recording import Recorder, Recording
from vision.errors import UserError

FORK = multiprocessing.get_context("fork")
CAPTURE = CAPTURES / "day"


def titled(profile, title):
    return profile.model_copy(update={"window": profile.window.model_copy(update={"title": title})})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.path.iterdir() if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("kills", [50, thorough(200)])
def test_kills_while_saving_leave_a_whole_profile_and_model(profile, kills):
    folder, table = ProfileFolder.named("game"), LearnedTable.empty(CLASSIC_TABULAR)
    path, dice, seen, torn = folder.path / "q-classic.npz", random.Random(0), set(), 0

    def save(numbers, begun=None):
        for number in numbers:
            table.q[:] = table.memory.updates = number
            table.save(path)
            write_profile(titled(profile, str(number)), folder.path / PROFILE_NAME)
            if begun:
                begun.send(None)
                begun = None

    save([0])
    for kill in range(kills):
        ready, begun = FORK.Pipe(False)
        saver = FORK.Process(target=save, args=(itertools.count(1000 * kill), begun))
        saver.start()
        ready.recv()
        time.sleep(dice.uniform(0, 0.01))
        saver.kill()
        saver.join()
        torn += any(folder.path.glob(".*.partial"))
        with folder.locked():
            loaded = LearnedTable.load(path)
            assert (loaded.q == loaded.memory.updates).all()
            assert loaded.memory.updates - int(folder.load().window.title) in (0, 1)
            assert sorted(contents(folder)) == [PROFILE_NAME, path.name]
        seen.add(loaded.memory.updates)
    assert (len(seen), torn > kills / 10) == (kills, True)


def test_practice_saves_as_it_goes(profile, monkeypatch):
    monkeypatch.setattr("bot.training.practice.SAVE_S", 0)
    monkeypatch.setattr("bot.simulation.exam.EXAM_S", 1)
    factory = AgentFactory(AgentChoice("q-classic"), ProfileFolder.named("game"), profile)
    rounds = iter(range(3))
    with pytest.raises(StopIteration):
        practise(factory, lambda: next(rounds) < 0)
    assert LearnedTable.load(factory.path).memory.updates > 0


@pytest.mark.parametrize("room", [100, 5000, 200_000])
def test_a_full_disk_changes_nothing_that_was_stored(profile, room):
    folder = ProfileFolder.named("game")
    folder.save(Calibration(profile, np.zeros((4, 4, 3), np.uint8)))
    learner = AgentFactory(AgentChoice("q-classic"), folder, profile).learner()
    learner.save()
    before, limits = contents(folder), resource.getrlimit(resource.RLIMIT_FSIZE)
    noise = np.random.default_rng(0).integers(0, 256, (400, 400, 3), np.uint8)
    learner.practise()

    def try_saving():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        for save in (learner.save, lambda: folder.save(Calibration(titled(profile, "new"), noise))):
            with pytest.raises(OSError, match="too large"):
                save()

    (saver := FORK.Process(target=try_saving)).start()
    saver.join()
    assert (saver.exitcode, contents(folder)) == (0, before)


def test_a_killed_recording_replays_up_to_the_cut(tmp_path):
    frames = [frame for frame in Recording(CAPTURE).frames() if frame.image is not None][:100]
    ready, written = FORK.Pipe(False)

    def record():
        recorder = Recorder(tmp_path / "tape", Recording(CAPTURE).size)
        for frame in frames:
            recorder.add(frame)
        while recorder.pictures < len(frames):
            time.sleep(0.01)
        written.send(None)
        time.sleep(60)

    (taper := FORK.Process(target=record)).start()
    assert ready.poll(60)
    taper.kill()
    taper.join()
    back = list(Recording(tmp_path / "tape").frames())
    # The encoder holds back less than a second.
    assert len(back) > len(frames) - 30
    assert np.array_equal(back[-1].image[..., :3], frames[len(back) - 1].image[..., :3])


def test_a_recording_ends_whole_before_the_disk_is_full(tmp_path, monkeypatch):
    free = iter([10**9] * 4 + [10**8] * 99)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=next(free)))
    with (
        pytest.raises(UserError, match="200 MB left"),
        Recorder(tmp_path / "tape", (64, 64)) as recorder,
    ):
        for number in range(9):
            recorder.add(Frame(number, np.zeros((64, 64, 4), np.uint8)))
    assert [frame.time_s for frame in Recording(tmp_path / "tape").frames()] == [0, 1, 2]
