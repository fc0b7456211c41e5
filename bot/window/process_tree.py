"""A program and all that it has started, known by more than an id that may be reused."""

import os
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import psutil

PATIENCE_S, POLL_S = 3.0, 0.01

if sys.platform == "win32":

    def is_under(pid: int, leader: int) -> bool:
        with suppress(psutil.Error):
            return leader in (pid, psutil.Process(pid).ppid())
        return False

else:

    def is_under(pid: int, leader: int) -> bool:
        with suppress(ProcessLookupError, PermissionError):
            return os.getsid(pid) == leader
        return False


def birth_of(pid: int) -> tuple[int, float]:
    # Linux counts from the boot, whose own time shifts whenever the clock is set.
    since_s = psutil.boot_time() if sys.platform == "linux" else 0
    return pid, round(psutil.Process(pid).create_time() - since_s, 2)


@dataclass
class ProcessTree:
    """`mark` is a variable in the environment, which stays with one that leaves the session."""

    mark: str
    # The id of the first process, and when that began.
    leader: tuple[int, float] | None = None

    def check_leader(self) -> None:
        """Forget the id once none of the tree holds it, since another may then be given it."""
        if leader := self.leader:
            try:
                held = birth_of(leader[0]) == leader
            except psutil.Error:
                held = any(is_under(pid, leader[0]) for pid in psutil.pids() if pid)
            self.leader = leader if held else None

    def members(self) -> set[psutil.Process]:
        self.check_leader()
        found: set[psutil.Process] = set()
        leader = self.leader
        for pid in filter(None, psutil.pids()):
            with suppress(psutil.Error, OSError):
                process = psutil.Process(pid)
                led = leader and is_under(pid, leader[0])
                if (led or self.mark in process.environ()) and process not in found:
                    found |= {process, *process.children(recursive=True)}
        return set(filter(_is_alive, found))


def end(trees: Iterable[ProcessTree]) -> None:
    """Ask first. psutil signals a process only if it still is the one that was found."""
    trees, limit_s = list(trees), time.monotonic() + PATIENCE_S
    members = {member for tree in trees for member in tree.members()}
    try:
        for member in members:
            with suppress(psutil.Error):
                member.terminate()
        while any(map(_is_alive, members)) and time.monotonic() < limit_s:
            time.sleep(POLL_S)
    finally:
        for member in members.union(*(tree.members() for tree in trees)):
            with suppress(psutil.Error):
                member.kill()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
