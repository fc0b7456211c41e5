"""The flight step, and the filter that follows a bird along it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.model.flight import Flight
from calibration.model.flight_filter import FlightFilter
from tests.profiles import edited
from vision.scene import Bird, Phase, Scene

CURVE = -6, -10, -12, -12, -10, -6


def path(physics, flaps):
    flight, state = Flight(physics), (0, 0)
    return [(state := flight.step(*state, bool(flap)))[0] for flap in flaps]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, [-6, -10, -12, -18, -22, -24, -24, -22, -18, -14]),
        ({"carry_px": (0, 0, 0, 5, 0)}, [-6, -10, -12, -13, -17, -19, -19, -17, -13, -9]),
        ({"boost_px": 4}, [-6, -10, -12, -16, -18, -18, -16, -12, -8, -4]),
    ],
)
def test_a_flight_against_paper(profile, changes, expected):
    physics = edited(profile, **{"flight_px": CURVE, "carry_px": (0,)} | changes).physics
    assert path(physics, [0, 0, 0, 1, 0, 0, 0, 0, 0, 0]) == expected


@given(st.integers(0, 2**32 - 1), st.sampled_from([0, 4]))
def test_many_birds_fly_as_each_does_alone(profile, seed, boost_px):
    physics = edited(profile, flight_px=CURVE, boost_px=boost_px).physics
    flaps, state = np.random.default_rng(seed).random((30, 5)) < 0.2, (0, np.zeros(5, int))
    for row in flaps:
        state = Flight(physics, for_arrays=True).step(*state, row)
    assert state[0].tolist() == [path(physics, own)[-1] for own in flaps.T]


def seen(tick, y):
    return Scene(tick / 30, tick, Phase.PLAYING, Bird(74, y, 34, 24), (), 0)


def test_a_late_press_is_not_mistaken_for_the_one_after_it(profile):
    changes = {"delay_s": 5 * profile.physics.frame_s, "flight_px": (-30, -28, -26)}
    flight = FlightFilter(edited(profile, **changes).physics)
    # Presses at 10 and 12 are due to show at 15 and 17. The first shows at 16.
    for tick in range(17):
        flight.follow(seen(tick, 300 + 2 * tick - 32 * (tick == 16)))
        if tick in (10, 12):
            flight.pressed(tick)
    assert flight.predict()[0] == pytest.approx(300 - 24, abs=1)


@pytest.mark.parametrize(("wild_ticks", "expected_px"), [({12}, 0), ({12, 13, 14, 15, 16}, 80)])
def test_one_wild_sighting_is_ignored_and_a_run_of_them_is_followed(
    profile, wild_ticks, expected_px
):
    flight = FlightFilter(profile.physics)
    for tick in range(1, max(wild_ticks) + 1):
        y = 200 + profile.physics.drop(tick)
        estimate = flight.follow(seen(tick, y + 80 * (tick in wild_ticks)))
    assert estimate - y == pytest.approx(expected_px, abs=8)


@pytest.mark.parametrize("frames", [6, 15, 40])
def test_no_flap_is_planned_during_a_steady_climb_as_one_is_during_a_parabolas(profile, frames):
    times = np.arange(1, 2 * frames) / frames
    steady, parabola = (
        profile.physics.model_copy(update={"flight_px": tuple((45 * curve).tolist())})
        for curve in (np.abs(times - 1) - 1, (times - 1) ** 2 - 1)
    )
    assert (steady.rest_frames / frames, parabola.rest_frames) == (pytest.approx(1, 0.06), 1)


@pytest.mark.parametrize("fall", [3, 4, 8])
def test_a_dive_is_foreseen_at_its_own_speed_beyond_the_curve(profile, fall):
    physics = edited(profile, flight_px=CURVE, carry_px=(0,), delay_s=4 / 30).physics
    heights = [200 + drop for drop in CURVE] + [194 + fall * frame for frame in range(1, 16)]
    following = FlightFilter(physics)
    for tick, y in enumerate(heights):
        following.follow(seen(tick, y))
    assert following.predict()[0] == pytest.approx(heights[-1] + 3 * fall, abs=0.5)


def test_a_sinking_bird_is_not_taken_for_one_that_keeps_starting_an_eased_flap(profile):
    climb = np.cumsum(5 * (np.cos(np.linspace(0, np.pi, 20)) - 1))
    curve = tuple(np.append(climb, climb[-1] + 3).tolist())
    physics = profile.physics.model_copy(update={"frame_s": 1 / 60, "flight_px": curve})
    follower = FlightFilter(physics)
    # Ticks were miscounted, so that the climb seems to end early.
    for tick, y in enumerate(300 + np.append(climb[:9], climb[8] + 3 * np.arange(1, 9))):
        follower.follow(Scene(tick / 60, tick, Phase.PLAYING, Bird(70, y, 34, 24), (), 0))
    assert follower.predict()[1] >= physics.apex_frames
