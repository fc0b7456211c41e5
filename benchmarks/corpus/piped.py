"""A desktop clone, stepped through the standard streams of its host.

For each frame the host writes a line of JSON and then the window's RGBA pixels. It then waits for
a line of inputs, such as "space 0 0 0,click 1 144 230".
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np

from benchmarks.arena import ROOT
from benchmarks.clone_referee import love_copy, preloaded
from benchmarks.corpus.recipe import Recipe
from benchmarks.corpus.shots import Box, Input, Shot
from bot.window.processes import X11_ONLY, running, virtual_display
from vision.capture.camera import Closure

# A game that has exited is away for this many looks, each so long.
ABSENT_LOOKS, LOOK_S = 14, 0.05
SILENT = {"SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


class PipedGame:
    def __init__(
        self, recipe: Recipe, command: list[str], environment: dict[str, str], stack: ExitStack
    ) -> None:
        self._recipe = recipe
        self._command, self._environment, self._stack = command, environment, stack
        self._host: subprocess.Popen[bytes] | None = None
        self._launches = 0
        self._absence: list[Shot] = []

    def step(self, inputs: Sequence[Input]) -> Shot:
        if self._absence:
            return self._absence.pop()
        host = self._host or self._launch()
        assert host.stdin and host.stdout
        if host is self._host:
            line = ",".join(f"{name} {down:d} {x} {y}" for name, down, x, y in inputs)
            host.stdin.write(f"{line}\n".encode())
            host.stdin.flush()
        if not (report_line := host.stdout.readline()):
            if host is not self._host:
                raise RuntimeError("The game ended before it presented a frame.")
            closed = Closure.CRASHED if host.wait() else Closure.QUIT
            self._host, self._absence = None, [Shot(LOOK_S, closed=closed)] * ABSENT_LOOKS
            return self._absence.pop()
        self._host, report = host, json.loads(report_line)
        if fields := report.get("fields"):
            report["alive"], report["score"] = eval(
                f"{self._recipe.alive}, {self._recipe.score}", fields
            )
        width, height = report["size"]
        pixels = np.frombuffer(host.stdout.read(4 * width * height), np.uint8)
        return Shot(
            report["took_s"],
            cv2.cvtColor(pixels.reshape(height, width, 4), cv2.COLOR_RGBA2BGR),
            alive=report["alive"],
            score=report["score"],
            field=Box(0, width, 0, height),
            bird=[Box(*edges) for edges in report.get("bird", ())],
            obstacles=[Box(*edges) for edges in report.get("obstacles", ())],
        )

    def _launch(self) -> subprocess.Popen[bytes]:
        self._launches += 1
        environment = os.environ | SILENT | self._environment | {"CORPUS_SEED": str(self._launches)}
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        host = running(self._command, env=environment, cwd=ROOT, **streams)
        return self._stack.enter_context(host)


@contextmanager
def piped_game(recipe: Recipe, folder: Path) -> Iterator[PipedGame]:
    here, folder = Path(__file__).parent, folder.resolve()
    with ExitStack() as stack:
        environment = {"CORPUS_BIRD": recipe.bird, "CORPUS_OBSTACLE": recipe.obstacle}
        if recipe.love or recipe.tk or recipe.swing:
            environment |= X11_ONLY | {"DISPLAY": stack.enter_context(virtual_display())}
        else:
            environment["SDL_VIDEODRIVER"] = "dummy"
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if recipe.love:
            host = (here / "love_host.lua").read_text("utf-8")
            copy = love_copy(SimpleNamespace(**recipe.model_dump()), folder, scratch, host)
            command = ["love", str(copy)]
        elif recipe.swing:
            swing = folder, here / "SwingHost.java", recipe.swing, recipe.tick_s
            command = ["java", "-cp", *map(str, swing)]
        elif recipe.sdl:
            command = preloaded(folder / recipe.sdl, here / "sdl_host.c", scratch)
        else:
            module = "benchmarks.corpus." + ("tk_host" if recipe.tk else "pygame_host")
            command = [sys.executable, "-m", module, str(folder), recipe.model_dump_json()]
        yield PipedGame(recipe, command, environment, stack)
