"""Training in the simulator: the `train` command, and what `run` does with an untrained agent."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack

import cv2

from bot import terminal
from bot.plan import Plan
from bot.roster import Entrant, require_libraries
from bot.runs import Run
from bot.settings import Learning
from bot.signals import handle_stop_signals
from bot.student import SAVE_S, Mark
from bot.terminal import say
from calibration.store import ProfileFolder


def train(
    name: str | None,
    plan: Plan,
    duration_s: float | None,
    updates: int | None,
    fresh: bool,
    as_json: bool,
) -> None:
    require_libraries(plan)
    cv2.setNumThreads(1)
    folder, stop = ProfileFolder.chosen(name), threading.Event()
    entrant = Entrant(plan, folder, folder.load())
    with folder.locked(), ExitStack() as stack:
        handle_stop_signals(stack, lambda _: stop.set())
        if fresh and entrant.path.exists():
            folder.keep_copies(entrant.path)
            entrant.path.unlink()
        limit_s = duration_s or (math.inf if updates else None)
        run = practise(entrant, stop.is_set, limit_s, updates or math.inf)
    if as_json:
        print(run.model_dump_json(ensure_ascii=True))
    else:
        kept = [mark for mark in run.curve if mark.kept][-1]
        print(f"Saved {entrant.path}. It plays as at {_described(kept)} (Simulator.)")


def practise(
    entrant: Entrant,
    stopped: Callable[[], bool],
    duration_s: float | None = None,
    updates: float = math.inf,
) -> Run:
    """Exams come by the count of updates and not by the clock, so a seed gives one curve."""
    started_s = saved_s = time.perf_counter()
    settings, student, plan = entrant.settings(), entrant.student(), entrant.plan
    assert isinstance(settings, Learning)
    duration_s, first = duration_s or settings.practice_s, student.updates
    say(
        f"Training {plan.name} in the simulator of {entrant.folder.name!r}. Ctrl-C stops and saves."
    )
    curve: list[Mark] = []

    def examine(mark: Mark) -> None:
        mark.seconds = round(time.perf_counter() - started_s, 1)
        curve.append(mark)
        say(f"{mark.seconds:6.0f} s  {_described(mark)}")

    def done() -> float:
        elapsed_s = time.perf_counter() - started_s
        return max(elapsed_s / duration_s, (student.updates - first) / updates)

    with terminal.progress("Training") as advance_to:
        examine(student.examine())
        while done() < 1 and not stopped():
            student.practise()
            if student.updates - curve[-1].updates >= settings.exam_every:
                examine(student.examine())
            if time.perf_counter() - saved_s > SAVE_S:
                student.save()
                saved_s = time.perf_counter()
            advance_to(done())
        if student.updates > curve[-1].updates:
            examine(student.examine())
    student.save()
    run = Run(
        agent=plan.name,
        where="simulator",
        seconds=round(time.perf_counter() - started_s, 1),
        trained=True,
        settings=settings.model_dump(mode="json"),
        seed=plan.seed,
        curve=curve,
    )
    run.save(entrant.folder)
    return run


def _described(mark: Mark) -> str:
    grade, loss = mark.grade, "" if mark.loss is None else f", loss {mark.loss:.3g}"
    return (
        f"update {mark.updates:,}: {grade.pipes} pipes, {grade.deaths} deaths, "
        f"{grade.scares:.1f} near misses{loss}."
    )
