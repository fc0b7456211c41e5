"""Programs that flappybot starts, and ends again."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from vision.errors import UserError

INVISIBLE_SIZE, NESTED_SIZE = "1920x1200x24", "1400x1000x24"
# Left to choose, toolkits would open on the Wayland desktop, which cannot be captured.
X11_ONLY: dict[str, str] = {}
if sys.platform == "linux":
    X11_ONLY = {
        "XDG_SESSION_TYPE": "x11",
        "SDL_VIDEODRIVER": "x11",
        "GDK_BACKEND": "x11",
        "QT_QPA_PLATFORM": "xcb",
    }

# Set apart, a program outlives Ctrl-C until the bot has let go of its keys. What it starts in
# turn, such as the game behind a shell, is ended with it.
if sys.platform == "win32":
    APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    LOWEST_PRIORITY: int = psutil.IDLE_PRIORITY_CLASS
    shell_command = subprocess.list2cmdline

    def is_under(pid: int, leader: int) -> bool:
        with suppress(psutil.Error):
            return leader in (pid, psutil.Process(pid).ppid())
        return False

    def _end(process: subprocess.Popen[bytes]) -> None:
        for pid in [pid for pid in psutil.pids() if is_under(pid, process.pid)]:
            with suppress(psutil.Error):
                for member in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
                    member.kill()

else:
    APART: dict[str, Any] = {"start_new_session": True}
    LOWEST_PRIORITY: int = 19
    shell_command = shlex.join

    def is_under(pid: int, leader: int) -> bool:
        with suppress(ProcessLookupError):
            return os.getsid(pid) == leader
        return False

    def _end(process: subprocess.Popen[bytes]) -> None:
        # macOS refuses to signal a group in which all have exited.
        gone = ProcessLookupError, PermissionError
        try:
            with suppress(*gone, subprocess.TimeoutExpired):
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(3)
        finally:
            with suppress(*gone):
                os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def running(command: Sequence[str] | str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(command, **APART, **options) as process:
        try:
            yield process
        finally:
            _end(process)


@contextmanager
def virtual_display(nested: bool = False) -> Iterator[str]:
    """Start an X server on a free display, and give its name. A nested one shows in a window."""
    if sys.platform != "linux":
        raise UserError("A display of its own needs Linux. Leave out --private and --nested.")
    server_name, debian = ("Xephyr", "xserver-xephyr") if nested else ("Xvfb", "xvfb")
    if shutil.which(server_name) is None:
        raise UserError(
            f"There is no {server_name} to make a display with. Install it: "
            f"`sudo apt-get install {debian}` on Debian and Ubuntu, or "
            f"`sudo dnf install xorg-x11-server-{server_name}` on Fedora."
        )
    screen = [NESTED_SIZE, "-title", "flappybot"] if nested else ["0", INVISIBLE_SIZE]
    command = [server_name, "-displayfd", "1", "-screen", *screen, "-nolisten", "tcp", "-noreset"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout is not None
        number = server.stdout.readline().decode().strip()
        if not number:
            raise UserError(f"{server_name} did not start. Run `{' '.join(command)}` to see why.")
        yield f":{number}"


@contextmanager
def private_display(nested: bool = False) -> Iterator[None]:
    """Move this process, and all that it starts from now on, to a display of their own."""
    with virtual_display(nested) as name:
        os.environ.pop("WAYLAND_DISPLAY", None)
        os.environ.update(X11_ONLY, DISPLAY=name)
        yield
