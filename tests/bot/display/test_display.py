"""The status display and the preview."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from contextlib import closing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.arena import ROOT, managed_display, window_titled
from benchmarks.virtual import play_on
from benchmarks.workbench import Setup, Workbench
from bot.agents.pixels import PixelObservation
from bot.display.overlay import Overlay, cut_down
from bot.display.preview import place_beside
from bot.display.status import Status
from bot.interface import Decision
from bot.play.outcome import Outcome, Turn
from bundled_game.rules import Rules
from vision.capture.camera import Frame
from vision.capture.grabber import Grabber
from vision.desktop.x11 import X11Desktop
from vision.picture import Rect
from vision.scene import Phase, Scene

TITLE = "What the bot sees"
corners, sides = st.integers(-2000, 2000), st.integers(64, 2000)
rects = st.builds(Rect, corners, corners, sides, sides)


@given(game=rects, screen=rects, width=st.integers(200, 900), height=st.integers(300, 512))
def test_the_preview_is_on_the_screen_and_off_the_game(game, screen, width, height):
    if place := place_beside(game, screen, width, height):
        assert screen.holds(place)
        assert place.grown(40).overlap(game).is_empty
        assert place.width / place.height == pytest.approx(width / height, rel=0.03)
    else:
        assert min(screen.width - game.width, screen.height) < 2 * width + 200


def test_the_preview_is_whole_where_there_is_room_and_absent_where_there_is_none():
    screen = Rect(0, 0, 1920, 1080)
    assert place_beside(Rect(100, 200, 288, 512), screen, 476, 512) == Rect(436, 200, 476, 512)
    assert place_beside(screen, screen, 476, 512) is None


def test_piped_status_is_plain_lines_with_the_referees_counts(profile, capsys):
    bench, outcome = Workbench(Setup(Rules(reach_up=45))), Outcome(0, 0)
    with Status(outcome.scoreboard, lambda: "the table", "F8 stops.") as status:
        run = play_on(bench, profile, 30.1, watchers=(status,), resumed=outcome)
    *_, last = lines = [line for line in capsys.readouterr().err.splitlines() if "Status" in line]
    assert (len(lines), run.deaths > 0, last.isprintable()) == (2, True, True)
    assert f"best {max(run.scores)}, {sum(run.scores) / run.deaths:.1f} pipes a death." in last
    assert last.endswith("fps, reaction 0.0 ms. Learning: the table. F8 stops.")


def test_the_drawn_flights_are_those_that_follow(profile):
    bench, overlay, turns = Workbench(Setup()), Overlay(profile.geometry, profile.physics), []

    def note(turn):
        overlay.follow(turn)
        turns.append((turn, overlay._paths))

    play_on(bench, profile, 8, watchers=(note,))
    errors = {False: [], True: []}
    for index, (turn, paths) in enumerate(turns[30:-5], 30):
        if not any(later.sent for later, _ in turns[index + 1 : index + 5]):
            flapped = turn.pressed_s is not None
            errors[flapped].append(paths[flapped][5][1] - turns[index + 5][0].scene.bird.y)
    assert all(len(own) > 5 and np.abs(own).max() < 3 for own in errors.values())


def test_the_stack_is_drawn_oldest_first(profile):
    overlay, image = (
        Overlay(profile.geometry, profile.physics),
        np.zeros((512, 288, 4), np.uint8),
    )
    for tick, shade in enumerate((50, 100, 150, 200, 250)):
        pixels = PixelObservation(np.full((84, 84), shade, np.uint8), np.zeros(24), first=not tick)
        scene = Scene(tick / 30, tick, Phase.PLAYING, None, (), 0)
        overlay.follow(turn := Turn(Frame(0, image), scene, None, Decision(state=pixels)))
    picture = overlay.draw(cut_down(turn, overlay.field))
    assert picture[190:300:88, 340:450:88, 0].tolist() == [[100, 150], [200, 250]]


@pytest.mark.live
def test_the_preview_keeps_off_the_game_and_the_terminal_shows_the_status(calibrated):
    place, user = calibrated
    desktop, game, (terminal, its_end) = place.desktop, place.window, pty.openpty()
    place.environment.update(TERM="xterm", COLUMNS="100")
    arguments = "run", "--window", "flappy", "--train", "--show", "--json", "--duration", "90"
    with place.start(*arguments, messages=its_end) as bot:
        preview = window_titled(desktop, TITLE)
        user.move_pointer(desktop.bounds(preview).point(0.5, 0.5))
        user.click()
        for _ in range(60):
            assert desktop.has_focus(game)
            assert desktop.bounds(preview).overlap(desktop.bounds(game)).is_empty
            time.sleep(0.05)
        left, top, *_ = desktop.bounds(preview)
        user.configure(user.window(game.id), x=left, y=top)
        time.sleep(2)
        assert abs(desktop.bounds(game).left - left) < 40
        assert desktop.bounds(preview).overlap(desktop.bounds(game)).is_empty
        os.close(its_end)
        shown = b""
        learning = rb"\d+ fps, reaction [\d.]+ ms. Learning: the table, [\d,]+ updates"
        while bot.poll() is None and not re.search(learning, shown):
            shown += read_from(terminal)
        bot.send_signal(signal.SIGINT)
        while bot.poll() is None:
            shown += read_from(terminal)
        report = json.loads(bot.stdout.read())
    os.close(terminal)
    assert (bot.returncode, report["frames"] > 30) == (0, True)
    assert re.search(rb"Playing: score \d+, best \d+", shown)
    assert re.search(learning, shown)
    assert [window.title for window in desktop.windows()] == [game.title]


def read_from(terminal):
    try:
        return os.read(terminal, 65536)
    except OSError:
        return b""


@pytest.mark.live
def test_replay_shows_the_recording_with_its_overlay(tmp_path, monkeypatch):
    command = [sys.executable, "-m", "bot", "replay", "tests/captures/day", "--show", "--json"]
    with managed_display(tmp_path, window_manager=False) as display:
        monkeypatch.setenv("DISPLAY", display)
        with (
            subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as bot,
            closing(X11Desktop(display)) as desktop,
            closing(Grabber()) as capture,
        ):
            area, marked = desktop.bounds(window_titled(desktop, TITLE)), False
            while bot.poll() is None and not marked:
                marked = (capture.grab(area)[..., :3] == (255, 0, 255)).all(axis=2).sum() > 50
            assert marked
            assert json.loads(bot.communicate()[0])["deaths"] == 1
