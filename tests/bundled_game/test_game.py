from dataclasses import replace

import pytest

from bundled_game.cabinet import Cabinet
from bundled_game.chance import draw_design
from bundled_game.design import Death, Design, Start, Trigger, Wiring
from bundled_game.flight import advance
from bundled_game.reader import Reader
from bundled_game.rules import FLOOR, Ceiling, Flight, Ground, Rules
from bundled_game.world import START_Y, Stage, World


def started(rules=None, seed=0):
    world = World(rules or Rules(), seed)
    world.start()
    return world


def fly(world, ticks, flap_every=10**6):
    path = []
    for tick in range(ticks):
        world.step(pressed=tick % flap_every == 0)
        path.append(world.bird_y)
    return path


def test_a_flap_follows_the_classic_arc():
    path = [y - START_Y for y in fly(started(), 22)]
    assert path[:3] == [-9, -17, -24]
    assert min(path) == -45
    assert path[-4:] == [0, 10, 20, 30]


def test_the_floor_kills_and_two_presses_fly_again():
    cabinet = Cabinet(Design(), 0)

    def tap():
        cabinet.down("space", (0, 0))
        cabinet.up("space")
        cabinet.tick()
        return cabinet.world.stage

    assert tap() is Stage.FLYING
    for _ in range(60):
        cabinet.tick()
    assert (cabinet.world.stage, cabinet.world.bird_y) == (Stage.OVER, FLOOR - 12)
    assert (tap(), tap()) == (Stage.READY, Stage.FLYING)


def test_pipes_cannot_be_overflown():
    world = started()
    fly(world, 85, flap_every=5)
    assert world.bird_y < 0
    assert (world.stage, world.score) == (Stage.OVER, 0)


def test_a_seed_fixes_the_gaps():
    def gaps(seed):
        world = started(seed=seed)
        fly(world, 75, flap_every=19)
        return [pipe.gap_top for pipe in world.pipes]

    assert gaps(1) == gaps(1) != gaps(2)


@pytest.mark.parametrize(
    ("trigger", "ticks"),
    [
        (Trigger.PRESS, [0, 1]),
        (Trigger.RELEASE, [0, 3]),
        (Trigger.POLLED, [1]),
        (Trigger.HELD, [1, 2]),
    ],
)
def test_a_tap_then_a_hold_under_each_way_of_reading(trigger, ticks):
    reader, acted = Reader(Wiring(trigger=trigger)), []
    for tick, events in enumerate([("down", "up"), ("down",), (), ("up",)]):
        for event in events:
            getattr(reader, event)("space")
        acted += [tick] * len(reader.tick())
    assert acted == ticks


def test_random_games_are_repeatable_and_cover_every_trait():
    designs = [draw_design(seed) for seed in range(300)]
    assert designs[7] == draw_design(7) != designs[8]
    drawn = {
        trait
        for d in designs
        for part in (d.rules, d.wiring, d.cycle)
        for trait in vars(part).values()
    }
    assert drawn >= {*Flight, *Ceiling, *Ground, *Trigger, *Start, *Death}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(24))
def test_a_random_game_can_be_won_at_five_presses_a_second(seed):
    design = draw_design(seed)
    world = started(replace(design.rules, scrolls_after_death=True), seed)
    world.stage, rules, pause = Stage.OVER, world.rules, round(0.2 * design.fps)
    # Every flight that is still alive, coarsely, beside a course that scrolls on regardless.
    flights = {(START_Y, world.motion)}
    while world.travelled < 12 * rules.spacing:
        world.step(pressed=False)
        alive = {}
        for y, motion in flights:
            may_press = motion.ticks_since_flap >= pause and world.ticks % (pause // 3) == 0
            for pressed in {False, may_press}:
                after = advance(rules, motion, pressed)
                if y + after.step > 0 and not world.collides(y + after.step):
                    age = min(after.ticks_since_flap / pause, 2)
                    key = (y + after.step) // 16, after.step * design.fps // 100, int(2 * age)
                    alive.setdefault(key, []).append((y + after.step, after))
        flights = {pick(alike) for alike in alive.values() for pick in (min, max)}
        assert flights
