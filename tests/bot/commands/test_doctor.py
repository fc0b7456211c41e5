"""What is wrong with a desktop is named, by `doctor` and by a run alike."""

import subprocess
from contextlib import closing

import cv2
import numpy as np
import pytest

from benchmarks.bystander import Bystander
from benchmarks.virtual import calibrate_on
from benchmarks.workbench import Setup, Workbench
from bot.commands import doctor
from bot.window.pauses import Pauses
from bot.window.processes import running, virtual_display
from calibration.measuring.failure import CalibrationFailed
from vision import faults
from vision.capture.camera import Frame
from vision.errors import UserError
from vision.picture import Rect


def assert_both_say(flappybot, fault):
    checked, ran = flappybot("doctor"), flappybot("run", "--window", "flappy")
    assert (checked.returncode, ran.returncode) == (1, 1)
    assert fault in checked.stdout
    assert ran.stderr == f"flappybot: {fault}\n"


@pytest.mark.live
def test_a_sound_desktop_passes_even_inside_wayland(calibrated):
    place, user = calibrated
    place.environment["WAYLAND_DISPLAY"] = "wayland-0"
    lines = place.flappybot("doctor", "--window", "flappy").splitlines()
    checks = "display", "permissions", "capture", "input", "timer", "storage", "torch"
    assert [line.split()[:2] for line in lines] == [["ok", name] for name in checks]
    assert place.desktop.hands().pointer == user.screen.point(0.5, 0.5)


@pytest.mark.slow
def test_no_display(flappybot, monkeypatch):
    assert_both_say(flappybot, faults.no_display(None))
    monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-0")
    assert_both_say(flappybot, faults.WAYLAND)


@pytest.mark.live
def test_a_capture_that_is_black_frozen_or_under_wayland(flappybot, monkeypatch):
    with virtual_display() as name, closing(Bystander(name)) as user:
        monkeypatch.setenv("DISPLAY", name)
        user.open("flappy", Rect(0, 0, 300, 300), paint=0)
        assert faults.BLACK in flappybot("doctor").stdout
        with monkeypatch.context() as wayland:
            wayland.setenv("WAYLAND_DISPLAY", "wayland-0")
            assert_both_say(flappybot, faults.WAYLAND)
        user.open("still", Rect(400, 0, 300, 300))
        assert faults.FROZEN in flappybot("doctor", "--window", "still").stdout


@pytest.mark.live
def test_a_server_that_takes_no_input(flappybot, monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-extension", "XTEST"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        assert_both_say(flappybot, faults.no_extension("XTEST"))


def test_a_coarse_timer_and_a_folder_that_cannot_be_written(monkeypatch, home):
    monkeypatch.setattr(doctor, "COARSEST_SLEEP_MS", 0.5)
    home.write_text("a file")
    with pytest.raises(UserError, match="display, timer, storage"):
        doctor.doctor(None)


def bouncing_ball(time_s):
    image = np.full((512, 288, 4), 200, np.uint8)
    return cv2.circle(image, (90, int(450 - 300 * abs(np.sin(2 * time_s)))), 16, (0, 0, 255), -1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("picture", "fault"),
    [
        (lambda _: np.zeros((512, 288, 4), np.uint8), faults.BLACK),
        (lambda _: bouncing_ball(0), faults.FROZEN),
        (lambda time_s: bouncing_ball(time_s // (1 / 30) / 30), faults.IGNORED_INPUT),
    ],
    ids=["black", "frozen", "animated"],
)
def test_a_window_that_is_no_game_is_refused_within_30_s(picture, fault):
    bench = Workbench(Setup())
    bench.grab = lambda part=None: picture(bench.now())
    with pytest.raises(CalibrationFailed) as caught:
        calibrate_on(bench)
    assert fault in str(caught.value)
    assert bench.now() < 28


@pytest.mark.parametrize(("attended", "seen"), [(True, True), (True, False), (False, True)])
def test_only_a_pause_that_someone_may_end_lasts_for_ever(attended, seen):
    pauses = Pauses(attended)
    pauses(Frame(0, bouncing_ball(0) if seen else None))
    pauses(Frame(1, None, True, None, "It is covered."))
    pauses(Frame(9, None, True, None, "It is covered."))
    late = Frame(3600, None, True, None, "It is covered.")
    if attended and seen:
        pauses(late)
    else:
        with pytest.raises(UserError, match="It is covered"):
            pauses(late)
