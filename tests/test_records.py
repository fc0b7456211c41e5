"""The benchmarks' own simulator and baseline, which the records rest on."""

import numpy as np
import pytest

from benchmarks import plain_bot
from benchmarks.records import exact
from benchmarks.workbench import Setup, Workbench
from bot.q.solver import solve
from bot.q.table import FLAP, GLIDE, Situation
from bundled_game.world import Stage, World
from calibration.inputs import Control
from calibration.profile import Hitbox


def fly_the_game_itself(table, pipes):
    world, grid, passed, deaths = World(exact.RULES, seed=0), table.grid, 0, 0
    world.start()
    while passed + world.score + deaths < pipes:
        if world.stage is Stage.OVER:
            passed, deaths = passed + world.score, deaths + 1
            world.reset()
            world.start()
        distances = [pipe.left + 52 - 74 for pipe in world.pipes]
        ahead = [(d, p) for d, p in zip(distances, world.pipes, strict=True) if d > -18]
        (distance, pipe), *others = ahead or [(999, None)]
        top = pipe.gap_top if pipe else 180
        offset = others[0][1].gap_top - top if others and others[0][1].left < 288 else np.nan
        at = Situation(distance, world.bird_y - top - 50, world.motion.ticks_since_flap + 1, offset)
        world.step(table.q[*grid.state(at), FLAP] > table.q[*grid.state(at), GLIDE])
    return deaths


def test_the_solved_table_does_not_die_when_told_the_exact_state():
    passed, deaths = exact.fly(exact.solved()[0], 500_000, seed=1)
    assert (passed >= 500_000, deaths) == (True, 0)


def test_the_flock_dies_as_often_as_a_bird_in_the_game_itself():
    careless = Hitbox(up_px=32, down_px=1, front_px=17, back_px=17)
    table = solve(exact.exact_physics().model_copy(update={"hitbox": careless}), exact.FRAME_S)
    passed, deaths = exact.fly(table, 100_000, seed=0, birds=1000)
    rate = fly_the_game_itself(table, 3000) / 3000
    assert rate > 0.02
    assert deaths / (passed + deaths) == pytest.approx(rate, rel=0.3)


def test_the_plain_bot_is_tuned_well_enough_to_pass_pipes():
    bench, rested = Workbench(Setup()), 0
    for frame in range(900):
        if frame >= rested and plain_bot.wants_flap(bench.grab()):
            bench.down(Control.SPACE, (1, 1))
            bench.up(Control.SPACE)
            rested = frame + 3
        bench.sleep(1 / 30)
    assert bench.world.best >= 5
