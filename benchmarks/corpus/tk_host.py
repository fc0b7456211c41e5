"""Runs a Tk clone on a fake clock, and notes where its canvas shows its images.

python -m benchmarks.corpus.tk_host FOLDER RECIPE_JSON
"""

import json
import os
import random
import re
import sched
import sys
import threading
import tkinter
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import mss
import numpy as np
from PIL import Image, ImageTk

from benchmarks.clone_referee import run_python
from benchmarks.corpus.hosting import Edges, Pipe, described, moved, opaque_parts

FRAME_S = 1 / 60


class Strokes:
    """An item is described by the calls that created it."""

    def __init__(self, patterns: dict[str, str]) -> None:
        self._patterns = patterns
        self._items: list[tuple[str, tkinter.Canvas, int, list[Edges]]] = []

    def shown(self) -> dict[str, list[Edges]]:
        strokes: dict[str, list[Edges]] = {role: [] for role in self._patterns}
        for role, canvas, item, parts in self._items:
            if box := canvas.bbox(item):
                x, y = box[0] - round(canvas.canvasx(0)), box[1] - round(canvas.canvasy(0))
                strokes[role] += moved(parts, canvas.winfo_rootx() + x, canvas.winfo_rooty() + y)
        return strokes

    def install(self) -> None:
        create = tkinter.Canvas.create_image

        def create_image(canvas: tkinter.Canvas, *place: Any, **options: Any) -> int:
            item = create(canvas, *place, **options)
            for role, pattern in self._patterns.items():
                if re.search(pattern, described(sys._getframe(1))):
                    alpha = np.asarray(ImageTk.getimage(options["image"]))[..., 3]
                    self._items.append((role, canvas, item, opaque_parts(alpha)))
            return item

        _replace(tkinter.Canvas, create_image=create_image)


def _replace(owner: type, **methods: Callable[..., object]) -> None:
    for name, method in methods.items():
        setattr(owner, name, method)


def main(folder: str, description: str) -> None:
    recipe = SimpleNamespace(**json.loads(description))
    pipe, screen, (width, height) = Pipe(recipe), mss.MSS(), recipe.size
    strokes = Strokes({"bird": recipe.bird, "obstacles": recipe.obstacle})
    now_s = 0.0
    timers = sched.scheduler(lambda: now_s, lambda _: None)

    def mainloop(window: tkinter.Tk) -> None:
        nonlocal now_s
        while True:
            end_s = now_s + FRAME_S
            while timers.queue and timers.queue[0].time <= end_s:
                now_s = timers.queue[0].time
                timers.run(blocking=False)
            now_s = end_s
            window.update()
            # A round trip, after which the server has drawn it all.
            window.winfo_pointerxy()
            bgra = screen.grab({"left": 0, "top": 0, "width": width, "height": height}).bgra
            rgba = (
                Image.frombytes("RGB", recipe.size, bgra, "raw", "BGRX").convert("RGBA").tobytes()
            )
            report = {"took_s": FRAME_S, "size": recipe.size, **strokes.shown()}
            for name, down, *_ in pipe.exchange(sys._getframe(1), report, rgba):
                window.event_generate(f"<{'KeyPress' if down else 'KeyRelease'}-{name}>")

    strokes.install()
    _replace(
        tkinter.Misc,
        mainloop=mainloop,
        after=lambda _, ms, callback, *values: timers.enter(ms / 1000, 0, callback, values),
        after_cancel=lambda _, timer: timers.cancel(timer),
    )
    # Threads that only set timers going would race with the fake clock.
    _replace(threading.Thread, start=lambda thread: thread.run())
    random.seed(os.environ["CORPUS_SEED"])
    run_python(recipe, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
