"""Runs a pygame clone off screen on a fake clock, and notes what it draws.

python -m benchmarks.corpus.pygame_host FOLDER RECIPE_JSON
"""

import json
import os
import random
import re
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import pygame
from numpy.typing import NDArray

from benchmarks.clone_referee import run_python
from benchmarks.corpus.hosting import Edges, Pipe, described, moved, opaque_parts

# A loop that presents frames without waiting still takes time.
UNPACED_FRAME_S = 1 / 60


class FakeTime:
    def __init__(self) -> None:
        self.now_s = 0.0

    def sleep(self, seconds: float) -> None:
        self.now_s += max(0, seconds)

    def clock(self) -> SimpleNamespace:
        ticked_s = self.now_s

        def tick(fps: float = 0) -> int:
            nonlocal ticked_s
            self.sleep(ticked_s + (fps and 1 / fps) - self.now_s)
            took_s, ticked_s = self.now_s - ticked_s, self.now_s
            return round(1000 * took_s)

        return SimpleNamespace(tick=tick)

    def install(self) -> None:
        vars(time).update(sleep=self.sleep, perf_counter=lambda: self.now_s)
        vars(pygame.time).update(Clock=self.clock, get_ticks=lambda: int(1000 * self.now_s))
        vars(pygame.time).update(dict.fromkeys(["delay", "wait"], lambda ms: self.sleep(ms / 1000)))


class FakeDevices:
    def __init__(self) -> None:
        self._keys: dict[int, bool] = defaultdict(bool)
        self._clicking, self._point = False, (0, 0)

    def send(self, name: str, down: bool, x: int, y: int) -> None:
        if name == "click":
            self._clicking, self._point = down, (x, y)
            kind = pygame.MOUSEBUTTONDOWN if down else pygame.MOUSEBUTTONUP
            pygame.event.post(pygame.Event(kind, button=pygame.BUTTON_LEFT, pos=self._point))
        else:
            self._keys[key := pygame.key.key_code(name)] = down
            pygame.event.post(pygame.Event(pygame.KEYDOWN if down else pygame.KEYUP, key=key))

    def install(self) -> None:
        vars(pygame.key).update(get_pressed=lambda: self._keys)
        vars(pygame.mouse).update(
            get_pressed=lambda: (self._clicking, False, False), get_pos=lambda: self._point
        )


class Strokes:
    """Those on any surface of the window's size, since some games draw on one and copy it."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self._patterns = patterns
        self.window = pygame.Surface((0, 0))
        self._shown: dict[str, list[Edges]] = {}
        self._fresh: dict[str, list[Edges]] = defaultdict(list)
        self._wiped = False

    def presented(self) -> dict[str, list[Edges]]:
        # A game that only adds to its last picture still shows what was in that.
        if self._fresh or self._wiped:
            self._shown = self._fresh
        self._fresh, self._wiped = defaultdict(list), False
        return self._shown

    def note(self, target: pygame.Surface, area: pygame.Rect, sprite: Any = None) -> None:
        if target.get_abs_parent().size != self.window.size:
            return
        self._wiped |= 2 * area.w * area.h >= target.width * target.height
        description = described(sys._getframe(2))
        for role, pattern in self._patterns.items():
            if area and re.search(pattern, description):
                x, y = area.move(target.get_abs_offset()).topleft
                parts = opaque_parts(_alpha(sprite)) if sprite else [(0, area.w, 0, area.h)]
                self._fresh[role] += moved(parts, x, y)

    def install(self) -> None:
        note = self.note

        class Watched(pygame.Surface):
            def blit(self, source: Any, dest: Any = (0, 0), *more: Any, **options: Any) -> Any:
                note(self, pygame.Rect(dest[0], dest[1], *source.get_size()), source)
                return super().blit(source, dest, *more, **options)

            def blits(self, blit_sequence: Any, *more: Any, **options: Any) -> Any:
                blits = list(blit_sequence)
                for source, dest, *_ in blits:
                    note(self, pygame.Rect(dest[0], dest[1], *source.get_size()), source)
                return super().blits(blits, *more, **options)

            def fill(self, *arguments: Any, **options: Any) -> pygame.Rect:
                note(self, area := super().fill(*arguments, **options))
                return area

        def watched(draw: Callable[..., pygame.Rect]) -> Callable[..., pygame.Rect]:
            def drawn(target: pygame.Surface, *arguments: Any, **options: Any) -> pygame.Rect:
                note(target, area := draw(target, *arguments, **options))
                return area

            return drawn

        def set_mode(*arguments: Any, **options: Any) -> pygame.Surface:
            self.window = Watched(open_window(*arguments, **options).size, 0, 32)
            return self.window

        open_window = pygame.display.set_mode
        vars(pygame).update(Surface=Watched)
        vars(pygame.display).update(set_mode=set_mode, get_surface=lambda: self.window)
        for shape in "rect", "circle", "ellipse", "polygon":
            setattr(pygame.draw, shape, watched(getattr(pygame.draw, shape)))


def _alpha(sprite: pygame.Surface) -> NDArray[Any]:
    return (pygame.surfarray.array_alpha(sprite) & pygame.surfarray.array_colorkey(sprite)).T


def main(folder: str, description: str) -> None:
    recipe = SimpleNamespace(**json.loads(description))
    pipe = Pipe(recipe)
    clock, devices, presented_s = FakeTime(), FakeDevices(), 0.0
    strokes = Strokes({"bird": recipe.bird, "obstacles": recipe.obstacle})

    def present(*_: object) -> None:
        nonlocal presented_s
        # Starting up may have waited on the fake clock, for a real thing and so for long.
        presented_s = presented_s or clock.now_s
        if clock.now_s == presented_s:
            clock.sleep(UNPACED_FRAME_S)
        report = {"took_s": clock.now_s - presented_s, "size": strokes.window.size}
        presented_s, rgba = clock.now_s, pygame.image.tobytes(strokes.window, "RGBA")
        for event in pipe.exchange(sys._getframe(1), {**report, **strokes.presented()}, rgba):
            devices.send(*event)

    for fake in clock, devices, strokes:
        fake.install()
    vars(pygame.display).update(flip=present, update=present)
    random.seed(os.environ["CORPUS_SEED"])
    run_python(recipe, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
