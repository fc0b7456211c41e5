"""The eyes, hands and clock through which a game is played, real or virtual."""

import math
import threading
from collections.abc import Callable
from typing import Protocol

from calibration.inputs import Control, Spot, Step
from vision.camera import Camera, Frame
from vision.menus import CLICK_POINTS
from vision.picture import Point, Rect

# How long to wait for a new picture before reporting that none came.
IDLE_S = 0.05
# A game that polls would miss a press made and released within one stalled frame. So a press is
# held until a new picture has come, for up to this much longer.
STALL_S = 0.06


class Buttons(Protocol):
    def down(self, control: Control, point: Point) -> bool:
        """Press, unless the game is not the window that would receive it; say which.

        Only a click uses `point`.
        """

    def up(self, control: Control) -> None: ...


class Stopped(Exception):
    """The user asked for the end."""


class Rig:
    """Times the release of each press between frames, so that holding never blocks.

    Use it as a context manager, which releases whatever is held on the way out.
    """

    def __init__(
        self,
        camera: Camera,
        buttons: Buttons,
        stop: threading.Event,
        on_frame: Callable[[Frame], None] = lambda frame: None,
    ) -> None:
        self.camera, self._buttons, self._stop, self._on_frame = camera, buttons, stop, on_frame
        # Where a click that is aimed at nothing in particular goes.
        self.click_point = camera.bounds.point(*CLICK_POINTS[0])
        self._held: Control | None = None
        self._due_s = self._release_s = math.inf

    def __enter__(self) -> Rig:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def now(self) -> float:
        return self.camera.clock.now()

    def stop(self) -> None:
        self._stop.set()

    def stopped(self) -> bool:
        return self._stop.is_set()

    @property
    def holding(self) -> bool:
        return self._held is not None

    def press(self, step: Step, hold_s: float) -> bool:
        """Whether the press was sent. None is while another is held."""
        control, point = (
            (Control.CLICK, step.point) if isinstance(step, Spot) else (step, self.click_point)
        )
        if self._held or self._stop.is_set() or not self._buttons.down(control, point):
            return False
        self._held, self._due_s = control, self.now() + hold_s
        self._release_s = self._due_s + STALL_S
        return True

    def release(self) -> None:
        if self._held:
            self._buttons.up(self._held)
        self._held, self._due_s, self._release_s = None, math.inf, math.inf

    def next_frame(self, strip: Rect | None = None) -> Frame:
        """With a `strip`, the frame may have to be completed by the camera."""
        idle_s = self.now() + IDLE_S
        while not self._stop.is_set():
            frame = self.camera.next(min(idle_s, self._release_s), strip)
            if frame.is_new:
                self._release_s = self._due_s
            if self.now() >= self._release_s:
                self.release()
            if frame.is_new or frame.time_s >= idle_s:
                self._on_frame(frame)
                return frame
        raise Stopped
