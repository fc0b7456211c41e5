"""Learning from, scoring, and replaying the play of someone else."""

import json
import math
import random
import subprocess
from dataclasses import replace

import cv2
import pytest

from benchmarks.truth import lives_between
from benchmarks.workbench import Setup, Workbench
from bot.play.outcome import Limits, Outcome
from bot.play.watching import keep_score
from bundled_game.design import BUTTON, Design, LifeCycle, Style, Wiring
from bundled_game.rules import Rules
from bundled_game.world import Stage
from calibration.control.inputs import Control, Spot, UserInput
from calibration.measuring.demonstration import Demonstration
from calibration.measuring.failure import CalibrationFailed
from calibration.measuring.procedure import calibrate
from tests.marks import thorough
from vision.capture.video_writer import VideoWriter
from vision.training.canvas import Canvas
from vision.training.dice import Dice
from vision.training.pages import draw_page

EASY = Rules(gap=140, spacing=200, largest_shift=50)


class Played(Workbench):
    """A game with a person at it, who gives up after the given scores."""

    def __init__(self, design, scores):
        super().__init__(Setup(design=design))
        self.scores, self.first_life = scores, self.world.lives
        self.flap, self.pressed_s = Control(design.wiring.flaps[0]), 0

    def _tick(self):
        super()._tick()
        world, cabinet = self.world, self.cabinet
        life = world.lives - self.first_life
        if life >= len(self.scores) or self._tick_s - self.pressed_s < 0.2:
            return
        ahead = [pipe for pipe in world.pipes if pipe.left > 0]
        line = ahead[0].gap_top + 100 if ahead else 260
        if world.stage is Stage.FLYING:
            if world.bird_y > line and world.score < self.scores[life]:
                self.tap(self.flap)
        elif cabinet.stage_s > 1.5 and world.stage is Stage.READY:
            self.tap(self.flap)
        elif cabinet.stage_s > 1.5 and life + 1 < len(self.scores):
            if cabinet.way_on == BUTTON:
                self.tap(Control.CLICK, cabinet.buttons["Quit"].center)
            else:
                self.tap(Control(cabinet.way_on))

    def tap(self, control, point=None):
        if control is Control.CLICK:
            point = point or self.cabinet.field.center
        self.cabinet.down(control, point or (0, 0))
        self.cabinet.up(control)
        self.pressed_s = self._tick_s
        self._user_inputs.append(UserInput(self.now(), control, point))

    def true_scores(self):
        return [life.score for life in lives_between(self.truths, 0, math.inf)]


@pytest.mark.slow
@pytest.mark.parametrize(
    "cycle",
    [LifeCycle(restart="n"), LifeCycle(restart=BUTTON, way_on="Quit", buttons=("Quit",))],
    ids=["an unusual key", "a button that probing shuns"],
)
def test_a_lesson_opens_a_game_that_probing_cannot(cycle):
    design = Design(EASY, Wiring(("x",)), cycle)
    bench = Played(design, [2, 1, 1])
    with bench.rig() as rig:
        hints = Demonstration(rig).learn(lambda stage: None)
        assert bench.sent == []
        bench.scores = []
        controls = calibrate(rig, bench.identity, lambda stage: None, hints).profile.controls
    assert controls.flap is Control.X
    step, _ = hints.restart
    assert isinstance(step, Spot) if cycle.restart == BUTTON else step is Control.N
    assert step in controls.restart


@pytest.mark.slow
def test_after_a_lesson_in_a_page_every_click_lands_where_the_game_was_shown():
    style = Style(margins=(40, 90, 620, 40))
    design = Design(EASY, Wiring(("click",)), LifeCycle(restart="r"), style)
    bench, sent = Played(design, [2, 1, 1]), []
    down = bench.down
    bench.down = lambda *press: sent.append(press) or down(*press)
    with bench.rig() as rig:
        hints = Demonstration(rig).learn(lambda stage: None)
        bench.scores = []
        calibrate(rig, bench.identity, lambda stage: None, replace(hints, is_rough=True))
    clicks = [point for control, point in sent if control is Control.CLICK]
    assert {bench.cabinet.field.collidepoint(point) for point in clicks} == {True}


@pytest.mark.thorough
def test_a_lesson_with_nobody_playing_ends():
    bench = Played(Design(), [])
    with pytest.raises(CalibrationFailed, match="nothing was pressed"):
        Demonstration(bench.rig()).learn(lambda stage: None)


def test_a_person_is_scored_with_no_profile_and_no_press():
    bench = Played(Design(EASY, cycle=LifeCycle(restart="r")), [3, 0, 5])
    keep_score(bench.rig(), None, outcome := Outcome(0, 0), Limits(30), lambda turn: None, ())
    scoreboard = outcome.scoreboard
    assert (scoreboard.scores, scoreboard.deaths) == (bench.true_scores(), 3) == ([3, 0, 5], 3)
    assert bench.sent == []


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """A lossless film of a page with a game on it, and the true scores."""
    path = tmp_path_factory.mktemp("footage") / "lossless.mkv"
    style = Style(margins=(120, 60, 120, 40))
    bench = Played(Design(EASY, cycle=LifeCycle(restart="r"), style=style), [4, 1, 3])
    video = VideoWriter(path, bench.size, 30)
    for _ in range(28 * 30):
        bench.sleep(1 / 30)
        video.write(cv2.cvtColor(bench.grab(), cv2.COLOR_BGRA2BGR))
    video.close()
    return path, bench.true_scores()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        thorough("scaled down.mp4", "-vf scale=396:-2 -crf 26 -preset veryfast -pix_fmt yuv420p"),
        thorough("sixty.mkv", "-vf scale=580:-2,fps=60 -crf 23 -preset ultrafast -pix_fmt yuv420p"),
        (
            "uneven.webm",
            "-vf select=gt(random(0)\\,0.2) -fps_mode vfr -c:v libvpx -b:v 700k "
            "-deadline realtime -cpu-used 8 -pix_fmt yuv420p",
        ),
    ],
)
def test_an_ordinary_video_is_scored_with_no_profile(footage, flappybot, tmp_path, name, options):
    source, scores = footage
    command = ["ffmpeg", "-v", "error", "-i", source, *options.split(), tmp_path / name]
    subprocess.run(command, check=True)
    done = flappybot("replay", tmp_path / name, "--json")
    assert json.loads(done.stdout) == {"scores": scores, "pipes": 8, "deaths": 3}


def test_files_that_show_no_game_are_explained(flappybot, tmp_path):
    (tmp_path / "noise.mp4").write_bytes(random.Random(0).randbytes(5000))
    assert "not a video" in flappybot("replay", tmp_path / "noise.mp4").stderr
    command = ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc=d=3", tmp_path / "card.mp4"]
    subprocess.run(command, check=True)
    assert "No flapping bird" in flappybot("replay", tmp_path / "card.mp4").stderr


@pytest.mark.slow
@pytest.mark.thorough
def test_a_video_of_a_whole_desktop_is_scored(footage, flappybot, tmp_path):
    source, scores = footage
    desktop = Canvas.blank(1366, 768)
    draw_page(desktop, Dice(1), 0, is_busy=True)
    cv2.imwrite(tmp_path / "desktop.png", desktop.image)
    layers = "-loop", "1", "-r", "30", "-i", tmp_path / "desktop.png", "-i", source
    options = "-filter_complex overlay=600:110:shortest=1 -preset ultrafast -pix_fmt yuv420p"
    command = ["ffmpeg", "-v", "error", *layers, *options.split(), tmp_path / "desktop.mp4"]
    subprocess.run(command, check=True)
    done = flappybot("replay", tmp_path / "desktop.mp4", "--json")
    assert json.loads(done.stdout)["scores"] == scores
