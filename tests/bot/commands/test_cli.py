"""The command line with no display."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest

from bot.cli.app import main
from calibration.control.inputs import Spot
from calibration.overrides import Overrides
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile
from tests.paths import CAPTURES
from vision.errors import UserError

CAPTURE = CAPTURES / "day"


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("demo", "--duration"),
        ("game", "--theme"),
        ("calibrate", "--region"),
        ("run", "--episodes"),
        ("record", "--window"),
        ("replay", "--video"),
        ("train", "--from-scratch"),
        ("evaluate", "--seeds"),
    ],
)
def test_help(flappybot, command, option):
    done = flappybot(command, "--help")
    assert done.returncode == 0
    assert option in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--window", "flappy", "--json"], "There is no X display"),
        (["game"], "no display"),
        (["demo", "--show"], "--show needs a desktop"),
        (["report"], "There is no profile yet"),
        (["replay", CAPTURE, "--agent", "dqn", "--json"], "name the recorded game's profile"),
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


def test_the_version_is_the_packages(flappybot):
    project = tomllib.loads((CAPTURE.parents[2] / "pyproject.toml").read_text())["project"]
    assert flappybot("--version").stdout == f"flappybot {project['version']}\n"


def test_a_malformed_region_is_explained(flappybot):
    done = flappybot("calibrate", "--region", "1,2,3")
    assert done.returncode == 2
    assert "four whole numbers" in done.stderr


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--private"], "add --launch"),
        (["run", "--watch", "--train"], "not both"),
        (["run", "--watch", "--launch", "game", "--private"], "--nested"),
        (["calibrate", "--launch", "game", "--region", "0,0,99,99"], "without --window or"),
        (["game", "--random", "3", "--gap", "90"], "draws the gap itself"),
        (["run", "--flap", "escape"], "controls.flap cannot be 'escape'"),
        (["run", "--restart", "enter 12,x"], "controls.restart cannot be"),
        (["run", "--set", "physics.gap=9"], "gap_px"),
        (["run", "--set", "physics.gap_px=2"], "greater than or equal to 10"),
    ],
)
def test_options_are_checked_before_anything_opens(flappybot, arguments, message):
    done = flappybot(*arguments)
    assert (done.returncode > 0, message in done.stderr) == (True, True), done.stderr


def test_overrides_replace_findings_and_nothing_else(profile):
    overrides = Overrides.parse("W", None, ["physics.hitbox.up_px = 20", "controls.hold_s=0.1"])
    changed = overrides.apply(profile)
    assert (changed.controls.restart, changed.controls.hold_s) == (("w",), 0.1)
    assert (changed.physics.hitbox.up_px, changed.layout) == (20, profile.layout)
    steps = Overrides.parse(None, "Enter, 140,300", []).apply(profile).controls.restart
    assert steps == ("enter", Spot(x_px=140, y_px=300))
    with pytest.raises(UserError, match="inside the window"):
        Overrides.parse(None, "900,5", []).apply(profile)


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_commands_print_in_any_encoding(flappybot, profile, monkeypatch, tmp_path, encoding):
    name, window = "鳥", profile.window.model_copy(update={"title": "鳥 🐦"})
    folder = ProfileFolder.named(name)
    write_profile(profile.model_copy(update={"window": window}), folder.path / PROFILE_NAME)

    def printed(*arguments):
        stdout = io.TextIOWrapper(io.BytesIO(), encoding)
        monkeypatch.setattr("sys.stdout", stdout)
        monkeypatch.setattr("sys.argv", ["flappybot", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        stdout.seek(0)
        assert not end.value.code
        return stdout.read()

    monkeypatch.setattr("os.environ", dict(os.environ))
    assert re.search(r"Gap +100.0 \+/- ", printed("profiles", "show", name))
    assert r"\u9ce5 \U0001f426" in printed("profiles", "list")
    assert "--duration" in printed("run", "--help")
    evaluation = "evaluate", "--profile", name, "--agent", "rule", "--seeds", 1, "--cap", 1
    assert json.loads(printed(*evaluation, "--json"))["profile"] == name
    assert r"\u9ce5.zip" in printed("profiles", "export", name, tmp_path / f"{name}.zip")
    assert r"Removed '\u9ce5'" in printed("profiles", "remove", name, "--yes")


@pytest.mark.parametrize(
    "arguments", [("game", "--help"), pytest.param(("demo",), marks=pytest.mark.live)]
)
def test_the_users_own_modules_do_not_stand_in_for_the_games(tmp_path, arguments):
    for name in ("bot", "vision", "calibration", "bundled_game"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('The wrong module')")
    command = [Path(sys.executable).with_name("flappybot"), *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stdout=PIPE, stderr=STDOUT, text=True) as bot:
        begun = any("Calibrating" in line or "--theme" in line for line in bot.stdout)
        bot.terminate()
        bot.communicate()
    assert begun


def test_replay_says_how_far_an_agent_agrees_with_the_recorded_presses(flappybot):
    shutil.copytree(CAPTURE, (folder := ProfileFolder.named("mine")).path)
    folder.mark_used()
    table, dice = (
        json.loads(flappybot("replay", CAPTURE, "--agent", agent, "--json").stdout)
        for agent in ("q", "random")
    )
    assert (table["agent"], dice["agent"], table["deaths"]) == ("q", "random", 1)
    assert 0 < table["flaps"] < table["decisions"]
    assert table["agreement"] > dice["agreement"]
