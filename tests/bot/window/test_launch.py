"""Games that flappybot starts itself, live, on a private display."""

import json
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from benchmarks.arena import ROOT
from benchmarks.clones import Clone, attempt, random_game
from bundled_game.chance import draw_design
from bundled_game.design import NOTHING, Death, Start
from calibration.store import ProfileFolder
from tests.marks import thorough

pytestmark = pytest.mark.live


def test_a_page_in_chromium_with_a_button_beside_an_exit(tmp_path):
    page = Clone(
        page="browser_game.html", size=(520, 640), alive="stage == 'flying'", score="score"
    )
    result = attempt(page, Path(__file__).parent, tmp_path / "run", pipes=5)
    assert (result.failure, result.misclicks) == ("", 0)


@pytest.mark.parametrize(
    "traits",
    [
        thorough({"death": Death.EXIT, "start": Start.AT_ONCE}),
        {"restart": NOTHING, "start": Start.FLAP},
    ],
    ids=["exits", "stays dead"],
)
def test_a_game_that_has_no_way_back_is_started_again(tmp_path, traits):
    cycles = ((seed, vars(draw_design(seed).cycle)) for seed in range(500))
    seed = next(seed for seed, cycle in cycles if traits.items() <= cycle.items())
    assert attempt(random_game(seed), ROOT, tmp_path / "run", pipes=4).failure == ""
    commands = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    assert not [command for command in commands if str(tmp_path) in " ".join(command)]


@pytest.mark.parametrize(
    ("command", "message"),
    [("no-such-game --fast", "status 127"), ("echo no assets; exit 3", "'no assets'")],
)
def test_a_command_that_opens_nothing_is_explained(flappybot, command, message):
    done = flappybot("run", "--launch", command, "--private")
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr


@pytest.mark.thorough
def test_a_game_that_has_changed_is_measured_again_mid_run(flappybot):
    def run(*options, game=""):
        command = f"{shlex.quote(sys.executable)} -m bundled_game {game}"
        return flappybot(*options, "--launch", command, "--private", "--profile", "game")

    saved = run("calibrate", "--flap", "UP", "--set", "layout.bird_x_px=200")
    assert "Flap" in saved.stdout, saved.stderr
    folder = ProfileFolder.named("game")
    assert (folder.load().controls.flap, folder.load().layout.bird_x_px) == ("up", 200)

    done = run("run", "--duration", "40", "--json")
    assert "measured again" in done.stderr
    assert json.loads(done.stdout)["pipes"] >= 3
    assert folder.load().layout.bird_x_px == pytest.approx(74, abs=2)
    assert len(list(folder.path.glob("earlier/*/profile.toml"))) == 1
