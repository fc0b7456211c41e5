"""Flights in the simulator, and how they are graded."""

from collections.abc import Callable, Iterator
from itertools import islice

from pydantic import BaseModel

from bot.agent import Agent, Moment
from bot.simulator import Simulator
from calibration.profile import Profile

# Every exam is flown on the same courses, for this many birds and seconds.
SEEDS, EXAM_S = range(10**9, 10**9 + 16), 40
# Merit varies by about this factor from chance alone.
EQUAL_MERIT = 0.8


class Grade(BaseModel):
    pipes: int = 0
    deaths: int = 0
    # Near misses, each counted as a share of one. They rank players that rarely die.
    scares: float = 0

    @property
    def merit(self) -> float:
        return self.pipes / (self.deaths + self.scares + 0.01)

    def equals_or_beats(self, other: Grade) -> bool:
        """An exam is too short to rank players that it never sees die, so those may be equal."""
        flawless = self.pipes > 0 and not self.deaths
        return self.merit > other.merit * (EQUAL_MERIT if flawless else 1)

    def add(self, game: Simulator) -> None:
        """Count a life that has ended or been cut short."""
        self.pipes += game.score
        self.deaths += game.scene.ending is not None
        self.scares += game.scares


def fly(game: Simulator, agent: Agent) -> Iterator[Moment]:
    """The play loop, for one simulated life."""
    while True:
        scene = game.scene
        decision = agent.decide(scene, game.picture)
        flapped = decision.flap and game.press()
        if flapped:
            agent.pressed(scene)
        agent.study(scene)
        yield Moment(scene, decision, scene.time_s if flapped else None)
        if scene.ending:
            return
        game.advance()


def fly_on(game: Simulator, agent: Agent) -> Iterator[list[Moment]]:
    """Life after life, a few hundred frames at a time."""
    while True:
        life = fly(game, agent)
        while moments := list(islice(life, 300)):
            yield moments
        game.reset()


def examine(new_agent: Callable[[], Agent], profile: Profile) -> Grade:
    grade = Grade()
    for seed in SEEDS:
        game, agent = Simulator(profile, seed), new_agent()
        left = round(EXAM_S / profile.physics.frame_s)
        while left > 0:
            left -= sum(1 for _ in islice(fly(game, agent), left))
            grade.add(game)
            game.reset()
    return grade
