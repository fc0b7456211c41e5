"""Live play corrects the model in both directions, from flights in the simulator."""

import random
from dataclasses import replace
from itertools import islice

import pytest

from bot.agents.q.agent import QAgent
from bot.interface import Decision, Moment
from bot.planning.solver import Solver
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from calibration.estimation.estimator import Estimator
from calibration.estimation.pipe_fit import fit_pipes
from tests.profiles import edited
from vision.scene import Ending, Phase


@pytest.fixture(scope="module")
def flight(profile):
    """Forty seconds of good play."""
    agent = QAgent(Solver(profile))
    return list(islice(fly(Simulator(profile, 0), agent), 1200))


def learned(profile, moments, **planted):
    """From a model that earlier play has corrected to the planted physics."""
    estimator = Estimator(profile, edited(profile, **planted))
    for scene, _, pressed_s in moments:
        estimator.add(scene, pressed_s)
    return estimator.profile.physics


def test_every_figure_has_an_error_and_a_correction_brings_its_own(profile, flight):
    assert profile.uncertainty.keys() == dict(profile.physics).keys() - {"stops_fall"}
    estimator = Estimator(edited(profile, gap_spread_px=300))
    for scene, _, pressed_s in flight:
        estimator.add(scene, pressed_s)
    before, after = (at.uncertainty["gap_spread_px"] for at in (profile, estimator.profile))
    assert 0 < after < before / 2


def test_flaps_that_do_not_add_up_take_the_boost_away(profile, flight):
    physics = learned(profile, flight, boost_px=9)
    assert (physics.boost_px, min(physics.flight_px)) == pytest.approx((0, -45), abs=2)


def test_quick_flaps_shorten_the_cooldown(profile, flight):
    assert learned(profile, flight, cooldown_s=0.7).cooldown_s < 0.5


@pytest.mark.parametrize(("deaths", "cooldown_s"), [(2, 0.03), (3, 0)])
def test_a_learned_cooldown_is_given_up_after_a_run_of_deaths(profile, flight, deaths, cooldown_s):
    moments = []
    for start in range(0, 200 * deaths, 200):
        last = flight[start + 199].scene
        ending = Ending(0, True, last.tick, last.tick)
        death = Moment(replace(last, phase=Phase.DEAD, ending=ending), Decision(), None)
        moments += [*flight[start : start + 199], death]
    assert learned(profile, moments, cooldown_s=0.03).cooldown_s == cooldown_s


def test_many_pipes_narrow_the_band_of_gaps(profile, flight):
    middles = [gap.middle for moment in flight for gap in moment.scene.gaps]
    physics = learned(profile, flight, gap_spread_px=300)
    assert physics.gap_spread_px == pytest.approx(max(middles) - min(middles), rel=0.15)


def test_an_impossible_refit_is_left_out_and_the_others_are_kept(profile, flight, monkeypatch):
    def misfit(*arguments):
        fit = fit_pipes(*arguments)
        return fit and replace(fit, gap=fit.gap._replace(value=3))

    monkeypatch.setattr("calibration.estimation.estimator.fit_pipes", misfit)
    physics = learned(profile, flight, delay_s=0.15)
    assert physics.gap_px == profile.physics.gap_px
    assert physics.delay_frames == profile.physics.delay_frames


@pytest.mark.parametrize(("stray", "spread_px"), [(0, 0), (0.15, 0.15 * 45)])
def test_the_spread_of_a_flaps_height_is_learned(profile, flight, stray, spread_px):
    dice, moments, before_y, offset, gain = random.Random(2), [], flight[0].scene.bird.y, 0, 0
    for scene, decision, pressed_s in flight:
        # Each climb is stretched by a share of its own.
        offset += gain * min(scene.bird.y - before_y, 0)
        before_y, gain = scene.bird.y, dice.gauss(0, stray) if pressed_s else gain
        bird = replace(scene.bird, y=scene.bird.y + offset)
        moments.append(Moment(replace(scene, bird=bird), decision, pressed_s))
    physics = learned(profile, moments, rise_spread_px=3)
    assert physics.rise_spread_px == pytest.approx(spread_px, rel=0.4, abs=2)


def test_a_flap_that_varies_is_given_more_room_below_the_upper_pipe(profile):
    def least_room(spread_px):
        agent = QAgent(Solver(edited(profile, rise_spread_px=spread_px)))
        scenes = (moment.scene for moment in islice(fly(Simulator(profile, 0), agent), 900))
        return min(
            scene.bird.y - gap.top
            for scene in scenes
            for gap in scene.gaps
            if gap.left < scene.bird.x < gap.right
        )

    assert least_room(5) > least_room(0) + 3


def test_stalls_are_measured_and_forgotten_once_they_stop(profile, flight):
    stalls = {"late_share": 0.4, "stall_share": 0.3, "stall_s": 2.3 * profile.physics.frame_s}
    roomy = edited(profile, gap_px=170, **stalls)
    moments = list(islice(fly(Simulator(roomy, 0), QAgent(Solver(roomy))), 1800))
    found = learned(edited(profile, gap_px=170), moments)
    assert found.stall_share == pytest.approx(0.3, abs=0.12)
    assert found.stall_s == pytest.approx(stalls["stall_s"], rel=0.15)
    assert learned(profile, flight, **stalls).stall_share == 0


def test_missed_frames_count_as_stalls(profile, flight):
    # Two in ten are missed, and a flap that was wanted at the first waits for two.
    seen = [at for at in flight if at.scene.tick % 10 > 1 or at.pressed_s is not None]
    assert learned(profile, seen).stall_share == pytest.approx(0.1, abs=0.025)


def test_the_delay_is_that_of_the_soonest_flaps_and_agrees_with_their_frames(profile):
    frame_s = profile.physics.frame_s
    slow = edited(profile, gap_px=170, delay_s=2 * frame_s, late_share=0.85)
    flown = islice(fly(Simulator(slow, 0), QAgent(Solver(slow))), 1800)
    # By the clock they took longer, as they may where ticks are counted by the scroll.
    moments = [at._replace(pressed_s=at.pressed_s and at.pressed_s - 0.7 * frame_s) for at in flown]
    found = learned(edited(profile, gap_px=170), moments)
    assert (found.delay_frames, found.late_share) == (2, pytest.approx(0.85, abs=0.1))
