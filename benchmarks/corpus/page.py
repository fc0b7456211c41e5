"""A browser clone, stepped on a fake clock on a display of its own."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import mss
import numpy as np

from benchmarks.browser import edited, serving
from benchmarks.corpus.devtools import Tab, bare_window
from benchmarks.corpus.recipe import Recipe
from benchmarks.corpus.shots import Box, Input, Shot
from bot.window.processes import virtual_display
from vision.picture import Image

# Real time for the images and fonts that a page asks for once it has loaded.
SETTLE_S = 1.0
# The longest real wait for a frame to reach the display.
PATIENCE_S = 20.0
# An alert stops its page for this many frames.
ALERT_FRAMES = 60
# The `key`, `code` and `keyCode` of each X key name.
KEYS = {"space": (" ", "Space", 32), "Return": ("Enter", "Enter", 13)}
STEP = """(async () => {{
  fakeClock.advance({ms});
  const {{leaving, alerted}} = fakeClock;
  const report = {{...({strokes}), leaving, alerted, stamp: fakeClock.stamp()}};
  try {{
    return {{...report, alive: !!({alive}), score: Math.floor({score}) || 0}};
  }} catch (notLoadedYet) {{
    return {{...report, alive: false, score: 0}};
  }}
}})()"""


class PageGame:
    def __init__(self, tab: Tab, screen: mss.MSS, recipe: Recipe, address: str) -> None:
        self._tab, self._address, self._loaded = tab, address, False
        self._frame_s = 1 / recipe.display_hz
        self._last = Shot(self._frame_s)
        self._frozen: list[Shot] = []
        strokes = recipe.elements or "strokes.onCanvas()"
        self._step = STEP.format(
            ms=1000 * self._frame_s, strokes=strokes, alive=recipe.alive, score=recipe.score
        )
        self._screen = screen
        self._window = {"left": 0, "top": 0, "width": recipe.size[0], "height": recipe.size[1]}
        tab.call("Emulation.setFocusEmulationEnabled", enabled=True)
        tab.call("Page.enable")
        patterns = json.dumps({"bird": recipe.bird, "obstacles": recipe.obstacle})
        scripts = [Path(__file__).with_name(f"page_{name}.js") for name in ("clock", "strokes")]
        sources = [*map(Path.read_text, scripts), f"window.strokes = watchStrokes({patterns});"]
        tab.call("Page.addScriptToEvaluateOnNewDocument", source="\n".join(sources))

    def step(self, inputs: Sequence[Input]) -> Shot:
        if self._frozen:
            return self._frozen.pop()
        if not self._loaded:
            self._load()
        for event in inputs:
            self._send(event)
        report = self._tab.evaluate(self._step)
        shot = Shot(
            self._frame_s,
            self._picture(report["stamp"]),
            alive=report["alive"],
            score=report["score"],
            field=Box(*report["field"]) if "field" in report else None,
            bird=[Box(*edges) for edges in report.get("bird", ())],
            obstacles=[Box(*edges) for edges in report.get("obstacles", ())],
        )
        self._loaded = not report["leaving"]
        if report["alerted"]:
            # What the page does after its alert cannot show until that is over.
            self._frozen = [replace(self._last, alive=False)] * ALERT_FRAMES
            return self._frozen.pop()
        self._last = replace(shot, alive=False) if report["leaving"] else shot
        return self._last

    def _picture(self, stamp: list[int]) -> Image:
        """The window once its corner has this colour. DevTools' screenshots cost far more."""
        limit_s = time.perf_counter() + PATIENCE_S
        while list(self._screen.grab(self._window | {"width": 1, "height": 1}).rgb) != stamp:
            if time.perf_counter() > limit_s:
                raise RuntimeError("The page's frame did not reach the display.")
            time.sleep(0.002)
        image = cv2.cvtColor(np.asarray(self._screen.grab(self._window)), cv2.COLOR_BGRA2BGR)
        image[0, 0] = image[0, 1]
        return image

    def _load(self) -> None:
        self._tab.call("Page.navigate", url=self._address)
        self._tab.wait_for("Page.loadEventFired")
        self._tab.call("Animation.setPlaybackRate", playbackRate=0)
        time.sleep(SETTLE_S)

    def _send(self, event: Input) -> None:
        if event.name == "click":
            kind = "mousePressed" if event.down else "mouseReleased"
            click = {"x": event.x, "y": event.y, "button": "left", "clickCount": 1}
            self._tab.call("Input.dispatchMouseEvent", type=kind, **click)
        else:
            key, code, number = KEYS[event.name]
            kind = "keyDown" if event.down else "keyUp"
            self._tab.call(
                "Input.dispatchKeyEvent",
                type=kind,
                key=key,
                code=code,
                windowsVirtualKeyCode=number,
            )


@contextmanager
def page_game(recipe: Recipe, folder: Path) -> Iterator[PageGame]:
    with (
        serving(folder, edited(folder, recipe.edits), lambda _: None) as site,
        virtual_display() as display,
        bare_window(recipe.size, display) as tab,
        mss.MSS(display=display) as screen,
    ):
        yield PageGame(tab, screen, recipe, f"{site}/{recipe.page}")
