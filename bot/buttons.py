"""Real keys and clicks, sent only while the game is the window that will receive them."""

import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

# pynput connects to the display as it is imported.
lazy from pynput import keyboard, mouse

from bot.courtesy import Courtesy
from calibration.inputs import Control
from vision.desktop import Desktop
from vision.live_screen import LiveScreen
from vision.picture import Point

STOP_KEY = "F8"


def key_codes() -> dict[Control, Any]:
    def letter(key: str) -> Any:
        # A plain character would go by XSendEvent on X11, which toolkits may ignore.
        if sys.platform == "linux":
            return keyboard.KeyCode.from_vk(ord(key))
        return keyboard.KeyCode.from_char(key)

    keys = (key for key in Control if key is not Control.CLICK)
    return {key: keyboard.Key[key] if len(key) > 1 else letter(key.value) for key in keys}


class LiveButtons:
    def __init__(
        self, desktop: Desktop, screen: LiveScreen, on_stop_key: Callable[[], None]
    ) -> None:
        self._desktop, self._screen, self._courtesy = desktop, screen, Courtesy()
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        desktop.adopt_controller(self._keyboard)
        desktop.adopt_controller(self._mouse)
        self._left_button = mouse.Button.left
        self._keys = key_codes()
        stop_key = keyboard.Key[STOP_KEY.lower()]
        self._listener = keyboard.Listener(lambda key: on_stop_key() if key == stop_key else None)
        self._listener.start()

    def close(self) -> None:
        self._desktop.listen_no_more(self._listener)
        # Dropping the controllers closes their connections.
        del self._keyboard, self._mouse

    def down(self, control: Control, point: Point) -> bool:
        screen, clicking = self._screen, control is Control.CLICK
        if screen.obstacle or screen.closed:
            return False
        with self._desktop.exclusive():
            if not screen.is_clear():
                return False
            if self._objection(clicking):
                screen.pause_while(self._objection)
                return False
            if not clicking:
                self._keyboard.press(self._keys[control])
                return True
            if target := screen.click_target(point):
                self._mouse.position = target
                self._courtesy.placed(target)
                self._mouse.press(self._left_button)
            return target is not None

    def up(self, control: Control) -> None:
        desktop = self._desktop
        with desktop.exclusive(), nullcontext() if self._screen.is_clear() else desktop.absorbing():
            if control is Control.CLICK:
                self._mouse.release(self._left_button)
            else:
                self._keyboard.release(self._keys[control])

    def _objection(self, clicking: bool = False) -> str:
        hands, place = self._desktop.hands(), self._screen.place
        return self._courtesy.objection(hands, place, time.perf_counter(), clicking)
