"""The user and their other windows, on an X display. All input that those receive is counted."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import xtest
from Xlib.protocol.event import ClientMessage

from vision.picture import Image, Point, Rect

KEYS = X.KeyPressMask | X.KeyReleaseMask
INPUTS = X.KeyPress, X.KeyRelease, X.ButtonPress, X.ButtonRelease
# No game has this colour, by which a decoy is known in a capture.
PAINT = 0xFE01FD
ICONIC, SOURCE_PAGER = 3, 2


def shows_a_decoy(image: Image) -> bool:
    return bool((image[..., :3] == list(PAINT.to_bytes(3, "little"))).all(axis=2).any())


class Bystander:
    def __init__(self, display_name: str) -> None:
        self.display: Any = Display(display_name)
        self._screen = self.display.screen()
        self.screen = Rect(0, 0, self._screen.width_in_pixels, self._screen.height_in_pixels)
        self._decoys: set[int] = set()
        self._menus: set[int] = set()
        self._strays = 0
        # When each key that went to an overheard window was noticed.
        self.overheard_s: list[float] = []

    def close(self) -> None:
        self.display.close()

    def window(self, window_id: int) -> Any:
        return self.display.create_resource_object("window", window_id)

    def open(self, title: str, area: Rect, popup: bool = False, paint: int = PAINT) -> Any:
        """A popup is placed exactly, and takes no focus."""
        decoy = self._screen.root.create_window(
            *area,
            0,
            self._screen.root_depth,
            background_pixel=paint,
            override_redirect=popup,
            event_mask=KEYS | X.ButtonPressMask | X.ButtonReleaseMask,
        )
        name = self.display.get_atom("_NET_WM_NAME")
        decoy.change_property(name, self.display.get_atom("UTF8_STRING"), 8, title.encode())
        self._decoys.add(decoy.id)
        decoy.map()
        while decoy.get_attributes().map_state != X.IsViewable:
            time.sleep(0.001)
        return decoy

    def remove(self, window: Any) -> None:
        window.destroy()
        self.display.sync()

    def activate(self, window: Any) -> None:
        self._ask_the_manager(window, "_NET_ACTIVE_WINDOW", SOURCE_PAGER)

    def minimise(self, window: Any) -> None:
        self._ask_the_manager(window, "WM_CHANGE_STATE", ICONIC)

    def configure(self, window: Any, **geometry: int) -> None:
        window.configure(**geometry)
        self.display.sync()

    @contextmanager
    def menu(self) -> Iterator[None]:
        """It lies away from the game, and takes the keys without taking the focus.

        Nothing can keep the release of a key from it, so only presses count.
        """
        popup = self.open("menu", Rect(0, 0, 20, 20), popup=True)
        self._menus.add(popup.id)
        popup.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        yield
        self.display.ungrab_keyboard(X.CurrentTime)
        self.remove(popup)

    def key(self, name: str, *events: int) -> None:
        code = self.display.keysym_to_keycode(XK.string_to_keysym(name))
        for event in events or (X.KeyPress, X.KeyRelease):
            xtest.fake_input(self.display, event, code)
        self.display.sync()

    def move_pointer(self, point: Point) -> None:
        xtest.fake_input(self.display, X.MotionNotify, x=point[0], y=point[1])
        self.display.sync()

    def click(self, button: int = X.Button1) -> None:
        for event in (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(self.display, event, button)
        self.display.sync()

    def overhear(self, window: Any) -> None:
        window.change_attributes(event_mask=KEYS)
        self.display.sync()

    def strays(self) -> int:
        """Presses and releases that have reached a decoy so far."""
        self.display.sync()
        for _ in range(self.display.pending_events()):
            if (event := self.display.next_event()).type in INPUTS:
                if event.window.id in self._decoys:
                    self._strays += event.type != X.KeyRelease or event.window.id not in self._menus
                else:
                    self.overheard_s.append(time.perf_counter())
        return self._strays

    def _ask_the_manager(self, window: Any, request: str, argument: int) -> None:
        kind, data = self.display.get_atom(request), (32, [argument, X.CurrentTime, 0, 0, 0])
        message = ClientMessage(window=window, client_type=kind, data=data)
        mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
        self._screen.root.send_event(message, event_mask=mask)
        self.display.sync()
