"""Grades an agent by its flights in the simulator."""

from collections.abc import Callable
from itertools import islice

from bot.interface import Agent, Grade
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from calibration.profile import Profile

# Every exam is flown on the same courses, for this many birds and seconds.
SEEDS, EXAM_S = range(10**9, 10**9 + 16), 40
# Merit varies by about this factor from chance alone.
EQUAL_MERIT = 0.8


def count_life(grade: Grade, game: Simulator) -> None:
    """One that has ended or been cut short."""
    grade.pipes += game.score
    grade.deaths += game.scene.ending is not None
    grade.scares += game.scares


def equals_or_beats(grade: Grade, other: Grade) -> bool:
    """An exam is too short to rank players that it never sees die, so those may be equal."""
    flawless = grade.pipes > 0 and not grade.deaths
    return grade.merit > other.merit * (EQUAL_MERIT if flawless else 1)


def examine(new_agent: Callable[[], Agent], profile: Profile) -> Grade:
    grade = Grade()
    for seed in SEEDS:
        game, agent = Simulator(profile, seed), new_agent()
        left = round(EXAM_S / profile.physics.frame_s)
        while left > 0:
            left -= sum(1 for _ in islice(fly(game, agent), left))
            count_life(grade, game)
            game.reset()
    return grade
