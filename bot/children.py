"""Programs that flappybot starts, and ends again."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from vision.errors import UserError
from vision.x11 import Desktop, Window

OPEN_LIMIT_S = 30.0


@contextmanager
def running(command: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    # In a session of its own, it outlives Ctrl-C until the bot has let go of its keys.
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()
            try:
                process.wait(3)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def virtual_display(size: str = "1280x1100") -> Iterator[str]:
    """Start an Xvfb on a free display, and give its name."""
    if shutil.which("Xvfb") is None:
        raise UserError(
            "There is no display, and no Xvfb to make one. Install it: `sudo apt-get install xvfb` "
            "on Debian and Ubuntu, or `sudo dnf install xorg-x11-server-Xvfb` on Fedora."
        )
    command = [
        "Xvfb",
        "-displayfd",
        "1",
        "-screen",
        "0",
        f"{size}x24",
        "-nolisten",
        "tcp",
        "-noreset",
    ]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        number = server.stdout.readline().decode().strip()
        if not number:
            raise UserError(f"Xvfb did not start. Run `{' '.join(command)}` to see why.")
        yield f":{number}"


def x11_environment() -> dict[str, str]:
    """For a game that must open on the X display, even where SDL would choose Wayland."""
    return os.environ | {"SDL_VIDEODRIVER": "x11"}


def window_of(desktop: Desktop, process: "subprocess.Popen[bytes]") -> Window:
    limit_s = time.perf_counter() + OPEN_LIMIT_S
    seen: list[Window] = []
    while process.poll() is None and time.perf_counter() < limit_s:
        # SDL may replace its first window with another, so wait for one that lasts.
        before, seen = seen, [window for window in desktop.windows() if window.pid == process.pid]
        if seen and seen == before:
            return seen[0]
        time.sleep(0.3)
    raise UserError("The game did not open a window. Run `flappybot game` to see why.")
