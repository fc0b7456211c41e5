"""The keyboard and the mouse of an X display, on the desktop's own connection."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from Xlib import X, error
from Xlib.ext import xinput

from vision.desktop.base import Desktop, Window, WindowClosed
from vision.desktop.devices import CLICK, STOP, Devices, Heard, Switch, keys_for, name_of_key
from vision.desktop.x11_events import MODIFIERS, Events, still_open
from vision.desktop.x11_presses import Press, Presses
from vision.desktop.xkb import CORE_KEYBOARD, PLACES_BY_KEY, Xkb
from vision.picture import Point

KEYS_BY_PLACE = {letter: key for key, letter in PLACES_BY_KEY.items()}
GROUP_SHIFT = 13
# The server drops some presses, as of a key that is down. One is awaited for only this long.
ECHO_S = 1.0


class X11Devices(Devices):
    def __init__(
        self, desktop: Desktop, display: Any, events: Events, on_stop_key: Callable[[], None]
    ) -> None:
        super().__init__(on_stop_key)
        self._desktop, self._display, self._events = desktop, display, events
        self._root, self._xkb, self._presses = display.screen().root, Xkb(display), Presses(display)
        known = display.xinput_query_device(xinput.AllDevices).devices
        xtest = (each.deviceid for each in known if each.name.endswith("core XTEST keyboard"))
        self._keyboard = next(xtest, CORE_KEYBOARD)
        self._heard: list[Heard] = []
        # Others use XTest too, so our own presses are known by what was sent, and when.
        self._sent: list[tuple[Switch, float]] = []
        self._absorbing = False
        # The group that has the letter about to be pressed, and the user's, if they differ.
        self._groups: tuple[int, int] | None = None
        events.on_input = self._hear

    def close(self) -> None:
        self._events.on_input = lambda event: None
        self._presses.close()

    def heard(self, window: Window) -> list[Heard]:
        if window is not self._events.window or self._events.are_waiting():
            with suppress(WindowClosed), still_open():
                self._events.follow(window)
                self._events.read()
        heard, self._heard = self._heard, []
        return heard

    def switches(self, name: str) -> list[Switch]:
        self._groups = None
        if name == CLICK:
            # XTest's buttons are swapped like those of any mouse.
            meanings = self._display.get_pointer_mapping()
            return [Switch(True, meanings.index(X.Button1) + 1)] if X.Button1 in meanings else []
        layouts, place = self._xkb.layouts(self._keyboard), KEYS_BY_PLACE.get(name)
        group = active = self._xkb.group() if place and layouts[0] != layouts[1] else 0
        if name not in layouts[active].values():
            group = next((at for at, each in enumerate(layouts) if name in each.values()), active)
            self._groups = (group, active) if group != active else None
        return keys_for(name, layouts[group], place)

    def move(self, point: Point) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=point[0], y=point[1])

    def press(self, switches: list[Switch]) -> None:
        """As a person would, it changes to a layout that has the letter, and back."""
        if self._groups:
            self._xkb.choose_group(self._groups[0])
        super().press(switches)
        if self._groups:
            self._xkb.choose_group(self._groups[1])

    def send(self, switch: Switch, down: bool) -> None:
        kinds = (X.ButtonRelease, X.ButtonPress) if switch.is_button else (X.KeyRelease, X.KeyPress)
        self._display.xtest_fake_input(kinds[down], switch.code)
        if not down:
            self._display.flush()
        elif not self._absorbing:
            self._sent.append((switch, time.perf_counter()))

    @contextmanager
    def absorbing(self) -> Iterator[bool]:
        """Meanwhile no raw event comes. It fails while a menu has the keyboard."""
        modes = X.GrabModeAsync, X.GrabModeAsync
        self._absorbing = self._root.grab_keyboard(False, *modes, X.CurrentTime) == X.GrabSuccess
        self._root.grab_pointer(False, 0, *modes, X.NONE, X.NONE, X.CurrentTime)
        try:
            yield self._absorbing
        finally:
            self._absorbing = False
            self._display.ungrab_keyboard(X.CurrentTime)
            self._display.ungrab_pointer(X.CurrentTime)

    def _hear(self, event: Any) -> None:
        press, window = self._presses.described(event), self._events.window
        if self._is_own(press) or not window:
            return
        with suppress(WindowClosed), still_open():
            name = (self._button if press.is_button else self._key)(press, window)
            if name is not None:
                name = "" if press.state & MODIFIERS else name
                point = press.pointer if name == CLICK else None
                self._heard.append(Heard(press.time_s, name, point))

    def _is_own(self, press: Press) -> bool:
        self._sent = [sent for sent in self._sent if press.time_s - sent[1] < ECHO_S]
        for sent in self._sent:
            if sent[0] == Switch(press.is_button, press.code):
                self._sent.remove(sent)
                return True
        return False

    def _key(self, press: Press, window: Window) -> str | None:
        """Its name, or None if it went elsewhere."""
        events, key = self._events, Switch(False, press.code)
        try:
            layouts = self._xkb.layouts(press.device)
        except error.XError:
            # That keyboard has been unplugged since.
            layouts = self._xkb.layouts(CORE_KEYBOARD)
        typed = layouts[press.state >> GROUP_SHIFT & 3].get(key, "")
        if typed == STOP:
            self._on_stop_key()
            return None
        if events.focused:
            aimed = not events.grabbed or bool(events.popups)
        else:
            aimed = self._has_gone(self._helpers()) or bool(self._desktop.focused_dialog(window))
        return name_of_key(typed, PLACES_BY_KEY.get(key, "")) if aimed else None

    def _button(self, press: Press, window: Window) -> str | None:
        """A click on a menu or a dialog has no name, as it is not one on the game below."""
        if self._events.pointed_at:
            return CLICK if Switch(True, press.code) in self.switches(CLICK) else ""
        if helpers := self._helpers():
            if self._has_gone(helpers) or self._desktop.is_on_top(
                [window, *helpers], press.pointer
            ):
                return ""
        return None

    def _helpers(self) -> list[Window]:
        popups = [Window(number, "", "", None) for number in self._events.popups]
        return [*popups, self._events.dialog] if self._events.dialog else popups

    def _has_gone(self, helpers: list[Window]) -> bool:
        """Whether one has closed by now, as it may have for this very input."""
        with suppress(WindowClosed):
            return not all(map(self._desktop.is_shown, helpers))
        return True
