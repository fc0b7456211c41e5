"""The planner, on made-up courses."""

import math
import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.agents.q.agent import QAgent
from bot.agents.q.table import Table
from bot.interface import FLAP
from bot.planning.obstacles import Course, Obstacle, course_ahead
from bot.planning.planner import Planner
from bot.planning.solver import MOST_CELLS, Solver
from calibration.model.flight import Flight
from calibration.model.physics import Hitbox
from tests.profiles import edited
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


@pytest.mark.slow
def test_gaps_of_any_size_and_spacing_are_flown_from_ceiling_to_floor(fast):
    decisions = fly(QAgent(Solver(fast)), course(200, (150, 300), (430, 840)))
    assert sum(decision.flap for decision in decisions) > 200


INF = math.inf
SHAPES = {
    "a pair": ((-INF, 100), (290, INF)),
    "a rock from below": ((200, INF),),
    "a floating block": ((200, 420),),
    "two ways, one too narrow": ((-INF, 60), (110, 330), (520, INF)),
}


@pytest.mark.parametrize("sinking", [0, 2])
@pytest.mark.parametrize("blocked", SHAPES.values(), ids=SHAPES)
def test_any_profile_of_blocked_heights_is_passed_where_it_will_be(fast, blocked, sinking):
    planner, y, phase = Planner(Solver(fast)), 300, 10
    flight, start = Flight(fast.physics), Obstacle(0, 700, 770, blocked, (-SCROLL, sinking / 2))
    for tick in range(82):
        obstacle = start.after(tick)
        if obstacle.left < REACH and obstacle.right > -REACH:
            assert all(not top - REACH < y < end + REACH for top, end in obstacle.blocked)
        assert REACH < y < HEIGHT - REACH
        planner.follow(Course(tick, [obstacle]))
        gliding, flapping = planner.values_at(tick, y, phase)
        y, phase = flight.step(y, phase, flapping > gliding)


def test_a_route_is_solved_a_slice_a_frame_and_again_only_when_an_obstacle_strays(fast):
    solver, steps = Solver(edited(fast, frame_s=1 / 240, scroll_px_s=240 * SCROLL)), []
    planner, solving = Planner(solver), solver.solving
    solver.solving = lambda course: (steps.append(tick) or step for step in solving(course))
    for tick in range(60):
        pair = Obstacle.pair(0, 700, 770, 200 + 9 * (tick >= 30), 400, SCROLL)
        planner.follow(Course(tick, [pair.after(tick)]))
    ticks, counts = np.unique(steps, return_counts=True)
    assert counts.max() * math.prod(solver.shape) < 250_000
    assert ticks[np.diff(ticks, prepend=-2) > 1].tolist() == [0, 30]


@pytest.mark.parametrize(("cooldown_s", "hold_s"), [(0.2, 0.02), (0, 0.2)])
def test_no_value_in_the_table_sends_a_flap_during_a_cooldown_or_a_hold(fast, cooldown_s, hold_s):
    controls, q = fast.controls.model_copy(update={"hold_s": hold_s}), Table().q
    q[..., FLAP] = 9
    profile = edited(fast, cooldown_s=cooldown_s).model_copy(update={"controls": controls})
    agent, flaps = QAgent(Solver(profile), q), []
    for tick in range(40):
        y = 500 + fast.physics.drop(tick - max(flaps, default=-20)) - 80 * len(flaps)
        scene = Scene(tick / 60, tick, Phase.PLAYING, Bird(X, y, 44, 44), (), 0)
        if agent.decide(scene).flap and tick > 3:
            agent.pressed(scene)
            flaps.append(tick)
    assert np.diff(flaps).min() == 12


@settings(max_examples=15)
@given(st.floats(0.002, 0.2), st.floats(5, 4000), st.floats(10, 500), st.integers(3, 1000))
def test_no_game_outgrows_the_planner(profile, frame_s, scroll, gap, frames):
    flight = (*range(-1, -frames, -1), 0)
    solver = Solver(
        edited(profile, frame_s=frame_s, scroll_px_s=scroll, gap_px=gap, flight_px=flight)
    )
    route = solver.solve(Course(0, [Obstacle.pair(0, 9000, 9050, 100, 200, scroll * frame_s)]))
    assert route.values.size < 5 * MOST_CELLS
    assert np.isfinite(route.values).all()


@pytest.mark.parametrize("fall_px", [0.9, 1.6, 3.3])
def test_a_long_steady_fall_is_foreseen_without_drift(fast, fall_px):
    solver = Solver(edited(fast, flight_px=(-20, -30, -30 + fall_px)))
    wall = Obstacle(0, 500, 510, ((-INF, 300),), (-SCROLL, 0))
    best = solver.solve(Course(0, [wall])).values[0, :, -1].max(axis=0)
    # The bird meets the wall after 48 frames, and must have sunk below it by then.
    assert solver.ys[np.argmax(best > -0.5)] == pytest.approx(300 + REACH - 48 * fall_px, abs=6)


def counted(solver):
    """A planner, and a list that gains an entry for each step that it solves."""
    steps, solving = [], solver.solving
    solver.solving = lambda course: (steps.append(course.tick) or step for step in solving(course))
    return Planner(solver), steps


def test_miscounted_ticks_move_the_bird_along_its_route_with_no_new_solve(fast):
    (planner, steps), pair = counted(Solver(fast)), Obstacle.pair(0, 700, 770, 200, 400, SCROLL)
    for tick in range(30):
        planner.follow(Course(tick, [pair.after(tick)]))
    expected = planner.values_at(50, 250, 20)
    planner.follow(Course(30, [pair.after(50)]))
    assert (set(steps), planner.values_at(30, 250, 20)) == ({0}, expected)


def test_a_late_frame_solves_less_unless_the_next_obstacle_has_no_route(fast):
    near, far = (Obstacle.pair(n, 900 + 500 * n, 970 + 500 * n, 200, 400, SCROLL) for n in (0, 1))
    work = {}
    for is_late in False, True:
        planner, steps = counted(Solver(fast))
        planner.follow(Course(0, [near]), is_late.__bool__)
        first = len(steps)
        for _ in range(20):
            planner.follow(Course(0, [near]))
        planner.follow(Course(1, [near.after(1), far]), is_late.__bool__)
        work[is_late] = first, steps.count(1)
    assert work[True][0] == work[False][0]
    assert 0 < work[True][1] < work[False][1] / 3


def test_measured_stalls_bring_the_flap_above_a_lower_lip_forward(fast):
    def highest_flap(profile):
        solver = Solver(profile)
        values = solver.solve(Course(0, [Obstacle.pair(0, -20, 400, 100, 400, SCROLL)])).values
        gliding, flapping = values[0, :, 35]
        return solver.ys[(flapping > gliding + 0.01) & (solver.ys > 250)].min()

    stalling = edited(fast, late_share=0.5, stall_share=0.4, stall_s=0.07)
    assert highest_flap(stalling) < highest_flap(fast) - 15


def test_a_bird_that_seems_doomed_makes_for_the_opening_and_not_for_the_floor(fast):
    solver = Solver(fast)
    route = solver.solve(Course(0, [Obstacle.pair(0, 260, 330, 10, 160, SCROLL)]))
    gliding, flapping = route.values[0, :, 30, np.searchsorted(solver.ys, 555)]
    assert gliding < flapping < -0.8


def test_a_pipe_that_is_seen_in_part_is_planned_for_at_the_usual_width(fast):
    scene = Scene(0, 0, Phase.PLAYING, None, (Gap(1, X - 60, X - 40, 200, 400),), 0)
    assert [(pipe.left, pipe.right) for pipe in course_ahead(scene, fast).obstacles] == [(-60, 10)]
