"""What a whole run prints and stores, on the virtual clock."""

import json
import re
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from benchmarks.workbench import Setup, Workbench
from bot.agents.recipes import AgentChoice
from bot.commands import session
from bot.commands.options import RunOptions
from bot.commands.session import Session
from bot.play.restarts import GameChanged
from bot.storage.runs import runs_of
from calibration.control.inputs import Control
from calibration.control.sights import CLICK_COLOUR
from calibration.measuring.failure import CalibrationFailed
from calibration.measuring.procedure import Calibration
from calibration.overrides import Overrides
from calibration.store import ProfileFolder
from vision.capture.selection import Target
from vision.errors import UserError
from vision.overlay import BIRD_COLOUR, GAP_COLOUR

FOLDER = "game"


@pytest.fixture
def run(profile, monkeypatch):
    """Plays until `changed` holds, and then on a new calibration that has a higher floor."""
    layout = profile.layout.model_copy(update={"floor_px": profile.layout.floor_px - 2})
    again = Calibration(profile.model_copy(update={"layout": layout}), np.zeros((4, 4), np.uint8))
    monkeypatch.setattr(Session, "_calibrate", lambda *_: again)

    def play(changed, **options):
        bench, changes = Workbench(Setup()), [GameChanged("It has changed")]
        game = SimpleNamespace(identity=bench.identity, how_to_stop="")

        def change(turn):
            if changes and changed(turn.scene):
                bench.sleep(4)
                raise changes.pop()

        session = Session(game, bench.rig(), ProfileFolder.named(FOLDER), Overrides(), None)
        session.play(profile, RunOptions(as_json=True, **options), [change])

    return play


def results(capsys):
    """The JSON and the run log, which must agree."""
    printed = json.loads(capsys.readouterr().out)
    (stored,) = [run for run in runs_of(ProfileFolder.named(FOLDER)) if run.where == "live"]
    assert printed["scores"] == [life.score for life in stored.lives]
    assert printed["deaths"] == len(stored.scores)
    return printed, stored


@pytest.mark.slow
def test_a_failure_names_a_picture_of_what_was_seen_and_pressed(monkeypatch, home):
    bench = Workbench(Setup(restart=Control.Z))
    bench.rig().relaunch = lambda: False
    monkeypatch.setattr(session, "attached", lambda game: bench.rig())
    monkeypatch.setattr(
        Session,
        "_screen",
        SimpleNamespace(target=Target(None, (288, 512), bench.identity.region_px)),
    )
    monkeypatch.setattr(session, "identity_of", lambda target: bench.identity)
    game = SimpleNamespace(identity=bench.identity, how_to_stop="", target=Session._screen.target)
    with (
        pytest.raises(CalibrationFailed, match=re.escape(f"{home / 'failure.png'} shows what")),
        session.session_at(game, ProfileFolder.named(FOLDER), Overrides(), None) as at,
    ):
        at.measure()
    seen, last = np.hsplit(cv2.imread(str(home / "failure.png")), 2)
    for picture, colour in (seen, BIRD_COLOUR), (seen, GAP_COLOUR), (last, CLICK_COLOUR):
        assert (picture == colour).all(axis=2).sum() > 30


def test_a_way_back_that_play_finds_is_stored(profile):
    bench, folder = Workbench(Setup(restart=Control.R)), ProfileFolder.named(FOLDER)
    folder.save(Calibration(profile, np.zeros((4, 4), np.uint8)))
    bench.world.start()
    bench.sleep(3)
    game = SimpleNamespace(identity=bench.identity, how_to_stop="")
    Session(game, bench.rig(), folder, Overrides(), None).play(profile, RunOptions(duration_s=9))
    assert folder.load().controls.restart == (Control.R, profile.controls.flap)


def test_a_life_that_is_cut_short_by_measuring_again_keeps_its_score(run, capsys):
    run(lambda scene: scene.score == 2, duration_s=14)
    printed, stored = results(capsys)
    assert (printed["scores"][0], len(printed["scores"]), printed["deaths"]) == (2, 2, 0)
    assert stored.unfinished == printed["scores"]


def test_a_dqn_run_keeps_its_scores_through_a_new_calibration(run, capsys, monkeypatch):
    monkeypatch.setattr("bot.simulation.exam.EXAM_S", 1)
    choice = AgentChoice("dqn", 0, {"practice_s": 0.01, "birds": 1, "teacher": 0})
    run(lambda scene: scene.ending, choice=choice, episodes=2, duration_s=30)
    printed, stored = results(capsys)
    assert (len(printed["scores"]), stored.agent, stored.settings["birds"]) == (2, "dqn", 1)


@pytest.mark.parametrize("failure", [UserError("No model"), OSError("No space")])
def test_scores_outlast_a_failure_to_resume_play(run, capsys, monkeypatch, failure):
    def fail(*_):
        raise failure

    def changed(scene):
        if scene.score == 2:
            monkeypatch.setattr("bot.agents.factory.read_table", fail)
        return scene.score == 2

    with pytest.raises(type(failure), match=str(failure)):
        run(changed)
    printed, stored = results(capsys)
    assert printed["scores"] == [2]
    assert stored.seconds > stored.lives[0].seconds > 3
