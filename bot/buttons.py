"""Real keys and clicks, sent only while the game is the window that will receive them."""

from collections.abc import Callable

from calibration.rig import Control
from vision.live_screen import LiveScreen
from vision.x11 import Desktop, Window

STOP_KEY = "F8"
# Above the middle, where menus seldom keep their buttons.
CLICK_POINT = (0.5, 0.35)


class LiveButtons:
    def __init__(
        self, desktop: Desktop, window: Window, screen: LiveScreen, on_stop_key: Callable[[], None]
    ) -> None:
        # pynput connects to the display as it is imported.
        from pynput import keyboard, mouse

        self._desktop, self._window, self._screen = desktop, window, screen
        self._keyboard, self._mouse = keyboard.Controller(), mouse.Controller()
        self._left_button = mouse.Button.left
        self._keys: dict[Control, keyboard.Key | keyboard.KeyCode] = {
            Control.SPACE: keyboard.Key.space,
            Control.UP: keyboard.Key.up,
            Control.ENTER: keyboard.Key.enter,
            # A plain character would go by XSendEvent, which toolkits may ignore.
            Control.R: keyboard.KeyCode.from_vk(ord("r")),
        }
        stop_key = keyboard.Key[STOP_KEY.lower()]
        self._listener = keyboard.Listener(lambda key: on_stop_key() if key == stop_key else None)
        self._listener.start()

    def close(self) -> None:
        # The listener's own `stop` asks over the connection that is blocked listening, so its
        # thread lives on, and fails noisily when the display ends.
        self._listener.wait()
        self._desktop.end_listening(self._listener._context)  # type: ignore[attr-defined]
        self._listener.join(1)
        # Dropping the controllers closes their connections.
        del self._keyboard, self._mouse

    def down(self, control: Control) -> bool:
        if not self._desktop.has_focus(self._window):
            return False
        if control is not Control.CLICK:
            self._keyboard.press(self._keys[control])
            return True
        point = self._screen.locate().point(*CLICK_POINT)
        if not self._desktop.is_on_top(self._window, point):
            return False
        self._mouse.position = point
        self._mouse.press(self._left_button)
        return True

    def up(self, control: Control) -> None:
        if control is Control.CLICK:
            self._mouse.release(self._left_button)
        else:
            self._keyboard.release(self._keys[control])
