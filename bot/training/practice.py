"""Training in the simulator: the `train` command, and what `run` does with an untrained agent."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import cv2

from bot import terminal
from bot.agents.factory import AgentFactory, require_libraries
from bot.agents.recipes import AgentChoice
from bot.agents.settings import Learning
from bot.interface import CurvePoint
from bot.storage.game_model import MODEL_NAME
from bot.storage.runs import Run
from bot.terminal import say
from bot.window.signals import handle_stop_signals
from calibration.store import ProfileFolder

# How often a model is saved while it is trained.
SAVE_S = 20.0


def train(
    name: str | None,
    choice: AgentChoice,
    duration_s: float | None,
    updates: int | None,
    fresh: bool,
    as_json: bool,
) -> None:
    require_libraries(choice)
    cv2.setNumThreads(1)
    folder, stop = ProfileFolder.chosen(name), threading.Event()
    factory = AgentFactory(choice, folder, folder.load())
    with folder.locked(), ExitStack() as stack:
        handle_stop_signals(stack, lambda _: stop.set())
        # Starting the default agent again also gives up the corrections that it flies by.
        models = [factory.path, *[folder.path / MODEL_NAME] * (choice.name == "q")]
        if fresh and (stored := [path for path in models if path.exists()]):
            folder.keep_copies(*stored)
            for path in stored:
                path.unlink()
        limit_s = duration_s or (math.inf if updates else None)
        run = practise(factory, stop.is_set, limit_s, updates or math.inf)
    if as_json:
        print(run.model_dump_json(ensure_ascii=True))
    else:
        kept = [point for point in run.curve if point.kept][-1]
        print(f"Saved {factory.path}. It plays as at {_described(kept)} (Simulator.)")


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
        say(f"{point.seconds:6.0f} s  {_described(point)}")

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


def _described(point: CurvePoint) -> str:
    grade, loss = point.grade, "" if point.loss is None else f", loss {point.loss:.3g}"
    return (
        f"update {point.updates:,}: {grade.pipes} pipes, {grade.deaths} deaths, "
        f"{grade.scares:.1f} near misses{loss}."
    )
