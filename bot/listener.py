"""Hands a lesson what the buttons on the same screen hear."""

from weakref import WeakKeyDictionary

from bot.buttons import LiveButtons
from calibration.inputs import UserInput
from vision.desktop import Desktop
from vision.live_screen import LiveScreen
from vision.picture import Rect

BUTTONS: WeakKeyDictionary[LiveScreen, LiveButtons] = WeakKeyDictionary()


class Listener:
    def __init__(self, desktop: Desktop, screen: LiveScreen) -> None:
        self._buttons, self._region = BUTTONS[screen], Rect(0, 0, *screen.size)

    def close(self) -> None:
        self()

    def __call__(self) -> list[UserInput]:
        inputs = self._buttons.user_inputs()
        return [each for each in inputs if not each.point or self._region.contains(each.point)]
