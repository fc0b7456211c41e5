"""The `doctor` command: tries each thing that play needs, and names the fix for each failure."""

import math
import statistics
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import cache

import numpy as np
lazy import torch
lazy from pynput import mouse

from bot import terminal
from bot.agents.factory import require_libraries
from bot.agents.recipes import AgentChoice
from calibration.store import home
from vision import faults
from vision.capture import selection
from vision.capture.grabber import Grabber, require_capture
from vision.desktop import Desktop, open_desktop
from vision.errors import UserError
from vision.picture import Rect, is_black

NUDGE_PX, NUDGE_WAIT_S = 4, 0.1
WATCH_S = 2.0
# A quarter of a frame at 60 fps.
COARSEST_SLEEP_MS = 4.0


def doctor(title: str | None) -> None:
    failed: list[str] = []

    def check(name: str, probe: Callable[[], str], needed: bool = True) -> bool:
        try:
            verdict, finding = "ok", probe()
        except UserError as fault:
            verdict, finding = "FAILED" if needed else "note", str(fault)
            failed.extend([name] * needed)
        terminal.console(stderr=False).print(f"{verdict:7}{name:12}{finding}", soft_wrap=True)
        return verdict == "ok"

    with ExitStack() as stack:
        desktop = cache(lambda: stack.enter_context(closing(open_desktop())))
        if check("display", lambda: f"open windows: {len(desktop().windows())}"):
            if check("permissions", lambda: _permissions(desktop())):
                check("capture", lambda: _capture(desktop(), title))
                check("input", lambda: _input(desktop()))
    check("timer", _timer)
    check("storage", _storage)
    check("torch", _torch, needed=False)
    if failed:
        raise UserError(f"Live play will not work until you mend: {', '.join(failed)}.")


def _permissions(desktop: Desktop) -> str:
    desktop.require_permissions()
    return "capture and input are allowed"


def _capture(desktop: Desktop, title: str | None) -> str:
    if is_black(require_capture(desktop)) and selection.candidates(desktop):
        raise UserError(faults.BLACK)
    with closing(Grabber()) as capture:
        area = capture.screen.overlap(Rect(*capture.screen[:2], 400, 600))
        if title is not None:
            window = selection.by_title(desktop, title).window
            desktop.bring_to_front(window)
            time.sleep(NUDGE_WAIT_S)
            area = desktop.bounds(window)
            if area.overlap(capture.screen).is_empty:
                raise UserError("The game is off the screen. Move it into view.")
        first, times_ms, moved = capture.grab(area), [], False
        for _ in range(20):
            time.sleep(WATCH_S / 20 * (title is not None))
            started_s = time.perf_counter()
            image = capture.grab(area)
            times_ms.append(1000 * (time.perf_counter() - started_s))
            moved |= not np.array_equal(image[..., :3], first[..., :3])
    if title is not None and not moved:
        raise UserError(faults.BLACK if is_black(first) else faults.FROZEN)
    return f"{statistics.median(times_ms):.2f} ms for {area.width}x{area.height}"


def _input(desktop: Desktop) -> str:
    """Moves the pointer a little and back, which presses nothing anywhere."""
    controller, (x, y) = mouse.Controller(), desktop.hands().pointer
    # One way or the other is free, even in a corner.
    for nudge in (NUDGE_PX, -NUDGE_PX):
        controller.position = x + nudge, y
        time.sleep(NUDGE_WAIT_S)
        arrived = math.dist(desktop.hands().pointer, (x + nudge, y)) < NUDGE_PX / 2
        controller.position = x, y
        if arrived:
            return "the pointer obeys"
    raise UserError(f"The pointer did not move. {faults.IGNORED_INPUT}")


def _timer() -> str:
    def nap_ms() -> float:
        started_s = time.perf_counter()
        time.sleep(0.001)
        return 1000 * (time.perf_counter() - started_s)

    typical = statistics.median(nap_ms() for _ in range(50))
    finding = f"a sleep of 1 ms takes {typical:.1f} ms"
    if typical > COARSEST_SLEEP_MS:
        raise UserError(f"Here {finding}. Turn off power saving, and close busy programs.")
    return finding


def _storage() -> str:
    try:
        home().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=home()) as file:
            file.write(bytes(4096))
    except OSError as error:
        raise UserError(
            f"Nothing can be saved ({error}). Set FLAPPYBOT_HOME to a folder that you can write."
        ) from error
    return str(home())


def _torch() -> str:
    require_libraries(AgentChoice("dqn"))
    return f"{torch.__version__}, on the {'GPU' if torch.cuda.is_available() else 'CPU'}"
