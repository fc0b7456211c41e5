"""The eyes, hands and clock through which a game is played, real or virtual."""

import math
import threading
from enum import StrEnum
from typing import Protocol

from vision.camera import Camera, Frame

# How long to wait for a new picture before reporting that none came.
IDLE_S = 0.05


class Control(StrEnum):
    """Every input that may ever be sent."""

    SPACE = "space"
    UP = "up"
    CLICK = "click"
    ENTER = "enter"
    R = "r"

    @classmethod
    def _missing_(cls, value: object) -> "Control | None":
        """People write key names in any letter case."""
        return cls.__members__.get(str(value).upper())


class Buttons(Protocol):
    def down(self, control: Control) -> bool:
        """Press, unless the game is not the window that would receive it; say which."""

    def up(self, control: Control) -> None: ...


class Stopped(Exception):
    """The user asked for the end."""


class Rig:
    """Times the release of each press between frames, so that holding never blocks.

    Use it as a context manager, which releases whatever is held on the way out.
    """

    def __init__(self, camera: Camera, buttons: Buttons, stop: threading.Event) -> None:
        self.camera, self._buttons, self._stop = camera, buttons, stop
        self._held: Control | None = None
        self._release_s = math.inf

    def __enter__(self) -> "Rig":
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def now(self) -> float:
        return self.camera.clock.now()

    def press(self, control: Control, hold_s: float) -> bool:
        """Whether the press was sent. None is while another is held."""
        if self._held or self._stop.is_set() or not self._buttons.down(control):
            return False
        self._held, self._release_s = control, self.now() + hold_s
        return True

    def release(self) -> None:
        if self._held:
            self._buttons.up(self._held)
        self._held, self._release_s = None, math.inf

    def next_frame(self) -> Frame:
        idle_s = self.now() + IDLE_S
        while not self._stop.is_set():
            frame = self.camera.next(min(idle_s, self._release_s))
            if self.now() >= self._release_s:
                self.release()
            if frame.image is not None or frame.time_s >= idle_s:
                return frame
        raise Stopped
