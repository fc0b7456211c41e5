"""The one flap detector, on made-up flights."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vision.perception.flaps import FlapDetector, timed_flaps
from vision.scene import Bird, Phase, Scene

HEIGHT = 24


def flaps_in(heights, fps=30):
    detector = FlapDetector(1 / fps, HEIGHT, kept=None)
    for tick, y in enumerate(heights):
        if y is not None:
            detector.see(tick, y)
    return list(detector.flaps)


@given(st.integers(0, 2**32 - 1), st.sampled_from([24, 30, 60, 120]))
def test_every_flap_is_dated_to_its_frame_and_none_is_invented(seed, fps):
    dice, y, speed, scenes = random.Random(seed), 250.0, 0.0, []
    gravity, lift = dice.uniform(800, 1500) / fps**2, dice.uniform(280, 400) / fps
    ticks = [round(fps * (0.6 * number + dice.uniform(0.4, 0.5))) for number in range(8)]
    for tick in range(ticks[-1] + fps // 2):
        scenes.append(Scene(tick / fps, tick, Phase.PLAYING, Bird(70, round(y), 34, HEIGHT), (), 0))
        speed = -lift if tick in ticks else speed + gravity
        y += speed
    assert timed_flaps(scenes, 1 / fps, HEIGHT).flap_ticks == ticks


def test_a_climb_whose_turn_was_out_of_sight_is_a_flap_that_cannot_be_dated():
    (flap,) = flaps_in([None] * 5 + [200, 191, 183, 176, 170, 165, 161])
    assert (flap.is_timed, flap.rise) == (False, 39)


def test_a_fall_that_is_only_slowed_is_noticed():
    (flap,) = flaps_in([*range(100, 220, 15), *range(220, 260, 5)])
    assert (flap.tick, flap.rise) == (8, 0)


@pytest.mark.parametrize("fps", [30, 120])
def test_a_climb_of_any_length_is_one_flap(fps):
    heights = [400 - abs(tick - fps // 2) * 120 / fps for tick in range(3 * fps)]
    assert [flap.tick for flap in flaps_in(heights, fps)] == [fps // 2]


def test_a_bird_that_is_put_back_has_not_flapped():
    assert flaps_in([*range(200, 400, 10), *[200] * 10]) == []


@given(st.integers(0, 2**32 - 1), st.sampled_from([30, 60, 120]))
def test_a_flap_is_dated_though_the_frames_of_its_turn_were_missed(seed, fps):
    dice, y, speed, scenes = random.Random(seed), 250.0, 0.0, []
    gravity, lift = dice.uniform(800, 1500) / fps**2, dice.uniform(280, 400) / fps
    turn = round(fps * dice.uniform(0.3, 0.5))
    first = turn - dice.randint(0, fps // 60)
    for tick in range(turn + fps // 2):
        if not first <= tick < first + max(1, fps // 20):
            bird = Bird(70, round(y), 34, HEIGHT)
            scenes.append(Scene(tick / fps, tick, Phase.PLAYING, bird, (), 0))
        speed = -lift if tick == turn else speed + gravity
        y += speed
    assert timed_flaps(scenes, 1 / fps, HEIGHT).flap_ticks == [turn]


@given(st.integers(0, 2**32 - 1))
def test_missed_frames_make_no_flap_of_a_steady_climb(seed):
    dice = random.Random(seed)
    scenes = [
        Scene(tick / 60, tick, Phase.PLAYING, Bird(70, 500 - 3 * tick, 34, HEIGHT), (), 0)
        for tick in range(120)
        if dice.random() < 0.6
    ]
    assert timed_flaps(scenes, 1 / 60, HEIGHT).flap_ticks == []
