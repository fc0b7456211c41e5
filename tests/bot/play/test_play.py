"""Play and learning on the virtual clock, scored by the referee."""

from itertools import groupby

import numpy as np
import pytest

from benchmarks.accuracy import compare
from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.agents.q.agent import QAgent
from bot.planning.solver import Solver
from bot.play.outcome import Limits
from bot.play.playing import play
from bundled_game.rules import Rules
from bundled_game.themes import THEMES, ThemeName
from tests.marks import thorough
from tests.profiles import edited
from vision.scene import Phase


def assert_counts_agree(run):
    # A death in the run's last moment has had no time to show.
    seen = sum(life.died and life.died_s < run.outcome.ended_s - 0.15 for life in run.lives)
    assert run.outcome.scoreboard.scores == run.scores
    assert seen <= run.outcome.scoreboard.deaths <= run.deaths


@pytest.mark.slow
def test_it_flies_through_wide_score_text_and_skin_changes(profile):
    bench, scenes = Workbench(Setup(seed=5)), []
    skins = list(THEMES.values())

    def meddle(turn):
        scenes.append(turn.scene)
        bench.screens.skins = (skins[int(turn.frame.time_s / 7) % 3],)
        if bench.world.score == 1:
            bench.world.score = 1001

    run = play_on(bench, profile, 60, watchers=(meddle,))
    assert (run.deaths, run.scores) == (0, [1000 + run.outcome.scoreboard.scores[0]])
    assert run.scores[0] >= 1046
    errors = compare(scenes, bench.truths, 288)
    assert np.percentile(errors.bird, 99) <= 2
    assert np.percentile(errors.gap, 99) <= 2


@pytest.mark.slow
@pytest.mark.thorough
def test_it_survives_jitter_and_dropped_frames():
    bench = Workbench(Setup(theme=ThemeName.NIGHT, delay_s=0.04, jitter_s=0.03, dropped=0.02))
    profile = calibrate_on(bench)
    run = play_on(bench, profile, 60, train=True)
    assert max(run.scores) >= 45
    assert_counts_agree(run)


def test_the_workbench_is_deterministic(profile):
    def truths():
        bench = Workbench(Setup(seed=2, jitter_s=0.03, dropped=0.05))
        play_on(bench, profile, 8, train=True)
        return bench.truths

    assert truths() == truths()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "side", "reach"),
    [
        (Rules(gap=130, reach_up=45), "up_px", 45),
        thorough(Rules(gap=130, reach_down=55), "down_px", 55),
        thorough(Rules(spacing=200, reach_front=60), "front_px", 60),
        thorough(Rules(spacing=200, reach_back=60), "back_px", 60),
    ],
)
def test_training_finds_a_hidden_hitbox(rules, side, reach):
    bench = Workbench(Setup(rules))
    profile = calibrate_on(bench)
    untrained = play_on(bench, profile, 20)
    assert untrained.deaths >= 3
    assert_counts_agree(untrained)

    bench.sleep(3)
    trained = play_on(bench, profile, 135, train=True)
    assert trained.deaths <= 5
    assert max(trained.scores) >= 30
    assert trained.table.deaths == trained.deaths
    # Once it has stopped dying, nothing more shows where the reach ends.
    assert reach - 15 < getattr(trained.profile.physics.hitbox, side) < reach + 9


@pytest.mark.slow
@pytest.mark.parametrize(
    ("true_s", "planted_s", "frames"), [thorough(0.002, 0.15, 1), (0.11, 0.0, 4)]
)
def test_training_corrects_a_wrong_delay(profile, true_s, planted_s, frames):
    bench, wrong = Workbench(Setup(delay_s=true_s)), edited(profile, delay_s=planted_s)
    assert play_on(bench, wrong, 30).deaths >= 4
    bench.sleep(3)
    trained = play_on(bench, wrong, 60, train=True)
    assert trained.deaths <= 4
    assert max(trained.scores) >= 25
    assert trained.profile.physics.delay_frames == frames


@pytest.mark.slow
def test_training_corrects_wrong_physics(profile):
    weak = tuple(0.85 * drop for drop in profile.physics.flight_px)
    wrong = edited(profile, flight_px=weak, gap_px=110, spacing_px=170)
    physics = play_on(Workbench(Setup()), wrong, 45, train=True).profile.physics
    assert (min(physics.flight_px), physics.gap_px, physics.spacing_px) == pytest.approx(
        (-45, 100, 148), abs=1.5
    )


def test_training_extends_a_fall_that_calibration_saw_too_little_of(profile):
    short = edited(profile, flight_px=profile.physics.flight_px[:14])
    run = play_on(Workbench(Setup(Rules(gap=130))), short, 45, train=True)
    assert run.profile.physics.drop(22) == pytest.approx(profile.physics.drop(22), abs=3)


def test_training_learns_every_transition(profile):
    run = play_on(Workbench(Setup()), profile, 20, train=True)
    # The last seconds are still unconfirmed.
    assert run.table.updates >= len(run.outcome.reactions_s) - 5 * 30


def test_a_stalled_game_is_not_a_death(profile):
    bench, phases = Workbench(Setup()), []

    def stall(turn):
        phases.append(turn.scene.phase)
        bench.stalled = 6 < turn.frame.time_s < 7.2 or 9 < turn.frame.time_s < 9.3

    run = play_on(bench, profile, 15, watchers=(stall,))
    assert run.deaths == 0
    assert_counts_agree(run)
    expected = [Phase.WAITING, Phase.PLAYING, Phase.SIGHT_LOST, Phase.PLAYING]
    assert [phase for phase, _ in groupby(phases)] == expected


def test_a_life_lost_out_of_sight_is_not_learned_as_a_death(profile):
    bench = Workbench(Setup())

    def cover(turn):
        bench.hidden = 6 < turn.frame.time_s < 9

    run = play_on(bench, profile, 20, train=True, watchers=(cover,))
    assert run.deaths == 1
    assert (run.outcome.scoreboard.deaths, run.table.deaths) == (0, 0)
    assert run.outcome.scoreboard.scores[-1] == run.scores[-1] > 3


def test_episodes_end_the_run_without_starting_another_life(profile):
    bench = Workbench(Setup(Rules(reach_up=45)))
    outcome = play(bench.rig(), profile, QAgent(Solver(profile)), Limits(lives=3))
    bench.sleep(1)
    assert (len(outcome.scoreboard.scores), outcome.scoreboard.deaths) == (3, 3)
    assert not bench.truths[-1].alive


def test_a_game_that_will_not_restart_ends_the_run_with_advice(profile):
    bench = Workbench(Setup())
    bench.stalled, bench.rig().relaunch = True, lambda: False
    outcome = play_on(bench, profile, 100).outcome
    assert "flappybot calibrate" in str(outcome.failure)
    assert bench.now() < 35
