"""Hands a lesson what the buttons on the same screen hear."""

from weakref import WeakKeyDictionary

from bot.buttons import LiveButtons
from calibration.inputs import UserInput
from vision.desktop import Desktop
from vision.live_screen import LiveScreen

BUTTONS: WeakKeyDictionary[LiveScreen, LiveButtons] = WeakKeyDictionary()


class Listener:
    def __init__(self, desktop: Desktop, screen: LiveScreen) -> None:
        self._buttons = BUTTONS[screen]

    def close(self) -> None:
        self()

    def __call__(self) -> list[UserInput]:
        return self._buttons.user_inputs()
