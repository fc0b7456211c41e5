"""The command line with no display."""

import json
import shutil
from pathlib import Path

import pytest

from calibration.store import PROFILE_NAME, ProfileFolder

CAPTURE = Path(__file__).parent / "captures" / "day"


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("demo", "--duration"),
        ("game", "--theme"),
        ("calibrate", "--region"),
        ("run", "--episodes"),
        ("record", "--window"),
        ("replay", "--video"),
    ],
)
def test_help(flappybot, command, option):
    done = flappybot(command, "--help")
    assert done.returncode == 0
    assert option in done.stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--window", "flappy", "--json"], "There is no X display"),
        (["game"], "no display"),
        (["replay", "missing"], "missing is not a recording"),
        (["replay", CAPTURE, "--profile", "nobody"], "no profile named 'nobody'"),
        (["replay", CAPTURE, "--video", "out.txt"], "not a video's name"),
        (["replay", CAPTURE, "--video", CAPTURE / "frames.mkv"], "already exists"),
        (["record", "--window", "flappy", CAPTURE], "already exists"),
    ],
)
def test_a_failure_is_one_clear_line(flappybot, arguments, message):
    done = flappybot(*arguments)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    assert message in line


def test_a_malformed_region_is_explained(flappybot):
    done = flappybot("calibrate", "--region", "1,2,3")
    assert done.returncode == 2
    assert "four whole numbers" in done.stderr


def test_a_recording_with_no_profile_is_read_with_the_last_one_used_or_with_none(
    flappybot, tmp_path
):
    recording = shutil.copytree(CAPTURE, tmp_path / "recording")
    folder = ProfileFolder.named("mine")
    folder.path.mkdir(parents=True)
    (recording / PROFILE_NAME).rename(folder.path / PROFILE_NAME)
    assert json.loads(flappybot("replay", recording, "--json").stdout)["deaths"] == 1
    folder.mark_used()
    assert json.loads(flappybot("replay", recording, "--json").stdout)["deaths"] == 1
