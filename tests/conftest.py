import os
import subprocess
import sys
from contextlib import closing

import cv2
import hypothesis
import pytest

from benchmarks.arena import arena, bundled
from benchmarks.bystander import Bystander
from benchmarks.virtual import measure_on
from benchmarks.workbench import Setup, Workbench
from tests.paths import ROOT

hypothesis.settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40)
hypothesis.settings.load_profile("quick")
# As in every command. With each core busy, further threads only spin.
cv2.setNumThreads(1)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps every test away from the user's data and desktop."""
    monkeypatch.setenv("FLAPPYBOT_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def denormals():
    """Building a network turns them off, and Hypothesis then refuses to draw floats."""
    yield
    if torch := sys.modules.get("torch"):
        torch.set_flush_denormal(False)


@pytest.fixture(scope="session")
def measured():
    """The classic game, calibrated on the virtual clock, and the screens that it showed."""
    return measure_on(Workbench(Setup()))


@pytest.fixture(scope="session")
def profile(measured):
    return measured.profile


@pytest.fixture
def flappybot():
    def run(*arguments):
        return subprocess.run(
            [sys.executable, "-m", "bot", *map(str, arguments)],
            env=os.environ | {"COLUMNS": "200"},
            cwd=ROOT,
            capture_output=True,
            text=True,
            timeout=200,
        )

    return run


@pytest.fixture
def calibrated(tmp_path, measured):
    """The bundled game with a stored profile, under a window manager, and a user beside it."""
    with (
        arena(tmp_path, bundled(), window_manager=True) as place,
        closing(Bystander(place.environment["DISPLAY"])) as user,
    ):
        place.store(*measured)
        yield place, user
