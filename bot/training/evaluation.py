"""The `evaluate` command: agents side by side, on the same simulated courses."""

import json
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

import cv2
from rich.table import Table

from bot import terminal
from bot.agents.factory import AgentFactory, require_libraries
from bot.agents.recipes import RECIPES, AgentChoice
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from bot.storage.runs import PERSON, runs_of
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


def evaluate(name: str | None, agents: list[str], seeds: range, cap: int, as_json: bool) -> None:
    cv2.setNumThreads(1)
    folder = ProfileFolder.chosen(name)
    factories = trained_factories(folder, agents, seeds.start)
    people = runs_of(folder, PERSON)
    rows = []
    for factory in factories:
        with terminal.progress(factory.choice.name) as advance_to:
            rows.append(flown(factory, seeds, cap, advance_to))
    died = [score for run in people for score in run.scores]
    if scores := died + [score for run in people for score in run.unfinished]:
        rows.append(Row.of(PERSON, "live", scores, len(died)))
    if as_json:
        report = {"profile": folder.name, "seeds": list(seeds), "cap": cap}
        print(json.dumps(report | {"agents": [asdict(row) for row in rows]}))
    else:
        terminal.console(stderr=False).print(_table(rows, cap))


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


def _table(rows: list[Row], cap: int) -> Table:
    note = (
        f"+ At least: lives were capped, at {cap} pipes or when watching ended. "
        "A person's scores are counted from the screen."
    )
    headings = "Agent", "Where", "Lives", "Capped", "Mean", "Median", "Best", "Pipes a death (95%)"
    table = Table(*headings, box=None, pad_edge=False, caption=note, caption_justify="left")
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        (low, high), point = row.interval, "+" * bool(row.capped)
        rate = f"{row.pipes_per_death:.1f} ({low:.1f} to {high:.1f})" if high is not None else None
        table.add_row(
            *map(str, (row.agent, row.where, len(row.scores), row.capped)),
            *(f"{round(score, 1):g}{point}" for score in (row.mean, row.median, row.best)),
            rate or f"over {low:.1f}",
        )
    return table
