"""Runs a student in a process of its own, so that learning and saving never delay a press."""

import multiprocessing
import queue
import time
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_float
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import cv2
import numpy as np
import psutil

from bot.agent import Moment
from bot.children import LOWEST_PRIORITY
from bot.q.table import MOST_CELLS
from bot.signals import ignore_stop_signals, stop_signals_deferred
from bot.student import SAVE_S, Adopter, Student
from vision.errors import UserError

BATCH = 15
PROGRESS_S = 1.0


class Progress(NamedTuple):
    text: str


class BackgroundTrainer:
    """Trains the student that `enrol` makes, which is saved as it goes and on exit.

    What it publishes for `agent` to play by goes into two buffers of shared memory by turns.
    """

    def __init__(self, enrol: Callable[[], Student], agent: Adopter) -> None:
        # Forking would copy the X connections and the threads that use them.
        context = multiprocessing.get_context("spawn")
        self._buffers: list[Any] = [context.RawArray(c_float, MOST_CELLS) for _ in range(2)]
        self._moments: multiprocessing.Queue[list[Moment] | None] = context.Queue()
        self._news, sender = context.Pipe(duplex=False)
        self._agent, self.progress = agent, "starting"
        self._batch: list[Moment] = []
        arguments = enrol, self._buffers, self._moments, sender
        self._process = context.Process(target=_train, args=arguments, daemon=True)
        with stop_signals_deferred():
            self._process.start()
        psutil.Process(self._process.pid).nice(LOWEST_PRIORITY)
        sender.close()

    def __enter__(self) -> BackgroundTrainer:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._moments.put(self._batch)
        self._moments.put(None)
        self._process.join()
        # Whatever a failed learner left unread must not hold up the exit.
        self._moments.cancel_join_thread()
        while self._process.exitcode and kind is None:
            self._receive()

    def note(self, moment: Moment) -> None:
        self._batch.append(moment)
        if len(self._batch) >= BATCH or moment.scene.ending:
            self._moments.put(self._batch)
            self._batch = []
        news = None
        while self._news.poll():
            news = self._receive() or news
        if news:
            self._agent.adopt(np.frombuffer(self._buffers[news[0]], np.float32), news[1])

    def _receive(self) -> tuple[int, object] | None:
        try:
            news: Progress | tuple[int, object] | str = self._news.recv()
        except EOFError:
            news = "The learning process ended unexpectedly"
        if isinstance(news, str):
            raise UserError(f"{news}. The model is as it was last saved; run again to resume.")
        if isinstance(news, Progress):
            self.progress = news.text
            return None
        return news


def _train(
    enrol: Callable[[], Student],
    buffers: list[Any],
    moments: multiprocessing.Queue[list[Moment] | None],
    news: Connection[Any, Any],
) -> None:
    # Ctrl-C must leave it alive for the last save.
    ignore_stop_signals()
    parent = multiprocessing.parent_process()
    assert parent is not None
    # Or a message that the parent was killed in the middle of would be awaited for ever.
    moments._writer.close()  # type: ignore[attr-defined]
    cv2.setNumThreads(1)
    try:
        student, spare, busy = enrol(), 0, True
        saved_s = told_s = time.perf_counter()
        while parent.is_alive():
            if (made := student.publish(np.frombuffer(buffers[spare], np.float32))) is not None:
                with suppress(BrokenPipeError):
                    news.send((spare, made))
                spare = 1 - spare
            try:
                batch = moments.get(timeout=0 if busy else 1)
            except queue.Empty:
                busy = student.rehearse()
            except EOFError, OSError:
                break
            else:
                if batch is None:
                    break
                student.learn(batch)
                busy = True
                if time.perf_counter() - told_s > PROGRESS_S:
                    with suppress(BrokenPipeError):
                        news.send(Progress(student.progress))
                    told_s = time.perf_counter()
            if time.perf_counter() - saved_s > SAVE_S:
                student.save()
                saved_s = time.perf_counter()
        student.save()
    except OSError as error:
        news.send(f"Could not save the model: {error}")
        raise SystemExit(1) from error
    except UserError as error:
        news.send(str(error).rstrip("."))
        raise SystemExit(1) from error
