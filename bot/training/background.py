"""Runs live training in a process of its own, so that learning and saving never delay a press."""

import multiprocessing
import os
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ctypes import c_float
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple

import cv2
import numpy as np
import psutil

from bot.interface import MOST_VALUES, Agent, Moment
from bot.play.outcome import Turn
from bot.training.live import LiveTraining
from bot.training.practice import SAVE_S
from bot.window.processes import LOW_PRIORITY, LOWEST_PRIORITY
from bot.window.signals import ignore_stop_signals, stop_signals_deferred
from calibration.model.physics import Physics
from vision.errors import UserError

BATCH = 15
PROGRESS_S = 1.0


class Progress(NamedTuple):
    text: str
    physics: Physics


class Published(NamedTuple):
    buffer: int
    description: object


class Failure(NamedTuple):
    reason: str


class BackgroundTrainer:
    """A watcher that feeds the training that `start` makes, which is saved as it goes and on exit.

    What it publishes for `agent` to play by goes into two buffers of shared memory by turns.
    """

    def __init__(self, start: Callable[[], LiveTraining], agent: Agent) -> None:
        # Forking would copy the X connections and the threads that use them.
        context = multiprocessing.get_context("spawn")
        self._buffers: list[Any] = [context.RawArray(c_float, MOST_VALUES) for _ in range(2)]
        receiver, self._moments = context.Pipe(duplex=False)
        self._news, sender = context.Pipe(duplex=False)
        self._agent, self.progress = agent, "starting"
        # As play has corrected them so far.
        self.physics: Physics | None = None
        self._batch: list[Moment] = []
        self._failed = False
        arguments = self._buffers, receiver, sender
        self._process = context.Process(target=_train, args=arguments, daemon=True)
        with stop_signals_deferred(), _working_folder_ignored():
            self._process.start()
        # With one end of each pipe in each process, either sees at once that the other has gone.
        receiver.close()
        sender.close()
        with suppress(psutil.NoSuchProcess):
            psutil.Process(self._process.pid).nice(LOW_PRIORITY)
        # A send waits while the learner is busy. If one fails, the news will say why.
        self._post = ThreadPoolExecutor(1)
        self._post.submit(self._moments.send, start)

    def __enter__(self) -> BackgroundTrainer:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._post.submit(self._moments.send, self._batch)
        self._post.submit(self._moments.close)
        # It cannot get to its last save while its news is unread.
        while not isinstance(news := self._receive(), Failure | None):
            pass
        self._process.join()
        self._post.shutdown()
        self._news.close()
        if self._process.exitcode and kind is None and not self._failed:
            raise self._error(news)

    def __call__(self, turn: Turn) -> None:
        self._batch.append(turn.moment)
        if len(self._batch) >= BATCH or turn.scene.ending:
            self._post.submit(self._moments.send, self._batch)
            self._batch = []
        latest = None
        while wait([self._news], 0):
            match self._receive():
                case Progress(text, physics):
                    self.progress, self.physics = text, physics
                case Published() as published:
                    latest = published
                case failure:
                    raise self._error(failure)
        if latest:
            values = np.frombuffer(self._buffers[latest.buffer], np.float32)
            self._agent.adopt(values, latest.description)

    def _receive(self) -> Progress | Published | Failure | None:
        """None once the learner has gone."""
        try:
            news: Progress | Published | Failure = self._news.recv()
        except EOFError, OSError:
            return None
        return news

    def _error(self, failure: Failure | None) -> UserError:
        self._failed = True
        if not failure:
            self._process.join()
            status = self._process.exitcode or 0
            how = f"by signal {-status}" if status < 0 else f"with status {status}"
            failure = Failure(f"The learning process ended unexpectedly, {how}")
        return UserError(
            f"{failure.reason}. The model is as it was last saved; run again to resume."
        )


@contextmanager
def _working_folder_ignored() -> Iterator[None]:
    """A spawned Python imports from there first, and multiprocessing has no way to pass it -P."""
    name = "PYTHONSAFEPATH"
    before, os.environ[name] = os.environ.get(name), "1"
    try:
        yield
    finally:
        # A launched game may need its own folder.
        if before is None:
            del os.environ[name]
        else:
            os.environ[name] = before


def _train(buffers: list[Any], moments: Connection[Any, Any], news: Connection[Any, Any]) -> None:
    # Ctrl-C must leave it alive for the last save.
    ignore_stop_signals()
    cv2.setNumThreads(1)

    def tell(message: Progress | Published | Failure) -> None:
        with suppress(OSError):
            news.send(message)

    try:
        _learn(moments.recv()(), buffers, moments, tell)
        return
    except OSError as error:
        tell(Failure(f"Could not save the model: {error}"))
    except UserError as error:
        tell(Failure(str(error).rstrip(".")))
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        what = f"{type(error).__name__}: {error}, at {place.filename}:{place.lineno}"
        tell(Failure(f"The learning process failed ({what})"))
    raise SystemExit(1)


def _learn(
    training: LiveTraining,
    buffers: list[Any],
    moments: Connection[Any, Any],
    tell: Callable[[Progress | Published], None],
) -> None:
    """Until play closes the pipe or is killed.

    Only a learner that fills its spare time drops to the lowest priority. Beside busy programs it
    then all but stops, and the game's model goes uncorrected.
    """
    spare, busy, gives_way = 0, True, False
    saved_s = told_s = time.perf_counter()
    while True:
        if (
            made := training.learner.publish(np.frombuffer(buffers[spare], np.float32))
        ) is not None:
            tell(Published(spare, made))
            spare = 1 - spare
        try:
            batch = moments.recv() if moments.poll(0 if busy else 1) else None
        except EOFError, OSError:
            break
        if batch is None:
            busy = training.learner.rehearse()
            if busy and not gives_way:
                psutil.Process().nice(LOWEST_PRIORITY)
                gives_way = True
        else:
            training.learn(batch)
            busy = True
            if time.perf_counter() - told_s > PROGRESS_S:
                tell(Progress(training.progress, training.estimator.profile.physics))
                told_s = time.perf_counter()
        if time.perf_counter() - saved_s > SAVE_S:
            training.save()
            saved_s = time.perf_counter()
    training.save()
