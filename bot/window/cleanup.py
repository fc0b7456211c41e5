"""A process that cleans up if flappybot is killed: it releases keys, and ends what was started.

It reads notes until its stdin ends, as that does however the writer dies. It imports little, since
a held key begins to repeat within a fraction of a second.
"""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

lazy from pynput import keyboard, mouse
lazy from Xlib import X
lazy from Xlib.display import Display

from bot.window.process_tree import ProcessTree, end
from bot.window.signals import ignore_stop_signals, stop_signals_deferred

# No id is given out again this soon.
CHECK_S = 0.5
# The working folder may have a `bot.py` of the user's.
PROGRAM = "import sys; sys.path.insert(0, sys.argv[1]); from bot.window.cleanup import main; main()"

if sys.platform == "win32":
    DETACHED: dict[str, Any] = {"creationflags": subprocess.CREATE_NO_WINDOW}
else:
    DETACHED: dict[str, Any] = {"start_new_session": True}


class Cleanup:
    """One serves the whole process, for as long as anything has a use for it."""

    _shared: ClassVar[Cleanup | None] = None
    _lock = threading.Lock()

    def __init__(self) -> None:
        self._users = 0
        with stop_signals_deferred():
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", PROGRAM, str(Path(__file__).parents[2])],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                **DETACHED,
            )
        assert self._process.stdin
        self._notes = self._process.stdin

    @classmethod
    @contextmanager
    def shared(cls) -> Iterator[Cleanup]:
        with cls._lock:
            cleanup = cls._shared = cls._shared or cls()
            cleanup._users += 1
        try:
            yield cleanup
        finally:
            with cls._lock:
                cleanup._users -= 1
                if not cleanup._users:
                    cls._shared = None
                    cleanup._notes.close()
                    cleanup._process.wait()

    @classmethod
    def disown(cls) -> None:
        """A forked copy would keep the pipe open after the original has died."""
        if cls._shared:
            cls._shared._notes.close()
        cls._shared, cls._lock = None, threading.Lock()

    def note_family(self, tree: ProcessTree) -> None:
        self._write("tree", tree.mark, tree.leader)

    def forget_family(self, tree: ProcessTree) -> None:
        self._write("ended", tree.mark, None)

    def note_held(self, display: str, switches: Sequence[tuple[bool, int, int]]) -> None:
        self._write("held", display, switches)

    def _write(self, *note: object) -> None:
        # Play goes on without it, if someone has killed it.
        with suppress(OSError, ValueError):
            self._notes.write(json.dumps(note).encode() + b"\n")


if sys.platform != "win32":
    os.register_at_fork(after_in_child=Cleanup.disown)


def main() -> None:
    ignore_stop_signals()
    trees: dict[str, ProcessTree] = {}
    held: dict[str, list[tuple[bool, int, int]]] = {}
    threading.Thread(target=_keep_checking, args=[trees], daemon=True).start()
    for kind, name, value in map(json.loads, sys.stdin.buffer):
        if kind == "held":
            held[name] = value
        elif kind == "tree":
            trees[name] = ProcessTree(name, value and tuple(value))
        else:
            del trees[name]
    for display, switches in held.items():
        # The display may have gone too, and nobody is left to tell.
        with suppress(Exception):
            _release(display, switches)
    end(trees.values())


def _keep_checking(trees: dict[str, ProcessTree]) -> None:
    while True:
        time.sleep(CHECK_S)
        for tree in list(trees.values()):
            tree.check_leader()


def _release(display: str, switches: list[tuple[bool, int, int]]) -> None:
    for is_button, code, scan in switches:
        if sys.platform == "linux":
            connection: Any = Display(display)
            connection.xtest_fake_input(X.ButtonRelease if is_button else X.KeyRelease, code)
            connection.sync()
        elif is_button:
            mouse.Controller().release((mouse.Button.left, mouse.Button.right)[code])
        else:
            extra = {"_scan": scan} if scan else {}
            keyboard.Controller().release(keyboard.KeyCode.from_vk(code, **extra))
