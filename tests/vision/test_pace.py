"""Counting ticks from made-up times and scrolls."""

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from vision.perception.pace import Pace


def count(pictures):
    """Each is the frames of the clock and the pixels of scroll since the last, after a lead-in."""
    pace, time_s, ticks = Pace(1 / 30, 4, 1), 0, []
    for frames, shift in [(1, 4)] * 60 + pictures:
        time_s += frames / 30
        ticks.append(pace.count(time_s, shift))
        pace.study()
    return ticks[60:], pace.scroll


@pytest.mark.parametrize("stride", [5.5, 6, 8, 11])
def test_a_sudden_rise_in_speed_is_not_dropped_frames(stride):
    shifts = np.diff(np.floor(stride * np.arange(21))).astype(int).tolist()
    ticks, scroll = count([(1, shift) for shift in shifts])
    # The first long stride cannot be told from a picture that was grabbed late.
    assert sum(tick != 1 for tick in ticks) == 1
    assert scroll == pytest.approx(stride, rel=0.03)


@pytest.mark.parametrize(
    "pictures",
    [
        pytest.param([(2, 8)] * 9, id="every other frame is dropped"),
        pytest.param([(1, 12), (3, 4), (1, 8), (2, 4)], id="grabs are held up"),
        pytest.param([(7, 4)] + [(1, 8)] * 6, id="the game stalls and catches up"),
        pytest.param([(1, 8), (1, 4), (1, 4), (1, 8)], id="the game skips now and then"),
    ],
)
def test_uneven_frames_are_counted_by_the_scroll(pictures):
    assert count(pictures) == ([shift // 4 for _, shift in pictures], 4)


@pytest.mark.parametrize("scroll", [4, 7.7])
@pytest.mark.parametrize("frame", [0.8, 1, 1.3])
@pytest.mark.parametrize("step", [0.001, 0.78], ids=["by the clock", "in steps of its own"])
def test_ticks_keep_to_the_time_of_a_game_with_uneven_frames(scroll, frame, step):
    dice = np.random.default_rng(0)
    clock = np.cumsum(frame * dice.uniform(0.6, 1.4, 600))
    played = clock // step * step
    shifts = np.diff(np.floor(scroll * played), prepend=0).astype(int)
    pace, ticks = Pace(1 / 60, scroll, 1), []
    for time_s, shift in zip(clock / 60 + dice.uniform(0, 0.003, 600), shifts, strict=True):
        # A picture that has not changed is no frame.
        ticks.append(pace.count(time_s, shift) if shift else 0)
        pace.study()
    astray = (np.cumsum(ticks) - played)[100:]
    # Over about the length of a flap.
    assert np.abs(astray[25:] - astray[:-25]).max() < 1.5
    assert pace.scroll == pytest.approx(scroll, rel=0.04)


def test_a_pause_of_the_pipes_leaves_no_debt_of_ticks():
    uneven = [(0.75, 3), (1.5, 6), (0.5, 2), (1.25, 5)] * 20
    ticks, _ = count([*uneven, *[(1, 0)] * 8, *uneven[:8]])
    assert sum(ticks[-8:]) == pytest.approx(8, abs=1)


@pytest.mark.parametrize("offset", range(4))
def test_long_and_short_frames_in_turn_are_a_tick_each(offset):
    turns = [(1.25, 5), (0.75, 3)] * 40
    ticks, _ = count([*turns, (1 + offset / 4, 4 + offset), *turns])
    assert ticks[-20:] == [1] * 20


@pytest.mark.parametrize("by_clock", [False, True])
def test_jumps_of_a_pipe_that_is_not_seen_to_stand_are_no_faster_scroll(by_clock):
    lead_in = [(0.75, 3), (1.5, 6), (0.5, 2), (1.25, 5)] * 20 * by_clock
    ticks, scroll = count([*lead_in, *[(1, None), (1, None), (1, 12)] * 20])
    assert (sum(ticks[-60:]), scroll) == pytest.approx((60, 4), abs=0.2)


@given(st.lists(st.tuples(st.floats(0.05, 4), st.none() | st.integers(0, 16)), max_size=60))
@example([(0.35, None), (0.1, 0)])
def test_no_picture_takes_back_a_tick(pictures):
    uneven = [(0.75, 3), (1.5, 6), (0.5, 2), (1.25, 5)] * 20
    assert min(count([*uneven, *pictures])[0]) >= 0
