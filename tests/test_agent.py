"""The agent, on made-up scenes."""

import random
from dataclasses import replace

import numpy as np
import pytest

from bot.flight_filter import FlightFilter
from bot.q.agent import QAgent
from bot.q.solver import solve
from bot.q.table import FLAP
from calibration.profile import Hitbox
from vision.picture import Rect
from vision.scene import Bird, Gap, Phase, Scene

X, REACH, HEIGHT, SCROLL = 130, 22, 600, 10


@pytest.fixture(scope="module")
def fast(profile):
    physics = {
        "frame_s": 1 / 60,
        "delay_s": 1 / 60,
        "flight_px": tuple(np.cumsum(0.5 * np.arange(60) - 10).tolist()),
        "scroll_px_s": 60 * SCROLL,
        "pipe_width_px": 70,
        "spacing_px": 430,
        "gap_px": 150,
        "gap_middle_px": 300,
        "gap_spread_px": 450,
        "hitbox": Hitbox(up_px=REACH, down_px=REACH, front_px=REACH, back_px=REACH),
    }
    layout = {"field_px": Rect(0, 0, 900, HEIGHT), "bird_x_px": X, "floor_px": HEIGHT}
    return profile.model_copy(
        update={
            "physics": profile.physics.model_copy(update=physics),
            "layout": profile.layout.model_copy(update=layout),
        }
    )


def fly(agent, gaps):
    """Each tick's decision, until the last gap is behind. Any contact fails."""
    y, speed, decisions = 300, -10, []
    while gaps := [replace(g, left=g.left - SCROLL, right=g.right - SCROLL) for g in gaps]:
        gaps, y, speed = [gap for gap in gaps if gap.right > 0], y + speed, speed + 0.5
        assert REACH < y < HEIGHT - REACH
        for gap in gaps[:1]:
            beside = gap.left - REACH < X < gap.right + REACH
            assert not beside or gap.top + REACH < y < gap.bottom - REACH
        tick, seen = len(decisions), tuple(gap for gap in gaps[:3] if gap.left < 830)
        scene = Scene(tick / 60, tick, Phase.PLAYING, Bird(X, y, 44, 44), seen, 0)
        decisions.append(agent.decide(scene))
        if decisions[-1].flap:
            agent.pressed(scene)
            speed = -10
        agent.study(scene)
    return decisions


def course(count, sizes, spacings, margin=0):
    dice, left, gaps = random.Random(0), 900, []
    for number in range(count):
        size = dice.randint(*sizes)
        top = dice.randint(margin, HEIGHT - size - margin)
        gaps.append(Gap(number, left, left + 70, top, top + size))
        left += SCROLL * (dice.randint(*spacings) // SCROLL)
    return gaps


def test_gaps_of_any_size_and_spacing_are_flown_from_ceiling_to_floor(fast):
    agent = QAgent(solve(fast.physics, 0.02), fast)
    decisions = fly(agent, course(200, (150, 300), (430, 840)))
    assert np.mean([decision.situation is None for decision in decisions]) > 0.9


def test_the_table_decides_on_the_course_that_it_was_solved_for(fast):
    table = solve(fast.physics.model_copy(update={"gap_px": 230}), 0.02)
    decisions = fly(QAgent(table, fast), course(30, (230, 230), (430, 430), margin=120))
    by_table = sum(decision.situation is not None for decision in decisions)
    assert by_table > 0.85 * len(decisions) / table.grid.stride


def test_a_late_press_is_not_mistaken_for_the_one_after_it(profile):
    changes = {"delay_s": 5 * profile.physics.frame_s, "flight_px": (-30, -28, -26)}
    flight = FlightFilter(profile.physics.model_copy(update=changes))
    # Presses at 10 and 12 are due to show at 15 and 17. The first shows at 16.
    for tick in range(17):
        y = 300 + 2 * tick - 32 * (tick == 16)
        flight.see(Scene(tick / 30, tick, Phase.PLAYING, Bird(X, y, 44, 44), (), 0))
        if tick in (10, 12):
            flight.pressed(tick)
    assert flight.predict(4) == (pytest.approx(300 - 24, abs=1), 4)


@pytest.mark.parametrize(("cooldown_s", "hold_s"), [(0.2, 0.02), (0, 0.2)])
def test_no_value_in_the_table_sends_a_flap_during_a_cooldown_or_a_hold(fast, cooldown_s, hold_s):
    table = solve(fast.physics.model_copy(update={"cooldown_s": cooldown_s}), hold_s)
    table.q[..., FLAP] = 1
    controls = fast.controls.model_copy(update={"hold_s": hold_s})
    agent, flaps = QAgent(table, fast.model_copy(update={"controls": controls})), []
    for tick in range(40):
        y = 500 + fast.physics.drop(tick - max(flaps, default=-20)) - 80 * len(flaps)
        scene = Scene(tick / 60, tick, Phase.PLAYING, Bird(X, y, 44, 44), (), 0)
        if agent.decide(scene).flap and tick > 3:
            agent.pressed(scene)
            flaps.append(tick)
    assert np.diff(flaps).min() >= 12


@pytest.mark.parametrize(("wild_ticks", "expected_px"), [({12}, 0), ({12, 13, 14, 15, 16}, 80)])
def test_one_wild_sighting_is_ignored_and_a_run_of_them_is_followed(
    profile, wild_ticks, expected_px
):
    physics = profile.physics
    flight = FlightFilter(physics)
    for tick in range(1, max(wild_ticks) + 1):
        y = 200 + physics.drop(tick)
        bird = Bird(74, y + 80 * (tick in wild_ticks), 34, 24)
        estimate = flight.see(Scene(tick / 30, tick, Phase.PLAYING, bird, (), 0))
    assert estimate - y == pytest.approx(expected_px, abs=8)
