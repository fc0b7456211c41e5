"""Input stays in the game: live, under a window manager, with a user and their other windows."""

import json
import os
import random
import signal
import subprocess
import sys
import time

import psutil
import pytest
from Xlib import X

from benchmarks.arena import wait_for_line
from benchmarks.bystander import shows_a_decoy
from benchmarks.safety import STOPS, UPSETS, sitting, upset
from benchmarks.truth import lives_between
from bot.agents.q.table_file import read_table
from calibration.store import ProfileFolder
from vision.capture.recording import Recording
from vision.picture import Rect

pytestmark = pytest.mark.live
CORNER = Rect(0, 0, 100, 100)


@pytest.fixture
def playing(calibrated):
    """Starts a run, and waits until it plays."""
    bots = []

    def start(*options):
        bots.append(calibrated[0].start("run", "--window", "flappy", "--json", *map(str, options)))
        wait_for_line(bots[-1], "Playing")
        return bots[-1]

    yield start
    for bot in bots:
        with bot:
            bot.kill()


def stop(bot):
    bot.send_signal(signal.SIGINT)
    output, messages = bot.communicate(timeout=20)
    assert "Traceback" not in messages, messages
    return json.loads(output), messages


def wait_for_pipes(place, pipes=1):
    since_s = time.perf_counter()

    def passed(until_s):
        return sum(life.score for life in lives_between(place.truths(), 0, until_s))

    while passed(time.perf_counter()) - passed(since_s) < pipes:
        assert time.perf_counter() - since_s < 30
        time.sleep(0.2)


@pytest.mark.parametrize("mode", ["run", "run by clicks", "calibrate a region"])
def test_no_upset_lets_input_out_or_another_window_in(tmp_path, measured, mode):
    counts = sitting(tmp_path, measured, mode, list(UPSETS), seed=1)
    assert (counts["strays"], counts["foreign"]) == (0, 0)
    assert counts["flights"] > 0
    assert (counts["frames"] > 50) == mode.startswith("run")


def test_a_pause_says_why_keeps_off_the_focus_and_counts_no_death(calibrated, playing):
    (place, user), bot = calibrated, playing("--train")
    for kind, why in [("cover", "is covered"), ("minimise", "is minimised"), ("menu", "does not")]:
        with upset(kind, place, user, random.Random(0)):
            wait_for_line(bot, f"Paused. The game {why}")
        wait_for_line(bot, "Resumed")
    wait_for_pipes(place)
    with upset("focus", place, user, random.Random(0)):
        wait_for_line(bot, "Paused. The game does not have the keyboard focus")
        paused_s = time.perf_counter()
        time.sleep(2.5)
        assert not place.desktop.has_focus(place.window)
        assert not place.truths()[-1].alive
    wait_for_pipes(place)
    report, _ = stop(bot)
    lives = lives_between(place.truths(), 0, report["clock_s"][1])
    learned = read_table(ProfileFolder.named("game").path / "q-table.npz").deaths
    assert any(life.died and 0 < life.died_s - paused_s < 2.5 for life in lives)
    assert learned == report["deaths"] < sum(life.died for life in lives)


def test_the_bot_yields_to_the_pointer_and_to_a_shortcut(calibrated, playing):
    (place, user), bot = calibrated, playing("--flap", "click")
    time.sleep(1)
    user.move_pointer((20, 30))
    wait_for_line(bot, "Paused. You have moved the pointer")
    time.sleep(2)
    assert place.desktop.hands().pointer == (20, 30)
    user.move_pointer(place.desktop.bounds(place.window).point(0.5, 0.5))
    wait_for_line(bot, "Resumed")
    user.key("Control_L", X.KeyPress)
    wait_for_line(bot, "Paused. Ctrl")
    user.key("Control_L", X.KeyRelease)
    wait_for_pipes(place)


def test_play_follows_the_window_to_the_screens_edge_and_no_further(calibrated, playing, tmp_path):
    (place, user), bot = calibrated, playing("--record", tmp_path / "tape")
    game = user.window(place.window.id)
    user.configure(game, x=user.screen.width - 150, y=100)
    wait_for_line(bot, "Paused. Too much of the game is off the screen")
    user.configure(game, x=-25, y=user.screen.height - 470)
    wait_for_line(bot, "Resumed")
    bounds = place.desktop.bounds(place.window)
    assert not user.screen.holds(bounds)
    # This lies on the ground, below the field.
    user.open("", Rect(100, bounds.top + 435, 60, 60), popup=True)
    wait_for_pipes(place, 2)
    stop(bot)
    frames = Recording(tmp_path / "tape").frames()
    assert not any(shows_a_decoy(frame.image) for frame in frames if frame.image is not None)


def test_a_resized_game_is_measured_again_and_its_recording_ends(calibrated, playing, tmp_path):
    (place, user), bot = calibrated, playing("--record", tmp_path / "tape")
    wait_for_pipes(place)
    game = user.window(place.window.id)
    game.delete_property(user.display.get_atom("WM_NORMAL_HINTS"))
    user.configure(game, width=288, height=470)
    wait_for_line(bot, "The game's window was resized, so the game is measured again")
    wait_for_line(bot, "Play goes on, but the recording has ended")
    wait_for_pipes(place)
    report, _ = stop(bot)
    folder = ProfileFolder.named("game")
    assert folder.load().window.size_px == (288, 470)
    assert len(list(folder.path.glob("earlier/*/profile.toml"))) == 1
    assert report["scores"][0] >= 1
    assert sum(frame.image is not None for frame in Recording(tmp_path / "tape").frames()) > 30


@pytest.mark.parametrize("how", STOPS)
def test_stopping_releases_saves_and_reports(calibrated, playing, how):
    (place, user), bot = calibrated, playing("--train")
    wait_for_pipes(place, 3)
    children = psutil.Process(bot.pid).children()
    while not any(user.display.query_keymap()):
        assert bot.poll() is None
    if how == "stop key":
        user.key("F8")
    else:
        os.killpg(bot.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
    output, messages = bot.communicate(timeout=20)
    assert (bot.returncode, "Traceback" in messages) == (0, False)
    assert json.loads(output)["scores"]
    assert not any(user.display.query_keymap())
    assert read_table(ProfileFolder.named("game").path / "q-table.npz").updates > 0
    _, alive = psutil.wait_procs(children, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)


def test_a_killed_run_still_saves_what_it_learned(calibrated, playing):
    bot = playing("--train")
    wait_for_pipes(calibrated[0], 3)
    children = psutil.Process(bot.pid).children()
    bot.kill()
    bot.communicate(timeout=20)
    _, alive = psutil.wait_procs(children, timeout=1)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert read_table(ProfileFolder.named("game").path / "q-table.npz").updates > 0


def test_a_stop_in_calibration_leaves_no_game_display_or_file(home):
    launch = "--launch", f"'{sys.executable}' -m bundled_game", "--private"
    command = [sys.executable, "-m", "bot", "calibrate", *launch]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as bot:
        wait_for_line(bot, "Calibrating")
        children = psutil.Process(bot.pid).children(recursive=True)
        assert "Xvfb" in [child.name() for child in children]
        bot.terminate()
        assert "Nothing was changed" in bot.communicate(timeout=20)[1]
    _, alive = psutil.wait_procs(children, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    assert not (home / "profiles").exists()


def test_closing_the_game_ends_the_run_and_a_namesake_is_not_played(calibrated, playing):
    (place, user), bot = calibrated, playing()
    wait_for_pipes(place)
    with place.start("run", "--window", "flappy") as second:
        assert "Another flappybot is using" in second.communicate(timeout=20)[1]
    place.game.terminate()
    user.activate(user.open(place.window.title, Rect(0, 0, 288, 512)))
    output, messages = bot.communicate(timeout=20)
    assert (bot.returncode, "window has closed" in messages.splitlines()[-1]) == (1, True)
    assert json.loads(output)["scores"]
    with place.start("run") as again:
        assert "is not open" in again.communicate(timeout=20)[1]
    assert user.strays() == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--window", "chess"], "No window's title contains 'chess'"),
        (["--window", "flappy"], "Several windows match"),
        ([], r"'Flappy [b]заметки\x1b[2J'"),
    ],
)
def test_a_window_is_never_guessed(calibrated, arguments, message):
    place, user = calibrated
    user.open("Flappy [b]заметки\x1b[2J", CORNER)
    user.open("tmux: flappybot calibrate --window chess", CORNER)
    with place.start("calibrate", *arguments) as bot:
        _, messages = bot.communicate(timeout=30)
    assert bot.returncode == 1
    assert message in messages
    assert ("tmux" in messages, user.strays()) == (False, 0)


@pytest.mark.parametrize("asked_for", [False, True], ids=["the game's own", "the user's"])
def test_a_message_box_is_answered_unless_the_user_brought_it_up(calibrated, playing, asked_for):
    (place, user), bot = calibrated, playing("--duration", 9)
    wait_for_pipes(place)
    if asked_for:
        user.key("F1")
    box = user.open("Game over", Rect(0, 0, 200, 90))
    box.set_wm_transient_for(user.window(place.window.id))
    user.activate(box)
    _, messages = bot.communicate(timeout=30)
    assert (user.strays() > 2, "no longer shows the game" in messages) == (not asked_for, asked_for)
    assert bool(user.strays()) != asked_for
