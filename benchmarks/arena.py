"""A refereed game on a display of its own, and the real `flappybot` command pointed at it."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.truth import Life, Truth, lives_played
from bot.storage.screens import write_screens
from bot.window.processes import running, virtual_display
from calibration.control.recognition import Screens
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile
from vision.capture.selection import titled
from vision.desktop import Desktop, Window
from vision.desktop.x11 import X11Desktop

ROOT = Path(__file__).parent.parent


def bundled(theme: str = "day", scale: float = 1, fps: float = 30, **rules: float) -> list[str]:
    return ["bundled", theme, str(scale), str(fps), json.dumps(rules)]


@dataclass(frozen=True)
class Arena:
    folder: Path
    environment: dict[str, str]
    desktop: Desktop
    game: subprocess.Popen[bytes]
    window: Window

    def store(self, profile: Profile, screens: Screens | None = None) -> None:
        """As this window's, under the name "game"."""
        names = {"title": self.window.title, "application": self.window.application}
        own = profile.model_copy(update={"window": profile.window.model_copy(update=names)})
        folder = ProfileFolder(self.folder / "home" / "profiles" / "game")
        write_profile(own, folder.path / PROFILE_NAME)
        if screens:
            write_screens(folder, screens)

    def start(self, *arguments: str, messages: Any = subprocess.PIPE) -> subprocess.Popen[str]:
        return self.python("-m", "bot", *arguments, messages=messages)

    def python(self, *arguments: str, messages: Any = subprocess.PIPE) -> subprocess.Popen[str]:
        return subprocess.Popen(
            [sys.executable, *arguments],
            env=self.environment,
            cwd=ROOT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=messages,
            text=True,
            start_new_session=True,
        )

    def flappybot(self, *arguments: str, limit_s: float = 120) -> str:
        """Run the command to a successful end, and return its stdout."""
        with self.start(*arguments) as bot:
            try:
                output, messages = bot.communicate(timeout=limit_s)
            finally:
                bot.kill()
        assert bot.returncode == 0 and "Traceback" not in messages, messages
        return output

    def run(self, duration_s: float, *options: str) -> tuple[dict[str, Any], list[Life]]:
        """The bot's report of a run, and the referee's."""
        arguments = "run", "--window", "flappy", "--json", "--duration", str(duration_s), *options
        report = json.loads(self.flappybot(*arguments, limit_s=duration_s + 120))
        return report, lives_played(self.truths(), *report["clock_s"])

    def truths(self) -> list[Truth]:
        *lines, _unfinished = (self.folder / "truth.jsonl").read_text().split("\n")
        return [Truth(*json.loads(line)) for line in lines]


def window_titled(desktop: Desktop, title: str, limit_s: float = 20) -> Window:
    limit_s += time.perf_counter()
    while not (found := [window for window in desktop.windows() if window.title == title]):
        assert time.perf_counter() < limit_s, f"{title!r} did not open"
        time.sleep(0.05)
    return found[0]


def wait_for_line(bot: subprocess.Popen[str], *openings: str, limit_s: float = 120) -> None:
    said, deadline = [], threading.Timer(limit_s, bot.kill)
    deadline.start()
    try:
        for line in bot.stderr or ():
            if line.startswith(openings):
                return
            said.append(line)
    finally:
        deadline.cancel()
    raise AssertionError(f"No line began with any of {openings}:\n{''.join(said)}")


def _window_of(desktop: Desktop, process: subprocess.Popen[bytes], title: str) -> Window:
    # SDL may replace its first window with another, so wait for one that lasts.
    before: list[Window] = []
    while not before or before != titled(desktop.windows(), title):
        assert process.poll() is None, "the game did not start"
        before = titled(desktop.windows(), title)
        time.sleep(0.3)
    return before[0]


@contextmanager
def managed_display(folder: Path, window_manager: bool) -> Iterator[str]:
    with ExitStack() as stack:
        display = stack.enter_context(virtual_display())
        if window_manager:
            ready = folder / "window-manager-ready"
            command = ["openbox", "--startup", f"touch '{ready}'"]
            environment = os.environ | {"DISPLAY": display}
            stack.enter_context(running(command, env=environment, stdout=subprocess.DEVNULL))
            limit_s = time.perf_counter() + 20
            while not ready.exists():
                assert time.perf_counter() < limit_s, "openbox did not start"
                time.sleep(0.05)
        yield display


def arena(
    folder: Path, game: list[str], window_manager: bool = False
) -> AbstractContextManager[Arena]:
    """`game` is the referee's arguments."""
    command = [sys.executable, "-m", "benchmarks.referee", str(folder / "truth.jsonl"), *game]
    return opened_on_a_display(folder, command, window_manager, "flappy")


@contextmanager
def opened_on_a_display(
    folder: Path, command: list[str], window_manager: bool, title: str
) -> Iterator[Arena]:
    """The command opens a window with this in its title. All files go into `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        display = stack.enter_context(managed_display(folder, window_manager))
        environment = os.environ | {
            "DISPLAY": display,
            "FLAPPYBOT_HOME": str(folder / "home"),
            "SDL_VIDEODRIVER": "x11",
            "SDL_AUDIODRIVER": "dummy",
        }
        quiet: dict[str, Any] = {"env": environment, "cwd": ROOT, "stdout": subprocess.DEVNULL}
        quiet["stderr"] = stack.enter_context((folder / "errors.txt").open("w"))
        desktop = stack.enter_context(closing(X11Desktop(display)))
        process = stack.enter_context(running(command, **quiet))
        yield Arena(folder, environment, desktop, process, _window_of(desktop, process, title))
