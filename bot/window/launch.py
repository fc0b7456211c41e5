"""A game that flappybot starts itself, and starts again whenever it exits."""

import os
import subprocess
import threading
import time
from collections import deque
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial

import psutil

from bot.window.process_tree import is_under
from bot.window.processes import X11_ONLY, running
from vision.capture import selection
from vision.capture.camera import Closure
from vision.capture.grabber import Grabber
from vision.capture.live_screen import COVERED, GONE, MINIMISED, UNFOCUSED, LiveScreen
from vision.capture.selection import Target
from vision.desktop import Desktop, Window, WindowClosed
from vision.errors import UserError
from vision.picture import SMALLEST_SIDE, Rect

OPEN_LIMIT_S = 30.0
POLL_S = 0.02
# A browser takes a moment to give its window the page's title, and SDL may replace its first.
SETTLE_S = 0.8
# How long a window takes to close, and its game to exit after that.
LEAVING_S, EXIT_S = 0.3, 0.5


class LaunchedGame:
    """`command` is a shell command. With `title`, the window need not be of its processes."""

    def __init__(self, desktop: Desktop, command: str, title: str | None = None) -> None:
        self._desktop, self._command, self._title = desktop, command, title
        self._running = ExitStack()
        self.start()

    def start(self) -> None:
        self.close()
        self._strangers = {window.id for window in self._desktop.windows()}
        self.process = self._running.enter_context(
            running(
                self._command,
                shell=True,
                bufsize=0,
                env=os.environ | X11_ONLY,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
        )
        # Only the end of what it prints is kept, so a talkative game fills no disk.
        self._output: deque[bytes] = deque(maxlen=64)
        self._reader = threading.Thread(target=self._listen, daemon=True)
        self._reader.start()
        self._started_s = time.perf_counter()

    def _listen(self) -> None:
        pipe, output = self.process.stdout, self._output
        assert pipe is not None
        # The pipe is closed under it when the game is ended.
        with suppress(ValueError, OSError):
            for chunk in iter(partial(pipe.read, 4096), b""):
                output.append(chunk)

    def close(self) -> None:
        self._running.close()

    def find(self) -> Target | None:
        """The largest window that the command has opened, if it has yet."""
        new = [window for window in self._desktop.windows() if window.id not in self._strangers]
        own = selection.titled(new, self._title) if self._title else filter(self._is_own, new)
        targets = []
        for window in own:
            with suppress(WindowClosed):
                if min(self._desktop.bounds(window)[2:]) >= SMALLEST_SIDE:
                    targets.append(selection.whole(self._desktop, window))
        return max(targets, key=lambda target: target.size[0] * target.size[1], default=None)

    def first_window(self) -> Target:
        """Wait until the window has settled. The game may have exited by then."""
        target, since_s = None, 0.0
        while not target or time.perf_counter() - since_s < SETTLE_S:
            found = self.find()
            if found and found != target:
                resized = not target or found.size != target.size
                target = found
                if resized or time.perf_counter() - self._started_s < 3 * SETTLE_S:
                    since_s = time.perf_counter()
            elif not target:
                self.require_hope()
            time.sleep(POLL_S)
        return target

    @property
    def is_overdue(self) -> bool:
        return time.perf_counter() - self._started_s > OPEN_LIMIT_S

    def require_hope(self) -> None:
        """Raise if the window that is awaited will not come."""
        status = self.process.poll()
        # A launcher may exit and leave the game running, or hand it to a program that is.
        if status is not None and (status or not (self._title or self._has_survivors())):
            problem = f"exited with status {status} before it showed a window"
        elif self.is_overdue:
            problem = f"showed no window in {OPEN_LIMIT_S:.0f} s"
        else:
            return
        self._reader.join(EXIT_S)
        *_, last = ["", *b"".join(list(self._output)).decode(errors="replace").strip().splitlines()]
        raise UserError(
            f"The command {self._command!r} {problem}{f' ({last[:200]!r})' if last else ''}. "
            "Check that it opens the game. If it hands the game to a browser that is already "
            "running, add --window TITLE."
        )

    def _has_survivors(self) -> bool:
        return any(is_under(pid, self.process.pid) for pid in psutil.pids() if pid)

    def _is_own(self, window: Window) -> bool:
        with suppress(psutil.NoSuchProcess):
            parents = psutil.Process(window.pid).parents() if window.pid else []
            pids = [window.pid or 0, *(parent.pid for parent in parents)]
            return any(is_under(pid, self.process.pid) for pid in pids if pid)
        return False


class RelaunchingScreen(LiveScreen):
    """While the game is away, it reports why."""

    def __init__(
        self, desktop: Desktop, target: Target, capture: Grabber, game: LaunchedGame
    ) -> None:
        super().__init__(desktop, target, capture)
        self._game, self._clear_s, self._paused = game, time.perf_counter(), False

    @property
    def obstacle(self) -> str:
        """A closing window is not a hidden one, so nothing is said until it is clear which."""
        leaving = self._obstacle in (MINIMISED, GONE)
        waiting = leaving and time.perf_counter() - self._clear_s < LEAVING_S
        return "" if waiting else self._obstacle

    def bring_to_front(self) -> None:
        with suppress(WindowClosed):
            super().bring_to_front()

    def keep_up(self, watched: Rect, essential: Rect) -> None:
        try:
            if self.closed:
                self._await_return()
            if not self.closed:
                super().keep_up(watched, essential)
                self._note_pause()
        except WindowClosed:
            # A new window would take the focus from whatever the user has turned to.
            if self._paused:
                raise
            self._obstacle = GONE
            # The window goes first. Only the exit status tells a crash from a death.
            with suppress(subprocess.TimeoutExpired):
                self._game.process.wait(EXIT_S)
            self.closed = Closure.CRASHED if self._game.process.poll() else Closure.QUIT
            # It may only have swapped one window for another.
            if not self._game.find():
                self._game.start()

    def relaunch(self) -> None:
        self._obstacle, self.closed, self._clear_s = GONE, Closure.CRASHED, time.perf_counter()
        self._game.start()

    def _note_pause(self) -> None:
        if not self._obstacle:
            self._clear_s, self._paused = time.perf_counter(), False
        elif self._obstacle in (COVERED, UNFOCUSED):
            self._paused = time.perf_counter() - self._clear_s > LEAVING_S

    def _await_return(self) -> None:
        target = self._game.find()
        if target and target.window.application != self.window.application:
            target = None
        if target and target.size == self.target.size:
            self.target = replace(self.target, window=target.window)
            super().bring_to_front()
            self.closed, self._clear_s = None, time.perf_counter()
        elif target and self._game.is_overdue:
            raise UserError(
                "The game came back at {}x{}, not {}x{}. Give it a fixed size, or run again to "
                "measure it at the new one.".format(*target.size, *self.target.size)
            )
        else:
            self._game.require_hope()
