"""Flies trained agents on simulated courses, and sums up their scores."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bot.agents.factory import AgentFactory, require_libraries
from bot.agents.recipes import RECIPES, AgentChoice
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from calibration.store import ProfileFolder
from vision.errors import UserError


@dataclass(frozen=True)
class Row:
    agent: str
    where: str
    scores: list[int]
    # Lives that reached the cap or were cut short. With any, the scores are lower bounds.
    capped: int
    mean: float
    median: float
    best: int
    # None stands for no bound.
    pipes_per_death: float | None
    interval: tuple[float, float | None]

    @classmethod
    def of(cls, agent: str, where: str, scores: list[int], deaths: int) -> Row:
        pipes, (fewest, most) = sum(scores), poisson_interval(deaths)
        return cls(
            agent,
            where,
            scores,
            len(scores) - deaths,
            statistics.fmean(scores),
            statistics.median(scores),
            max(scores),
            pipes / deaths if deaths else None,
            (pipes / most, pipes / fewest if deaths else None),
        )


def poisson_interval(count: int) -> tuple[float, float]:
    """Where the mean of a count lies, with 95% confidence, by Byar's approximation."""

    def bound(n: int, z: float) -> float:
        return n * (1 - 1 / (9 * n) + z / (3 * math.sqrt(n))) ** 3

    return bound(count, -1.96) if count else 0, bound(count + 1, 1.96)


def trained_factories(folder: ProfileFolder, names: list[str], seed: int) -> list[AgentFactory]:
    profile = folder.load()
    if unknown := [name for name in names if name not in RECIPES]:
        raise UserError(f"There is no agent {unknown[0]!r}. Choose from: {', '.join(RECIPES)}.")
    factories = [
        AgentFactory(AgentChoice(name, seed), folder, profile) for name in names or RECIPES
    ]
    if not names:
        factories = [factory for factory in factories if not factory.is_untrained]
    factories = [factory.or_stored() for factory in factories]
    for factory in factories:
        if factory.is_untrained:
            raise UserError(
                f"{factory.choice.name} has not been trained on {folder.name!r}. "
                "Run `flappybot train` with its options first."
            )
        require_libraries(factory.choice)
    return factories


def flown(
    factory: AgentFactory, seeds: Sequence[int], cap: int, done: Callable[[float], None]
) -> Row:
    profile, new_agent, scores, deaths = factory.corrected(), factory.agent_maker(), [], 0
    for seed in seeds:
        game = Simulator(profile, seed)
        for _ in fly(game, new_agent()):
            if game.score >= cap:
                break
        scores.append(game.score)
        deaths += game.scene.ending is not None
        done(len(scores) / len(seeds))
    return Row.of(factory.choice.name, "simulator", scores, deaths)
