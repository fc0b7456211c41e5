"""Runs a clone with its files unchanged, and logs each change in its true state.

    python -m benchmarks.clone_referee LOG FOLDER CLONE_JSON

Times are `perf_counter`, which on Linux every process shares.
"""

import json
import os
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType, SimpleNamespace
from typing import Any
lazy import tkinter

lazy import pygame

from benchmarks.browser import PAGES, chromium, edited, serving

# Whether the bird is alive, the score, and "crash", "misclick" or nothing.
Log = Callable[[bool, int, str], None]

SWING_REFEREE = Path(__file__).with_name("SwingReferee.java")
SDL_REFEREE = Path(__file__).with_name("sdl_referee.c")
# Tk presents no frames, so its games are looked at this often.
LOOK_MS = 10
PAGE_REFEREE = """<script>{
  let told = "";
  const tell = (...state) => navigator.sendBeacon("/", JSON.stringify([Date.now(), ...state]));
  const watch = () => {
    requestAnimationFrame(watch);
    try {
      const now = [!!(ALIVE), Math.floor(SCORE)];
      if (String(now) != told) tell(...now, "");
      told = String(now);
    } catch (notLoadedYet) {}
  };
  watch();
  addEventListener("pagehide", () => tell(false, 0, ""));
  addEventListener("click", e => e.target.closest("a") && tell(false, 0, "misclick"), true);
}</script>"""
LOVE_REFEREE = """
local draw, told, due = love.draw, "", 0
function love.draw()
  draw()
  if FPS > 0 then
    due = math.max(due + 1 / FPS, love.timer.getTime())
    love.timer.sleep(due - love.timer.getTime())
  end
  local now = string.format("[%s, %d]", tostring(ALIVE), SCORE or 0)
  if now ~= told then told = now; print(now); io.stdout:flush() end
end
"""


def names_at(presenter: FrameType) -> dict[str, Any]:
    """What a clone's expressions see, when this function presents a frame."""
    caller = presenter.f_back.f_locals if presenter.f_back else {}
    return {"where": presenter.f_code.co_name, "score": 0, **caller, **presenter.f_locals}


def run_python(clone: SimpleNamespace, folder: Path) -> None:
    os.chdir(folder)
    sys.argv[1:] = clone.arguments
    if clone.tk:
        # It may look for its files beside itself.
        os.chdir((folder / clone.tk).parent)
        # One that fills the screen then has this size on any display.
        for side, length in zip(("width", "height"), clone.size, strict=True):
            setattr(tkinter.Misc, f"winfo_screen{side}", lambda _, length=length: length)
    script = clone.script or clone.tk
    sys.path.insert(0, str((folder / script).parent if script else folder))
    if script:
        runpy.run_path(str(folder / script), run_name="__main__")
    else:
        runpy.run_module(clone.module, run_name="__main__")


def referee_python(clone: SimpleNamespace, folder: Path, log: Log) -> None:
    state = compile(f"(bool({clone.alive}), int({clone.score}), {clone.misclicks})", "", "eval")
    told = False, 0, 0

    def look(presenter: FrameType) -> None:
        nonlocal told
        now = eval(state, names_at(presenter))
        if now != told:
            log(now[0], now[1], "misclick" * (now[2] > told[2]))
        told = now

    (_watch_tk if clone.tk else _watch_pygame)(look)
    try:
        run_python(clone, folder)
    except Exception:
        log(False, told[1], "crash")
        raise


def _watch_pygame(look: Callable[[FrameType], None]) -> None:
    flip = pygame.display.flip

    def present(*_: object) -> None:
        flip()
        look(sys._getframe(1))

    pygame.display.flip = pygame.display.update = present


def _watch_tk(look: Callable[[FrameType], None]) -> None:
    run = tkinter.Misc.mainloop

    def mainloop(window: tkinter.Misc) -> None:
        def look_again(caller: FrameType) -> None:
            window.after(LOOK_MS, look_again, caller)
            look(caller)

        look_again(sys._getframe(1))
        run(window)

    tkinter.Misc.mainloop = mainloop  # type: ignore[method-assign, assignment]


def love_copy(clone: SimpleNamespace, folder: Path, scratch: Path, addition: str) -> Path:
    """LÖVE has no hook from outside, so a referee goes at the end of a copy's main file."""
    copy = shutil.copytree(folder / clone.love, scratch / "game")
    with (copy / "main.lua").open("a") as main_file:
        main_file.write(filled(addition, clone))
    return copy


def referee_love(clone: SimpleNamespace, folder: Path, log: Log) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        copy = love_copy(clone, folder, Path(scratch), LOVE_REFEREE.replace("FPS", str(clone.fps)))
        _relay(["love", str(copy)], folder, log)


def referee_swing(clone: SimpleNamespace, folder: Path, log: Log) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, SWING_REFEREE.name)
        source.write_text(filled(SWING_REFEREE.read_text("utf-8"), clone), "utf-8")
        _relay(["java", "-cp", str(folder), str(source), clone.swing], folder, log)


def preloaded(program: Path, source: Path, scratch: Path) -> list[str]:
    """The command that runs a program in its folder, with this C file's functions before SDL's."""
    library = scratch / "preloaded.so"
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-lSDL2", "-o", library], check=True)
    return ["env", "-C", str(program.parent), f"LD_PRELOAD={library}", str(program)]


def referee_sdl(clone: SimpleNamespace, folder: Path, log: Log) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for drawn in _printed(preloaded(folder / clone.sdl, SDL_REFEREE, Path(scratch)), folder):
            log(bool(eval(clone.alive, drawn)), int(eval(clone.score, drawn)), "")


def _printed(command: list[str], folder: Path) -> Iterator[Any]:
    """What a game's own referee prints, as a line of JSON at a time."""
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as game:
        yield from map(json.loads, game.stdout or ())


def _relay(command: list[str], folder: Path, log: Log) -> None:
    for alive, score in _printed(command, folder):
        log(alive, score, "")


def referee_page(clone: SimpleNamespace, folder: Path, log: Log) -> None:
    latest = 0.0

    def hear(posted: bytes) -> None:
        nonlocal latest
        sent, *state = json.loads(posted)
        # Beacons can overtake each other.
        if sent >= latest:
            latest = sent
            log(*state)

    pages = {clone.page: (folder / clone.page).read_bytes()} | edited(folder, clone.edits)
    pages[clone.page] += filled(PAGE_REFEREE, clone).encode()
    opened = clone.page
    if clone.frame:
        pages["portal.html"] = (PAGES / "portal.html").read_bytes()
        opened = "portal.html?{},{},{}".format(clone.page, *clone.frame)
    with serving(folder, pages, hear) as site:
        urls = [f"{site}/{opened}"]
        subprocess.run(chromium(urls, clone.size, clone.tabbed, tempfile.mkdtemp()), check=True)


def filled(template: str, clone: SimpleNamespace) -> str:
    return template.replace("ALIVE", clone.alive).replace("SCORE", clone.score)


def main(log_path: str, folder: str, description: str) -> None:
    clone = SimpleNamespace(**json.loads(description))
    kinds = {"page": referee_page, "love": referee_love, "swing": referee_swing, "sdl": referee_sdl}
    referee = next((kinds[kind] for kind in kinds if getattr(clone, kind)), referee_python)
    with Path(log_path).open("a", buffering=1) as file:

        def log(alive: bool, score: int, event: str) -> None:
            file.write(json.dumps([time.perf_counter(), alive, score, event]) + "\n")

        referee(clone, Path(folder), log)
        log(False, 0, "")


if __name__ == "__main__":
    main(*sys.argv[1:])
