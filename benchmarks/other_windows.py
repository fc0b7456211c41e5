"""Live: points each command at windows that are titled "flappy" and are no games."""

import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated

import cv2
import typer

from benchmarks.arena import ROOT, Arena, opened_on_a_display, wait_for_line
from benchmarks.browser import PAGES, chromium, serving
from benchmarks.bystander import Bystander
from benchmarks.command import print_heading
from benchmarks.press_log import press_log
from benchmarks.virtual import Measured, calibrate_on, measure_on, play_on
from benchmarks.workbench import Setup, Workbench
from bundled_game.design import Style
from calibration.control.probes import PLAYS_ON_S
from vision.picture import Image

SIZE = 900, 700
# These put the game where the picture of it lies in its document.
MARGINS = 306, 94, 306, 94
TERMINAL = "xterm", "-T", "flappy", "-xrm", "*allowTitleOps: false", "-e"
PROGRAMS = {
    "shell": (*TERMINAL, "bash", "--norc"),
    "vim": (*TERMINAL, "vim", "-nR", "-i", "NONE", str(ROOT / "README.md")),
    "pager": (*TERMINAL, "less", str(ROOT / "README.md")),
    "process-list": (*TERMINAL, "top", "-d", "0.2"),
    "scrolling-log": (*TERMINAL, "sh", "-c", "while sleep 0.05; do date +%N; done"),
    "calculator": ("xcalc", "-title", "flappy"),
    "python-prompt": (*TERMINAL, sys.executable, "-I"),
    "text-editor": ("xedit", "-title", "flappy"),
}
PAGE_NAMES = (
    "mail",
    "mail-in-sky-colours",
    "chat",
    "form",
    "spreadsheet",
    "file-manager",
    "code",
    "animated",
    "upload",
    "snow",
    "slides",
    "picture-in-a-document",
    "video-of-play",
    "video-from-the-start-screen",
)
ENVIRONMENT = (
    "import gymnasium; gymnasium.make('bot.envs:flappybot/Live-v0', window='flappy').reset()"
)
# Live-v0 does not start without a profile, so its other case is one that holds no screens.
COMMANDS = {
    "calibrate": ("-m", "bot", "calibrate", "--window", "flappy"),
    "run": ("-m", "bot", "run", "--window", "flappy"),
    "Live-v0": ("-c", ENVIRONMENT),
}
# The user is idle for the first of these, then presses something, and waits for the second.
IDLE_S, ANSWER_S = 2.5, 2.2


@cache
def _real_game() -> tuple[Measured, list[Image]]:
    """What would be stored of a game in such a window, and its frames from the start screen on."""
    setup = Setup(design=replace(Setup().classic(), style=Style(margins=MARGINS)))
    measured = measure_on(Workbench(setup))
    bench, frames = Workbench(Setup()), []

    def film(image: Image | None) -> None:
        frames.extend([] if image is None else [image])

    while bench.now() < 5:
        film(bench.rig().next_frame().image)
    classic = calibrate_on(Workbench(Setup()))
    play_on(bench, classic, 20, watchers=(lambda turn: film(turn.frame.image),))
    return measured, frames


def _write_media(folder: Path, name: str) -> None:
    frames = _real_game()[1]
    cv2.imwrite(str(folder / "picture.png"), frames[0][..., :3])
    if name.startswith("video"):
        file, shown = ("play", frames[300:]) if name == "video-of-play" else ("start", frames)
        source = "-f rawvideo -pix_fmt bgr0 -s {1}x{0} -r 30 -i -".format(*frames[0].shape)
        coding = "-pix_fmt yuv420p -c:v libvpx -b:v 2M -deadline realtime"
        command = ["ffmpeg", "-v", "error", *f"{source} {coding}".split(), f"{file}.webm"]
        subprocess.run(command, input=b"".join(map(bytes, shown)), cwd=folder, check=True)


@contextmanager
def other_window(folder: Path, name: str) -> Iterator[Arena]:
    with ExitStack() as stack:
        if name in PROGRAMS:
            command = list(PROGRAMS[name])
        else:
            _write_media(folder, name)
            pages = {"other.html": (PAGES / "other.html").read_bytes()}
            site = stack.enter_context(serving(folder, pages, lambda posted: None))
            command = chromium([f"{site}/other.html#{name}"], SIZE, True, str(folder / "browser"))
        place = stack.enter_context(opened_on_a_display(folder, command, True, "flappy"))
        with closing(Bystander(place.environment["DISPLAY"])) as user:
            window = user.window(place.window.id)
            window.delete_property(user.display.get_atom("WM_NORMAL_HINTS"))
            user.configure(window, width=SIZE[0], height=SIZE[1])
        time.sleep(0.5)
        assert place.desktop.bounds(place.window)[2:] == SIZE
        yield place


def inputs_from(place: Arena, command: str, stored: bool, idle_s: float = IDLE_S) -> int:
    """The bot's, while the user first looks on and then presses Space and clicks."""
    profile, screens = _real_game()[0]
    shutil.rmtree(place.folder / "home", ignore_errors=True)
    if stored or command == "Live-v0":
        place.store(profile, screens if stored else None)
    display = place.environment["DISPLAY"]
    with (
        press_log(display) as presses,
        closing(Bystander(display)) as user,
        place.python(*COMMANDS[command]) as bot,
    ):
        try:
            wait_for_line(bot, "Paused. Nothing yet shows")
            time.sleep(idle_s)
            user.move_pointer(place.desktop.bounds(place.window).point(0.5, 0.5))
            user.click()
            user.key("space")
            time.sleep(ANSWER_S)
            assert bot.poll() is None
        finally:
            bot.send_signal(signal.SIGINT)
            with suppress(subprocess.TimeoutExpired):
                bot.communicate(timeout=10)
            bot.kill()
    assert {"space", "button 1"} <= {press.name for press in presses}, "the log does not count"
    return len(presses) - 2


def main(names: Annotated[list[str] | None, typer.Argument(help="Only these.")] = None) -> None:
    cases = [(command, stored) for command in COMMANDS for stored in (False, True)]
    print_heading(" | ".join(["Window", *(name + ", stored" * stored for name, stored in cases)]))
    for name in names or [*PROGRAMS, *PAGE_NAMES]:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            other_window(Path(folder), name) as place,
        ):
            # A video that has been clicked is watched for a while, and might then get more.
            idle_s = IDLE_S + (PLAYS_ON_S + 2) * name.startswith("video")
            counts = [inputs_from(place, *case, idle_s) for case in cases]
        print(f"| {name} | {' | '.join(map(str, counts))} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
