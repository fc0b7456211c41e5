"""The keyboard and the mouse on Windows and macOS, which mark the input that programs send."""

import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, Protocol

from vision.desktop.base import Desktop, Window, WindowClosed
from vision.desktop.devices import (
    CLICK,
    NAMED_KEYS,
    STOP,
    Devices,
    Heard,
    Switch,
    keys_for,
    name_of_key,
)
from vision.picture import Point

# After this long, the windows no longer tell where an input went.
FRESH_S = 0.2


class Arrangement(Protocol):
    def letter_keys(self) -> Mapping[Switch, tuple[str, str]]:
        """For each key that may type a letter: what it types, and its American letter if any."""

    def buttons_swapped(self) -> bool:
        """Whether a program must send the right button for the primary one."""


class PynputDevices(Devices):
    """`keyboard` and `mouse` are pynput's modules."""

    def __init__(
        self,
        desktop: Desktop,
        arrangement: Arrangement,
        keyboard: Any,
        mouse: Any,
        on_stop_key: Callable[[], None],
    ) -> None:
        super().__init__(on_stop_key)
        self._desktop, self._arrangement = desktop, arrangement
        self._key_code, self._buttons = keyboard.KeyCode, (mouse.Button.left, mouse.Button.right)
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._named = {keyboard.Key[name].value.vk: name for name in NAMED_KEYS}
        self._keys = {code: keyboard.Key[name] for code, name in self._named.items()}
        # When, which key or button, where, and whether it was a shortcut.
        self._noted: deque[tuple[float, int | str, Point | None, bool]] = deque()
        self._held: set[int] = set()
        self._listeners = (
            keyboard.Listener(self._on_press, self._on_release),
            mouse.Listener(on_click=self._on_click, on_scroll=self._on_scroll),
        )
        for listener in self._listeners:
            listener.start()

    def close(self) -> None:
        for listener in self._listeners:
            listener.wait()
            listener.stop()

    def heard(self, window: Window) -> list[Heard]:
        heard = []
        while self._noted:
            time_s, what, point, shortcut = self._noted.popleft()
            with suppress(WindowClosed):
                stale = time.perf_counter() - time_s > FRESH_S
                name = "" if stale else self._name(window, what, point)
                if name is not None:
                    name = "" if shortcut else name
                    heard.append(Heard(time_s, name, point if name == CLICK else None))
        return heard

    def switches(self, name: str) -> list[Switch]:
        if name == CLICK:
            return [Switch(True, self._arrangement.buttons_swapped())]
        if name in NAMED_KEYS:
            return [Switch(False, code) for code, named in self._named.items() if named == name]
        keys = self._arrangement.letter_keys()
        place = next((key for key, (_, letter) in keys.items() if letter == name), None)
        return keys_for(name, {key: typed for key, (typed, _) in keys.items()}, place)

    def move(self, point: Point) -> None:
        self._mouse.position = point

    def send(self, switch: Switch, down: bool) -> None:
        if switch.is_button:
            (self._mouse.press if down else self._mouse.release)(self._buttons[switch.code])
        else:
            scan = {"_scan": switch.scan} if switch.scan else {}
            key = self._keys.get(switch.code) or self._key_code.from_vk(switch.code, **scan)
            self._keyboard.touch(key, down)

    def _name(self, window: Window, what: int | str, point: Point | None) -> str | None:
        desktop = self._desktop
        if point and desktop.is_on_top([window], point):
            return str(what)
        if not (desktop.has_focus(window) or desktop.focused_dialog(window)):
            return None
        if isinstance(what, str):
            # It may have been on a menu, which has closed.
            return ""
        keys = self._arrangement.letter_keys().items()
        letters = (name_of_key(*names) for key, names in keys if key.code == what)
        return self._named.get(what) or next(letters, "")

    def _note(self, what: int | str, point: Point | None = None) -> None:
        self._noted.append((time.perf_counter(), what, point, self._desktop.hands().modifier))

    def _on_press(self, key: Any, injected: bool) -> None:
        code = _code(key)
        if self._named.get(code) == STOP:
            self._on_stop_key()
        elif not injected and code not in self._held:
            self._held.add(code)
            self._note(code)

    def _on_release(self, key: Any, injected: bool) -> None:
        if not injected:
            self._held.discard(_code(key))

    def _on_click(self, x: float, y: float, button: Any, pressed: bool, injected: bool) -> None:
        # Buttons are heard after any swap.
        if pressed and not injected:
            self._note(CLICK if button is self._buttons[0] else "", (round(x), round(y)))

    def _on_scroll(self, x: float, y: float, _dx: int, _dy: int, injected: bool) -> None:
        if not injected:
            self._note("", (round(x), round(y)))


def _code(key: Any) -> int:
    code = getattr(getattr(key, "value", key), "vk", None)
    return -1 if code is None else int(code)
