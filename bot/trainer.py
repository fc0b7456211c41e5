"""Runs the learner in a process of its own, so that solving and saving never delay a press."""

import math
import multiprocessing
import queue
import signal
import time
from ctypes import c_float
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import psutil

from bot.attach import STOP_SIGNALS
from bot.learner import Learner, Moment
from bot.model import Model
from bot.table import MOST_CELLS, Grid, Table
from calibration.profile import Profile
from vision.errors import UserError

BATCH = 15
SAVE_S = 20.0


def _shared_table(buffer: Any, grid: Grid) -> Table:
    return Table(grid, np.frombuffer(buffer, np.float32, math.prod(grid.shape)).reshape(grid.shape))


class BackgroundTrainer:
    """Trains the model stored at `path`, and saves it there as it goes and on exit.

    The table lives in shared memory, so each update reaches play at once. A newly solved table
    goes into a second buffer, and the two swap.
    """

    def __init__(self, path: Path, profile: Profile) -> None:
        # Forking would copy the X connections and the threads that use them.
        context = multiprocessing.get_context("spawn")
        self._buffers = [context.RawArray(c_float, MOST_CELLS) for _ in range(2)]
        self._moments: multiprocessing.Queue[list[Moment] | None] = context.Queue()
        self._news, sender = context.Pipe(duplex=False)
        self._batch: list[Moment] = []
        arguments = path, profile, self._buffers, self._moments, sender
        self._process = context.Process(target=_train, args=arguments, daemon=True)
        # The learner inherits this mask, so Ctrl-C leaves it alive for the last save.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        self._process.start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        psutil.Process(self._process.pid).nice(19)
        sender.close()

    def __enter__(self) -> "BackgroundTrainer":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._moments.put(self._batch)
        self._moments.put(None)
        self._process.join()
        # Whatever a failed learner left unread must not hold up the exit.
        self._moments.cancel_join_thread()
        while self._process.exitcode and kind is None:
            self._receive()

    def note(self, moment: Moment) -> Table | None:
        self._batch.append(moment)
        if len(self._batch) >= BATCH or moment.scene.ending:
            self._moments.put(self._batch)
            self._batch = []
        table = None
        while self._news.poll():
            table = self._receive()
        return table

    def _receive(self) -> Table:
        try:
            news = self._news.recv()
        except EOFError:
            news = "The learning process ended unexpectedly"
        if isinstance(news, str):
            raise UserError(f"{news}. The model is as it was last saved; run again to resume.")
        buffer, physics, height_bins = news
        return _shared_table(self._buffers[buffer], Grid(physics, height_bins))


def _train(
    path: Path,
    profile: Profile,
    buffers: list[Any],
    moments: "multiprocessing.Queue[list[Moment] | None]",
    news: "Connection[Any, Any]",
) -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    try:
        model = Model.load(path)
        learner = Learner(model, profile)
        published, buffer = None, 0
        saved_s = time.perf_counter()
        while parent.is_alive():
            if model.table is not published:
                buffer = 1 - buffer
                published = _shared_table(buffers[buffer], model.table.grid)
                published.q[:] = model.table.q
                model.table = published
                news.send((buffer, model.memory.physics, published.grid.height_bins))
            try:
                batch = moments.get(timeout=1)
            except queue.Empty:
                continue
            if batch is None:
                break
            learner.learn(batch)
            if time.perf_counter() - saved_s > SAVE_S:
                model.save(path)
                saved_s = time.perf_counter()
        model.save(path)
    except OSError as error:
        news.send(f"Could not save {path}: {error.strerror}")
        raise SystemExit(1) from error
