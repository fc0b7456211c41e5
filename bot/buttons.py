"""Real keys and clicks, sent only while the game is the window that will receive them."""

from collections.abc import Callable
from typing import Any

from calibration.inputs import Control, Point
from vision.live_screen import LiveScreen
from vision.x11 import Desktop

STOP_KEY = "F8"


def key_codes() -> dict[Control, Any]:
    # pynput connects to the display as it is imported.
    from pynput import keyboard

    # A plain character would go by XSendEvent, which toolkits may ignore.
    return {
        key: keyboard.Key[key] if len(key) > 1 else keyboard.KeyCode.from_vk(ord(key))
        for key in Control
        if key is not Control.CLICK
    }


def stop_listener(desktop: Desktop, listener: Any) -> None:
    # The listener's own `stop` asks over the connection that is blocked listening, so its
    # thread lives on, and fails noisily when the display ends.
    listener.wait()
    desktop.end_listening(listener._context)
    listener.join(1)


class LiveButtons:
    def __init__(
        self, desktop: Desktop, screen: LiveScreen, on_stop_key: Callable[[], None]
    ) -> None:
        from pynput import keyboard, mouse

        self._desktop, self._screen = desktop, screen
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._left_button = mouse.Button.left
        self._keys = key_codes()
        stop_key = keyboard.Key[STOP_KEY.lower()]
        self._listener = keyboard.Listener(lambda key: on_stop_key() if key == stop_key else None)
        self._listener.start()

    def close(self) -> None:
        stop_listener(self._desktop, self._listener)
        # Dropping the controllers closes their connections.
        del self._keyboard, self._mouse

    def down(self, control: Control, point: Point) -> bool:
        if control is Control.CLICK:
            if target := self._screen.click_target(point):
                self._mouse.position = target
                self._mouse.press(self._left_button)
            return target is not None
        if focused := self._screen.takes_keys():
            self._keyboard.press(self._keys[control])
        return focused

    def up(self, control: Control) -> None:
        if control is Control.CLICK:
            self._mouse.release(self._left_button)
        else:
            self._keyboard.release(self._keys[control])
