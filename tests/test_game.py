from bundled_game.world import FLOOR, START_Y, Rules, Stage, World


def fly(world, ticks, flap_every=10**6):
    path = []
    for tick in range(ticks):
        world.step(pressed=tick % flap_every == 0)
        path.append(world.bird_y)
    return path


def test_a_flap_follows_the_classic_arc():
    path = [y - START_Y for y in fly(World(Rules(), 0), 22)]
    assert path[:3] == [-9, -17, -24]
    assert min(path) == -45
    assert path[-4:] == [0, 10, 20, 30]


def test_the_floor_kills_and_two_presses_fly_again():
    world = World(Rules(), 0)
    fly(world, 60)
    assert (world.stage, world.bird_y) == (Stage.OVER, FLOOR - 12)
    world.step(pressed=True)
    assert world.stage is Stage.READY
    world.step(pressed=True)
    assert world.stage is Stage.FLYING


def test_pipes_cannot_be_overflown():
    world = World(Rules(), 0)
    fly(world, 85, flap_every=5)
    assert world.bird_y < 0
    assert (world.stage, world.score) == (Stage.OVER, 0)


def test_a_seed_fixes_the_gaps():
    def gaps(seed):
        world = World(Rules(), seed)
        fly(world, 75, flap_every=19)
        return [pipe.gap_top for pipe in world.pipes]

    assert gaps(1) == gaps(1) != gaps(2)
