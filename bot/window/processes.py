"""Programs that flappybot starts, and ends again."""

import os
import shlex
import shutil
import subprocess
import sys
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import psutil

from bot.window.cleanup import Cleanup
from bot.window.process_tree import ProcessTree, birth_of, end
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
    LOW_PRIORITY: int = psutil.BELOW_NORMAL_PRIORITY_CLASS
    LOWEST_PRIORITY: int = psutil.IDLE_PRIORITY_CLASS
    shell_command = subprocess.list2cmdline
else:
    APART: dict[str, Any] = {"start_new_session": True}
    LOWEST_PRIORITY: int = 19
    # About a third of the share that this process gets. Only root may go above its own.
    LOW_PRIORITY: int = min(os.nice(0) + 5, LOWEST_PRIORITY)
    shell_command = shlex.join


@contextmanager
def running(command: Sequence[str] | str, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """It ends with the block, or with this process however that dies."""
    tree = ProcessTree(f"FLAPPYBOT_CHILD_{uuid.uuid4().hex.upper()}")
    environment = {**options.pop("env", os.environ), tree.mark: "1"}
    with Cleanup.shared() as cleanup:
        cleanup.note_family(tree)
        with subprocess.Popen(command, env=environment, **APART, **options) as process:
            try:
                with suppress(psutil.Error):
                    tree.leader = birth_of(process.pid)
                cleanup.note_family(tree)
                yield process
            finally:
                end([tree])
                cleanup.forget_family(tree)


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
