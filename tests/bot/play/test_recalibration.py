"""Measuring again in the middle of a run, on the virtual clock."""

import pytest

from benchmarks.virtual import play_on
from benchmarks.workbench import Setup, Workbench
from bot.play.recalibration import MOST_FALSE_STARTS, play_and_recalibrate
from bot.play.restarts import TRIAL_LIVES
from calibration.measuring.failure import CalibrationFailed, Stage


@pytest.fixture
def mismeasured(profile):
    physics = profile.physics.model_copy(update={"delay_s": 0.25})
    return profile.model_copy(update={"physics": physics})


def run(profile, unproven, measured, duration_s):
    bench, signs = Workbench(Setup()), []

    def play_by(profile, unproven, resumed):
        return play_on(bench, profile, duration_s, resumed=resumed, unproven=unproven).outcome

    def measure(sign):
        signs.append(sign)
        if isinstance(measured, Exception):
            raise measured
        return measured

    return play_and_recalibrate(bench.rig(), profile, unproven, play_by, measure), signs


def test_a_new_profile_that_cannot_get_going_is_replaced(profile, mismeasured):
    outcome, signs = run(mismeasured, True, profile, 40)
    assert (len(signs), outcome.failure, outcome.scoreboard.deaths) == (1, None, TRIAL_LIVES)
    assert outcome.scoreboard.scores[-1] > 10


def test_a_stored_profile_is_not_given_up_so_soon(profile, mismeasured):
    outcome, signs = run(mismeasured, False, profile, 30)
    assert outcome.scoreboard.deaths > TRIAL_LIVES
    assert signs == []


@pytest.mark.slow
@pytest.mark.thorough
def test_a_game_that_is_merely_hard_is_played_on(mismeasured):
    outcome, signs = run(mismeasured, True, mismeasured, 70)
    assert outcome.scoreboard.deaths > (MOST_FALSE_STARTS + 1) * TRIAL_LIVES
    assert (len(signs), outcome.failure) == (MOST_FALSE_STARTS, None)


def test_a_second_opinion_that_fails_leaves_the_first_in_play(mismeasured):
    failure = CalibrationFailed(Stage.PIPES, "no scrolling pipes were seen", "Try again")
    outcome, signs = run(mismeasured, True, failure, 30)
    assert outcome.scoreboard.deaths > TRIAL_LIVES
    assert (len(signs), outcome.failure) == (1, None)
