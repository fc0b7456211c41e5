"""The `train` command."""

import math
import threading
from contextlib import ExitStack

import cv2

from bot.agents.factory import AgentFactory, require_libraries
from bot.agents.recipes import AgentChoice
from bot.storage.game_model import MODEL_NAME
from bot.training.practice import described, practise
from bot.window.signals import handle_stop_signals
from calibration.store import ProfileFolder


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
        print(f"Saved {factory.path}. It plays as at {described(kept)} (Simulator.)")
