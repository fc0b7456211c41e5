"""A learning process that fails says why, and holds nothing up."""

import os
import signal
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from bot.play.outcome import Turn
from bot.training.background import BackgroundTrainer
from bot.window.processes import LOW_PRIORITY, LOWEST_PRIORITY
from vision.capture.camera import Frame
from vision.errors import UserError
from vision.scene import Phase, Scene

TURN = Turn(Frame(0), Scene(0, 0, Phase.PLAYING, None, (), 0))
# More than a pipe holds.
BULK = bytes(200_000)


class Unreadable:
    """Ends the process that unpickles it, with the rest unread."""

    def __reduce__(self):
        return os._exit, (3,), BULK


@dataclass
class Training:
    fault: str = ""
    # It appears once there is spare time, and gets the priority at the end.
    log: Path | None = None
    progress = "nothing"
    estimator = SimpleNamespace(profile=SimpleNamespace(physics=None))

    @property
    def learner(self):
        return self

    def __call__(self):
        return self

    def publish(self, spare):
        return BULK if self.fault == "talks" else None

    def rehearse(self):
        if self.log:
            self.log.touch()
        return self.fault == "never rests"

    def learn(self, moments):
        if self.fault == "raises":
            raise MemoryError("no room")
        if self.fault == "is killed":
            os.kill(os.getpid(), signal.SIGKILL)

    def save(self):
        if self.log:
            self.log.write_text(str(psutil.Process().nice()))
        if self.fault == "talks":
            raise OSError("the disk is full")


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (Unreadable(), "ended unexpectedly, with status 3"),
        (Training("raises"), "MemoryError: no room"),
        (Training("is killed"), "ended unexpectedly, by signal 9"),
    ],
    ids=["at start-up", "by an error", "killed"],
)
def test_a_learner_that_dies_ends_play_with_one_message(start, message, capfd):
    with BackgroundTrainer(start, None) as trainer, pytest.raises(UserError, match=message):
        for _ in range(6000):
            trainer(TURN)
            time.sleep(0.005)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize("fault", ["", "never rests"])
def test_only_a_learner_that_fills_its_spare_time_has_the_lowest_priority(fault, tmp_path):
    with BackgroundTrainer(Training(fault, tmp_path / "priority"), None):
        while not (tmp_path / "priority").exists():
            time.sleep(0.02)
    expected = LOWEST_PRIORITY if fault else LOW_PRIORITY
    assert (tmp_path / "priority").read_text() == str(expected)


def test_a_failed_last_save_is_told_however_much_news_is_unread():
    with pytest.raises(UserError, match="disk is full"), BackgroundTrainer(Training("talks"), None):
        pass


def test_the_users_own_modules_are_not_the_learners(tmp_path, monkeypatch):
    for name in ("bot", "vision", "calibration", "random", "signal"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(5)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", [path for path in sys.path if path])
    environment = dict(os.environ)
    with BackgroundTrainer(Training(), None):
        # A launched game would inherit it.
        assert dict(os.environ) == environment
