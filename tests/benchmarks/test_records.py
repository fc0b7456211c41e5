"""The benchmarks' own simulator and baseline, which the records rest on."""

import pytest

from benchmarks import plain_bot
from benchmarks.records import exact
from benchmarks.workbench import Setup, Workbench
from bot.planning.obstacles import Course, Obstacle
from bot.planning.planner import Planner
from bot.planning.solver import Solver
from bundled_game.world import Stage, World
from calibration.control.inputs import Control
from calibration.model.physics import Hitbox
from tests.profiles import edited


def fly_the_game_itself(solver, pipes):
    world, planner, passed, deaths, tick = World(exact.RULES, seed=0), Planner(solver), 0, 0, 0
    world.start()
    while passed + world.score + deaths < pipes:
        if world.stage is Stage.OVER:
            passed, deaths = passed + world.score, deaths + 1
            world.reset()
            world.start()
        pairs = [
            Obstacle.pair(id(pipe), left - 74, left - 22, top, top + 100, 4)
            for pipe in world.pipes
            for left, top in [(pipe.left, pipe.gap_top)]
            if 4 < left < 288
        ]
        planner.follow(Course(tick := tick + 1, pairs[:2]))
        gliding, flapping = planner.values_at(tick, world.bird_y, world.motion.ticks_since_flap + 1)
        world.step(flapping > gliding)
    return deaths


def test_the_planner_does_not_die_when_told_the_exact_state():
    passed, deaths = exact.fly(Solver(exact.exact_profile()), 500_000, seed=1, every_px=20)
    assert (passed >= 500_000, deaths) == (True, 0)


@pytest.mark.slow
@pytest.mark.thorough
def test_the_many_birds_die_as_often_as_one_in_the_game_itself():
    careless = Hitbox(up_px=32, down_px=1, front_px=17, back_px=17)
    solver = Solver(edited(exact.exact_profile(), hitbox=careless))
    passed, deaths = exact.fly(solver, 100_000, seed=0, every_px=14)
    rate = fly_the_game_itself(solver, 400) / 400
    assert rate > 0.02
    assert deaths / (passed + deaths) == pytest.approx(rate, rel=0.3)


@pytest.mark.thorough
def test_the_plain_bot_is_tuned_well_enough_to_pass_pipes():
    bench, rested = Workbench(Setup()), 0
    for frame in range(900):
        if frame >= rested and plain_bot.wants_flap(bench.grab()):
            bench.down(Control.SPACE, (1, 1))
            bench.up(Control.SPACE)
            rested = frame + 3
        bench.sleep(1 / 30)
    assert bench.world.best >= 5
