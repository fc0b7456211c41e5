"""Each cause of death is planted on the virtual clock, and must be the one that is named."""

from contextlib import closing
from dataclasses import replace

import cv2
import pytest

from benchmarks.records.stamina import sped_up
from benchmarks.virtual import play_on
from benchmarks.workbench import Setup, Workbench
from bot.display import clips
from bot.display.death_log import DeathLog
from bot.play.outcome import Outcome
from bot.storage.runs import Cause
from bundled_game.rules import Rules
from calibration.control.rig import Stopped
from calibration.store import ProfileFolder


def deaths(profile, bench, meddle=lambda turn: None, count=1):
    outcome = Outcome(bench.now(), bench.now())
    scoreboard = outcome.scoreboard
    death_log = DeathLog(
        scoreboard, ProfileFolder.named("game"), "q", profile, lambda: profile.physics
    )

    def stop(turn):
        if scoreboard.deaths >= count:
            raise Stopped

    with closing(death_log):
        play_on(bench, profile, 60, watchers=(meddle, death_log, stop), resumed=outcome)
    assert scoreboard.deaths == count
    return scoreboard.lives


def nearing(bench):
    """Whether the bird is about to enter a pipe, after its first."""
    return bench.world.score >= 1 and any(60 < pipe.left < 110 for pipe in bench.world.pipes)


@pytest.mark.parametrize("seed", range(3))
def test_presses_that_do_nothing(profile, seed):
    bench = Workbench(Setup(seed=seed))

    def deafen(turn):
        bench.deaf |= nearing(bench)

    assert deaths(profile, bench, deafen)[0].cause is Cause.LATE_PRESS


def test_presses_that_come_late(profile):
    bench = Workbench(Setup())

    def slow_down(turn):
        if bench.world.score == 3:
            bench.setup = replace(bench.setup, delay_s=0.14)

    (life,) = deaths(profile, bench, slow_down)
    assert (life.cause, life.reason) == (Cause.LATE_PRESS, "A flap came 133 ms late.")


@pytest.mark.parametrize("seed", range(3))
def test_a_stalled_bot(profile, seed):
    bench = Workbench(Setup(seed=seed))

    def stall(turn):
        if nearing(bench) and turn.scene.tick % 5 == 0:
            bench.sleep(0.3)

    (life,) = deaths(profile, bench, stall)
    assert (life.cause, life.reason) == (Cause.STALL, "No frame was seen for 300 ms.")


def test_a_bird_that_cannot_be_seen(profile):
    bench = Workbench(Setup())

    def hide(turn):
        if nearing(bench):
            bench.screens._painter._paint_bird = lambda *_: None
            bench.world.bird_y -= 3

    assert deaths(profile, bench, hide)[0].cause is Cause.VISION


@pytest.mark.parametrize("rules", [Rules(reach_up=45), Rules(reach_down=50)])
def test_a_hitbox_that_is_not_the_drawn_one(profile, rules):
    lives = deaths(profile, Workbench(Setup(rules)), count=3)
    assert [life.cause for life in lives] == [Cause.MODEL] * 3


def test_a_fast_games_pipes_are_not_taken_for_late_because_they_came_quickly(profile):
    bench = Workbench(Setup(Rules(reach_up=45), fps=200, delay_s=0.001, jitter_s=0))
    lives = deaths(sped_up(profile, 200), bench, count=3)
    assert [life.cause for life in lives] == [Cause.MODEL] * 3


def test_a_gap_too_far_below_the_last(profile):
    bench = Workbench(Setup(Rules(spacing=112)))

    def lay_course(turn):
        for pipe in bench.world.pipes:
            if pipe.left > 288:
                pipe.gap_top = 80 if len(bench.world.pipes) == 1 else 270

    (life,) = deaths(profile, bench, lay_course)
    assert (life.cause, life.score) == (Cause.IMPASSABLE, 1)


def test_clips_show_the_last_seconds_and_the_oldest_give_way(profile, monkeypatch):
    monkeypatch.setattr(clips, "KEPT", 2)
    lives = deaths(profile, Workbench(Setup(Rules(reach_up=45))), count=3)
    folder = ProfileFolder.named("game")
    stored = clips.stored_clips(folder)
    assert [death.life for death, _ in stored] == lives[:0:-1]
    assert len(list((folder.path / "deaths").iterdir())) == 4
    video = cv2.VideoCapture(str(stored[0][1]))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) == pytest.approx(4 * clips.FPS, abs=8)
    rows, columns, _ = video.read()[1].shape
    assert (rows, columns) == (pytest.approx(profile.layout.field_px.height, abs=1), 476)
