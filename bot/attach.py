"""Builds a rig on a real window, and takes it down again."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

import cv2

from bot.buttons import LiveButtons
from calibration.profile import WindowIdentity
from calibration.rig import Rig
from vision.camera import Camera, WallClock
from vision.live_screen import LiveScreen
from vision.selection import Target
from vision.x11 import Desktop

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def identity(target: Target) -> WindowIdentity:
    return WindowIdentity(
        title=target.window.title,
        application=target.window.application,
        size_px=target.size,
        region_px=target.region,
    )


@contextmanager
def attached(desktop: Desktop, target: Target) -> Iterator[Rig]:
    """Bring the game to the front, once. Ctrl-C, SIGTERM and the stop key all stop the rig."""
    # Waking a thread pool costs more than these small images do, and takes a core from the game.
    cv2.setNumThreads(1)
    stop = threading.Event()
    with ExitStack() as stack:
        for number in STOP_SIGNALS:
            stack.callback(signal.signal, number, signal.signal(number, lambda *_: stop.set()))
        screen = stack.enter_context(closing(LiveScreen(desktop, target)))
        buttons = stack.enter_context(
            closing(LiveButtons(desktop, target.window, screen, stop.set))
        )
        screen.bring_to_front()
        yield stack.enter_context(Rig(Camera(screen, WallClock()), buttons, stop))
