"""What the hosts of Python clones share. They speak as `piped.py` expects."""

import json
import linecache
import sys
from collections.abc import Iterator
from types import FrameType, SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.clone_referee import names_at

Edges = tuple[int, int, int, int]


class Pipe:
    def __init__(self, recipe: SimpleNamespace) -> None:
        self._state = f"dict(alive=bool({recipe.alive}), score=int({recipe.score}))"
        # The game's own output must stay out of it.
        self._out, sys.stdout = sys.stdout.buffer, sys.stderr

    def exchange(
        self, presenter: FrameType, report: dict[str, Any], rgba: bytes
    ) -> Iterator[tuple[str, bool, int, int]]:
        """Sends a frame, and gives the inputs that answer it."""
        state = eval(self._state, names_at(presenter))
        self._out.writelines([json.dumps(report | state).encode(), b"\n", rgba])
        self._out.flush()
        inputs = map(str.split, filter(None, input().split(",")))
        return ((name, down == "1", int(x), int(y)) for name, down, x, y in inputs)


def described(frame: FrameType) -> str:
    """The two innermost calls that led to a stroke, each as its function and its line of source."""
    return " < ".join(
        f"{call.f_code.co_qualname}: "
        + linecache.getline(call.f_code.co_filename, call.f_lineno).strip()
        for call in (frame, frame.f_back or frame)
    )


def opaque_parts(alpha: NDArray[Any]) -> list[Edges]:
    """One for each run of rows, since a sprite may hold both halves of a pipe."""
    opaque = alpha >= 128
    changes = np.flatnonzero(np.diff(opaque.any(axis=1), prepend=False, append=False))
    parts = []
    for top, bottom in changes.reshape(-1, 2).tolist():
        columns = np.flatnonzero(opaque[top:bottom].any(axis=0)).tolist()
        parts.append((columns[0], columns[-1] + 1, top, bottom))
    return parts


def moved(parts: list[Edges], x: int, y: int) -> list[Edges]:
    return [(x + left, x + right, y + top, y + bottom) for left, right, top, bottom in parts]
