"""Real windows under Xvfb, real capture and real input. The bounds allow for a busy machine."""

import json
import re
import signal
import time
from contextlib import closing

import cv2
import psutil
import pytest
from Xlib import X

from benchmarks.arena import arena, bundled, wait_for_line, window_titled
from benchmarks.bystander import Bystander
from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.q.table_file import read_table
from bot.display import viewer
from bot.storage.runs import runs_of
from bot.window import drag
from calibration.store import PROFILE_NAME, ProfileFolder
from tests.marks import thorough
from vision.capture.recording import Recording

pytestmark = pytest.mark.live


@pytest.mark.parametrize(
    ("game", "window_manager"),
    [thorough(bundled("dusk"), False), (["gym"], True)],
    ids=["bundled", "gym"],
)
def test_a_cold_start_plays_and_learns(tmp_path, game, window_manager):
    with arena(tmp_path, game, window_manager) as place:
        report, lives = place.run(15, "--train", "--record", str(tmp_path / "recording"))
        replayed = json.loads(place.flappybot("replay", str(tmp_path / "recording"), "--json"))
    assert sum(life.score for life in lives) >= 4
    assert report["pipes"] == pytest.approx(sum(life.score for life in lives), abs=2)
    assert report["deaths"] == pytest.approx(sum(bool(life.died_s) for life in lives), abs=1)
    assert 0 < report["reaction_ms"]["p50"] <= report["reaction_ms"]["p99"]
    assert replayed == {key: report[key] for key in ("scores", "pipes", "deaths")}
    folder = ProfileFolder.last_used()
    assert folder.load().physics.gap_px == pytest.approx(100, abs=3)
    assert read_table(folder.path / "q-table.npz").updates > 100


@pytest.mark.thorough
def test_calibrating_a_region_then_running_with_nothing_named(tmp_path):
    with arena(tmp_path, bundled("night"), window_manager=True) as place:
        left, top, *_ = place.desktop.bounds(place.window)
        printed = place.flappybot(
            "calibrate", "--region", f"{left},{top + 10},288,470", "--profile", "Mine"
        )
        report = json.loads(place.flappybot("run", "--duration", "8", "--json"))
    folder = ProfileFolder.named("mine")
    assert "Scroll" in printed
    assert folder.load().layout.floor_px == pytest.approx(394, abs=3)
    assert cv2.imread(str(folder.path / "calibration.png")).shape == (470, 288, 3)
    assert report["pipes"] >= 1


@pytest.mark.parametrize("control", ["click", "up"])
def test_the_other_flap_inputs_reach_the_game(calibrated, control):
    place, _ = calibrated
    path = ProfileFolder.named("game").path / PROFILE_NAME
    path.write_text(path.read_text().replace('"space"', f'"{control}"'))
    _, lives = place.run(8)
    assert sum(life.score for life in lives) >= 1


def test_training_resumes_and_plain_play_changes_nothing(calibrated):
    place, user = calibrated
    path = ProfileFolder.named("game").path / "q-table.npz"
    updates = []
    for _ in range(2):
        place.run(6, "--train")
        updates.append(read_table(path).updates)
        # The bird dies after the run, on a screen that may be unlike any that is stored.
        while place.truths()[-1].alive:
            time.sleep(0.1)
        time.sleep(2)
        user.key("space")
    assert 0 < updates[0] < updates[1]
    before = path.read_bytes()
    place.run(4)
    assert path.read_bytes() == before


@pytest.mark.thorough
def test_the_dqn_practises_first_and_then_trains_while_it_plays(calibrated, tmp_path, profile):
    place, _ = calibrated
    (settings := tmp_path / "settings.toml").write_text("practice_s = 5")
    options = "--agent", "dqn", "--train", "--settings", str(settings), "--duration", "150"
    with place.start("run", "--window", "flappy", *options) as bot:
        # The learner gets only the processor time that is left over.
        assert any(re.search(r"network, [1-9][\d,]* updates, [1-9]", line) for line in bot.stderr)
        bot.send_signal(signal.SIGINT)
        bot.communicate(timeout=60)
    folder = ProfileFolder.named("game")
    practice, live = runs_of(folder, "dqn")
    # How well it flies would depend on how much practice the processor had time for.
    assert any(truth.alive for truth in place.truths())
    assert (practice.where, live.where, live.settings["practice_s"]) == ("simulator", "live", 5)
    stored = Checkpoint.load(folder.path / "dqn.npz", profile)
    assert stored.memory.updates > practice.curve[-1].updates


def test_a_lost_learner_ends_the_run_with_its_scores(calibrated):
    place, _ = calibrated
    with place.start("run", "--window", "flappy", "--train", "--json", "--duration", "60") as bot:
        wait_for_line(bot, "Playing")
        time.sleep(3)
        children = psutil.Process(bot.pid).children()
        next(child for child in children if "spawn_main" in " ".join(child.cmdline())).kill()
        output, messages = bot.communicate(timeout=20)
    assert bot.returncode == 1
    assert "learning process ended" in messages.splitlines()[-1]
    assert json.loads(output)["scores"]


def test_record_presses_nothing(calibrated, tmp_path):
    place, _ = calibrated
    place.flappybot("record", "--window", "flappy", str(tmp_path / "recording"), "--duration", "2")
    assert not any(truth.alive for truth in place.truths())
    assert sum(frame.image is not None for frame in Recording(tmp_path / "recording").frames()) > 20


def test_run_plays_in_a_box_that_is_dragged_and_shows_its_calibration(tmp_path):
    with (
        arena(tmp_path, bundled(), window_manager=True) as place,
        closing(Bystander(place.environment["DISPLAY"])) as user,
        place.start("run", "--region", "drag", "--show", "--profile", "box") as bot,
    ):
        left, top, *_ = place.desktop.bounds(place.window)
        window_titled(place.desktop, drag.TITLE)
        time.sleep(0.5)
        # From the far corner, as people also do.
        for point, event in ((288, 480), X.ButtonPress), ((0, 10), X.ButtonRelease):
            user.move_pointer((left + point[0], top + point[1]))
            user.display.xtest_fake_input(event, X.Button1)
            user.display.sync()
            time.sleep(0.2)
        window_titled(place.desktop, viewer.TITLE, 40)
        folder = ProfileFolder.named("box")
        assert not folder.exists
        wait_for_line(bot, "Playing")
        bot.terminate()
    assert folder.load().window.region_px == (0, 10, 288, 470)
