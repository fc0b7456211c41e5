"""The camera, buttons and clock through which a game is played, real or virtual."""

import math
import threading
from collections.abc import Callable
from typing import Protocol

from calibration.control.guard import Guard
from calibration.control.inputs import Control, Spot, Step, UserInput, control_of
from calibration.control.sights import Sights
from vision.capture.camera import Camera, Clock, Frame, Screen
from vision.perception.menus import CLICK_POINTS, looks_alike, thumbnail
from vision.picture import Point, Rect

# How long to wait for a new picture before reporting that none came.
IDLE_S = 0.05
# A game that polls would miss a press made and released within one stalled frame. So a press is
# held until a new picture has come, for up to this much longer.
STALL_S = 0.06
# Long enough for any game that polls its input.
HOLD_S = 0.07


class Buttons(Protocol):
    def down(self, control: Control, point: Point) -> bool:
        """Press, unless the game's window would not receive it or the user has just used it.

        Says which. Only a click uses `point`.
        """

    def up(self, control: Control, swallow: bool = False) -> None:
        """With `swallow`, the release is kept from whatever the window now shows."""

    def user_inputs(self) -> list[UserInput]:
        """Since this was last called."""


class Stopped(Exception):
    """The user asked for the end."""


class Rig:
    """Times the release of each press between frames, so that holding never blocks.

    Use it as a context manager, which releases whatever is held on the way out.
    """

    def __init__(
        self,
        screen: Screen,
        clock: Clock,
        buttons: Buttons,
        stop: threading.Event,
        on_frame: Callable[[Frame], None] = lambda frame: None,
        *,
        launched: bool = False,
        whole_window: bool = True,
        relaunch: Callable[[], None] | None = None,
    ) -> None:
        self.guard = Guard(screen, clock, buttons.user_inputs, launched, whole_window)
        self.camera = camera = Camera(screen, clock, self.guard)
        self._buttons, self._stop, self._on_frame = buttons, stop, on_frame
        # Where a click that is aimed at nothing in particular goes.
        self.click_point = camera.bounds.point(*CLICK_POINTS[0])
        self.sights = Sights()
        self._relaunch = relaunch
        # Whether nothing but that has been found to follow a death.
        self.needs_relaunch = False
        # Whether flaps that are sent with no bird in sight leave out every other step.
        self.flaps_slowly = False
        # The steps back from a death, if play has found those of the profile wanting.
        self.way_back: tuple[Step, ...] = ()
        self._held: Control | None = None
        # The button that a held click is on.
        self._button: Spot | None = None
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
        """Whether it was sent. This is the only way to the buttons, and the guard has to agree.

        While the keyboard may not be the game's, a key is replaced by a click that makes it so.
        """
        guard = self.guard
        if self._held or self._stop.is_set():
            return False
        sent = step
        if guard.shows_the_game and step is Control.CLICK:
            inside = guard.field.contains(self.click_point)
            sent = Spot.at(self.click_point if inside else guard.plain_point())
        elif guard.shows_the_game and not (isinstance(step, Spot) or guard.keyboard_is_the_games):
            sent, hold_s = Spot.at(guard.plain_point()), HOLD_S
        control, point = control_of(sent), sent.point if isinstance(sent, Spot) else (0, 0)
        # A dialog may have opened while the step was being chosen.
        self.camera.look_again()
        if not (guard.permits(sent) and self._buttons.down(control, point)):
            return False
        guard.sent(sent)
        self.sights.pressed(sent)
        self._held, self._due_s = control, self.now() + hold_s
        self._button = sent if isinstance(sent, Spot) and sent.looks else None
        self._release_s = self._due_s + STALL_S
        return control is control_of(step)

    def relaunch(self) -> bool:
        """End the game and start it again, if it is the bot's own and in view. Says whether."""
        if not (self._relaunch and self.guard.shows_the_game) or self.camera.screen.obstacle:
            return False
        self.release()
        self._relaunch()
        # A new page may hear no key until it has been clicked.
        self.guard.keyboard_is_the_games = False
        return True

    def release(self) -> None:
        if self._held:
            self._buttons.up(self._held, swallow=self.guard.found and not self.guard.shows_the_game)
        self._held, self._due_s, self._release_s = None, math.inf, math.inf

    def next_frame(self, strip: Rect | None = None) -> Frame:
        """With a `strip`, the frame may have to be completed by the camera."""
        idle_s = self.now() + IDLE_S
        while not self._stop.is_set():
            frame = self.camera.next(min(idle_s, self._release_s), strip)
            if frame.is_new:
                self._release_s = self._due_s
            if self.now() >= self._release_s or self._has_outlasted_its_button(frame):
                self.release()
            if self.guard.probe:
                self.press(self.guard.probe, HOLD_S)
            if frame.is_new or frame.time_s >= idle_s:
                self._on_frame(frame)
                return frame
        raise Stopped

    def _has_outlasted_its_button(self, frame: Frame) -> bool:
        """A game that polls would take the click for one on whatever is there now."""
        if not (self._held and self._button and self._button.looks) or frame.image is None:
            return False
        return not looks_alike(self._button.looks, thumbnail(frame.image, self._button.point))
