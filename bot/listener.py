"""Notes a person's keys and clicks, but only those aimed at the game."""

import time
from collections import deque
from typing import Any

lazy from pynput import keyboard, mouse

from bot.buttons import key_codes
from calibration.inputs import Control, UserInput
from vision.desktop import Desktop
from vision.live_screen import LiveScreen


class Listener:
    def __init__(self, desktop: Desktop, screen: LiveScreen) -> None:
        self._desktop, self._screen = desktop, screen
        self._heard: deque[UserInput] = deque()
        self._had_focus = False
        named = {key: control for control, key in key_codes().items() if len(control) > 1}
        letters = {str(control): control for control in Control if len(control) == 1}

        def on_press(key: Any) -> None:
            letter = (getattr(key, "char", None) or "").lower()
            if control := letters.get(letter) or named.get(key):
                self._heard.append(UserInput(time.perf_counter(), control))

        def on_click(x: float, y: float, button: mouse.Button, pressed: bool) -> None:
            if pressed and button is mouse.Button.left:
                self._heard.append(
                    UserInput(time.perf_counter(), Control.CLICK, (round(x), round(y)))
                )

        self._listeners = keyboard.Listener(on_press), mouse.Listener(on_click=on_click)
        for listener in self._listeners:
            listener.start()

    def close(self) -> None:
        for listener in self._listeners:
            self._desktop.listen_no_more(listener)

    def __call__(self) -> list[UserInput]:
        """A key counts if the game had the focus both before and after it."""
        heard = [self._heard.popleft() for _ in range(len(self._heard))]
        had_focus, self._had_focus = self._had_focus, self._screen.takes_keys()
        noted = []
        for press in heard:
            if press.point is None:
                noted += [press] * (had_focus and self._had_focus)
            elif point := self._screen.point_at(press.point):
                noted.append(press._replace(point=point))
        return noted
