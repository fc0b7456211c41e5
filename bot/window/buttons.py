"""Real keys and clicks, sent only while the game is the window that will receive them."""

import time
from collections.abc import Callable
from contextlib import ExitStack, closing, nullcontext, suppress

from bot.window.cleanup import Cleanup
from bot.window.user_activity import UserActivity
from calibration.control.inputs import Control, UserInput
from vision.capture.live_screen import LiveScreen
from vision.desktop import Desktop, WindowClosed
from vision.desktop.devices import STOP, Switch
from vision.picture import Point

STOP_KEY = STOP.upper()


class LiveButtons:
    def __init__(
        self, desktop: Desktop, screen: LiveScreen, on_stop_key: Callable[[], None]
    ) -> None:
        self._desktop, self._screen, self._activity = desktop, screen, UserActivity()
        self._on_stop_key, self._stopped = on_stop_key, False
        with ExitStack() as stack:
            self._cleanup = stack.enter_context(Cleanup.shared())
            self._devices = stack.enter_context(closing(desktop.devices(self._stop)))
            self._stack = stack.pop_all()
        self._unreported: list[UserInput] = []
        self._held: dict[Control, list[Switch]] = {}
        # Those held through an input of the user's that may have led away from the game.
        self._disturbed: set[Control] = set()
        # Keys whose release the game did not get.
        self._owed: list[Switch] = []
        self._listen()

    def close(self) -> None:
        with self._stack, suppress(WindowClosed):
            for control in list(self._held):
                self.up(control)

    def user_inputs(self) -> list[UserInput]:
        """What the user has aimed at the game's window since the last call."""
        self._listen()
        inputs, self._unreported = self._unreported, []
        return inputs

    def down(self, control: Control, point: Point) -> bool:
        """It also refuses while `user_inputs` has anything to hand over."""
        screen, clicking = self._screen, control is Control.CLICK
        if screen.obstacle or screen.closed:
            return False
        with self._desktop.exclusive():
            if not screen.is_clear():
                return False
            if self._objection(clicking):
                screen.pause_while(self._objection)
                return False
            target = screen.click_target(point) if clicking else None
            switches = self._devices.switches(control)
            # This comes last, since a real mouse works on while the windows are held still.
            self._listen()
            if self._unreported or self._stopped or not switches or (clicking and not target):
                return False
            self._held[control] = switches
            self._note_held()
            self._release_owed()
            if target:
                self._devices.move(target)
                self._activity.placed(target)
            self._devices.press(switches)
            return True

    def up(self, control: Control, swallow: bool = False) -> None:
        """No window gets the release with `swallow`, or if the game may not be the one to."""
        with self._desktop.exclusive():
            clear = self._screen.is_clear()
            self._listen()
            swallow |= not clear or control in self._disturbed
            switches = self._held.pop(control, [])
            with self._devices.absorbing() if swallow else nullcontext(False) as absorbed:
                self._devices.release(switches)
        self._note_held()
        self._disturbed.discard(control)
        if absorbed and control is not Control.CLICK:
            self._owed += switches

    def _note_held(self) -> None:
        held = [switch for switches in self._held.values() for switch in switches]
        self._cleanup.note_held(self._desktop.name, held)

    def _release_owed(self) -> None:
        """A page takes a key for held until it sees a release, which only a held key can make."""
        if self._owed:
            with self._devices.absorbing() as absorbed:
                for switch in self._owed * absorbed:
                    self._devices.send(switch, True)
            self._devices.release(self._owed)
            self._owed = []

    def _listen(self) -> None:
        for time_s, name, at in self._devices.heard(self._screen.window):
            place, control = self._screen.place, Control(name) if name else None
            point = (at[0] - place.left, at[1] - place.top) if at else None
            self._unreported.append(UserInput(time_s, control, point))
            if control in (None, Control.CLICK):
                self._disturbed.update(self._held)

    def _stop(self) -> None:
        self._stopped = True
        self._on_stop_key()

    def _objection(self, clicking: bool = False) -> str:
        hands, place = self._desktop.hands(), self._screen.place
        return self._activity.objection(hands, place, time.perf_counter(), clicking)
