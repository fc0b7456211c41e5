"""Training in the simulator, with its exams and its record."""

import math
import time
from collections.abc import Callable

from bot import terminal
from bot.agents.factory import AgentFactory
from bot.agents.settings import Learning
from bot.interface import CurvePoint
from bot.storage.runs import Run
from bot.terminal import say

# How often a model is saved while it is trained.
SAVE_S = 20.0


def practise(
    factory: AgentFactory,
    stopped: Callable[[], bool],
    duration_s: float | None = None,
    updates: float = math.inf,
) -> Run:
    """Exams come by the count of updates and not by the clock, so a seed gives one curve."""
    started_s = saved_s = time.perf_counter()
    settings, learner, choice = factory.settings(), factory.learner(), factory.choice
    assert isinstance(settings, Learning)
    duration_s, first = duration_s or settings.practice_s, learner.updates
    game = factory.folder.name
    say(f"Training {choice.name} in the simulator of {game!r}. Ctrl-C stops and saves.")
    curve: list[CurvePoint] = []

    def examine(point: CurvePoint) -> None:
        point.seconds = round(time.perf_counter() - started_s, 1)
        curve.append(point)
        say(f"{point.seconds:6.0f} s  {described(point)}")

    def done() -> float:
        elapsed_s = time.perf_counter() - started_s
        return max(elapsed_s / duration_s, (learner.updates - first) / updates)

    with terminal.progress("Training") as advance_to:
        examine(learner.examine())
        while done() < 1 and not stopped():
            learner.practise()
            if learner.updates - curve[-1].updates >= settings.exam_every:
                examine(learner.examine())
            if time.perf_counter() - saved_s > SAVE_S:
                learner.save()
                saved_s = time.perf_counter()
            advance_to(done())
        if learner.updates > curve[-1].updates:
            examine(learner.examine())
    learner.save()
    run = Run(
        agent=choice.name,
        where="simulator",
        seconds=round(time.perf_counter() - started_s, 1),
        trained=True,
        settings=settings.model_dump(mode="json"),
        seed=choice.seed,
        curve=curve,
    )
    run.save(factory.folder)
    return run


def described(point: CurvePoint) -> str:
    grade, loss = point.grade, "" if point.loss is None else f", loss {point.loss:.3g}"
    return (
        f"update {point.updates:,}: {grade.pipes} pipes, {grade.deaths} deaths, "
        f"{grade.scares:.1f} near misses{loss}."
    )
