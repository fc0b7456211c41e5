"""Windows on an X display, with or without a window manager."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import res
from Xlib.protocol.event import ClientMessage

from vision import faults
from vision.desktop.base import Desktop, Hands, Window, WindowClosed
from vision.desktop.devices import Devices
from vision.desktop.x11_devices import X11Devices
from vision.desktop.x11_events import MODIFIERS, Events, still_open
from vision.errors import UserError
from vision.picture import Point, Rect

# What the request to activate a window says of its sender: a tool acting for the user.
SOURCE_PAGER = 2
EXTENSIONS = "XTEST", "RECORD", "X-Resource", "XInputExtension", "XKEYBOARD"


class X11Desktop(Desktop):
    def __init__(self, name: str | None = None) -> None:
        wayland = bool(os.environ.get("WAYLAND_DISPLAY"))
        try:
            self._display: Any = Display(name)
        except (error.DisplayError, error.ConnectionClosedError) as failure:
            name = name or os.environ.get("DISPLAY")
            raise UserError(faults.WAYLAND if wayland else faults.no_display(name)) from failure
        # Requests that expect no answer fail this way, when their window has just closed.
        self._display.set_error_handler(lambda *_: None)
        self.name, self._root = self._display.get_display_name(), self._display.screen().root
        self._extensions = self._display.list_extensions()
        self.under_wayland = wayland or "XWAYLAND" in self._extensions
        self._events = Events(self, self._display)
        self._is_java = lru_cache(1)(self._has_java_parts)

    def close(self) -> None:
        with suppress(error.ConnectionClosedError):
            self._display.close()

    def require_permissions(self) -> None:
        if missing := [name for name in EXTENSIONS if name not in self._extensions]:
            raise UserError(faults.no_extension(missing[0]))

    def windows(self) -> list[Window]:
        managed = self._property(self._root, "_NET_CLIENT_LIST")
        ids = (
            [child.id for child in self._root.query_tree().children] if managed is None else managed
        )
        found = []
        for window_id in ids:
            with suppress(WindowClosed), still_open():
                handle = self._handle(window_id)
                if managed is not None or handle.get_attributes().map_state == X.IsViewable:
                    found.append(self._describe(handle))
        return found

    def title(self, window: Window) -> str:
        with still_open():
            return self._title(self._handle(window.id))

    def bounds(self, window: Window) -> Rect:
        with still_open():
            handle = self._handle(window.id)
            size, corner = handle.get_geometry(), self._root.translate_coords(handle, 0, 0)
        return Rect(corner.x, corner.y, size.width, size.height)

    def is_shown(self, window: Window) -> bool:
        with still_open():
            return bool(self._handle(window.id).get_attributes().map_state == X.IsViewable)

    def has_focus(self, window: Window) -> bool:
        followed = self._events.window
        grabbed = self._events.grabbed and followed and followed.id == window.id
        return window.id in self._focused() and not grabbed

    def focused_dialog(self, window: Window) -> Window | None:
        with suppress(WindowClosed), still_open():
            for handle in map(self._handle, self._focused()):
                if (owner := handle.get_wm_transient_for()) and owner.id == window.id:
                    return self._describe(handle)
        return None

    def is_on_top(self, windows: Sequence[Window], *points: Point) -> bool:
        with still_open():
            frames = [self._frame(window) for window in windows]
            tops = (self._root.translate_coords(self._root, *point).child for point in points)
            return all(top and top.id in frames for top in tops)

    def outlines_above(self, window: Window) -> list[Rect]:
        outlines = []
        with still_open():
            frame = self._frame(window)
            stack = self._root.query_tree().children
        for other in reversed(stack):
            if other.id == frame:
                break
            with suppress(WindowClosed), still_open():
                shown = other.get_attributes().map_state == X.IsViewable
                if shown and not self._is_tooltip(other, window):
                    box = other.get_geometry()
                    rim = 2 * box.border_width
                    outlines.append(Rect(box.x, box.y, box.width + rim, box.height + rim))
        return outlines

    def bring_to_front(self, window: Window) -> None:
        with still_open():
            handle = self._handle(window.id)
            if self._property(self._root, "_NET_CLIENT_LIST") is None:
                handle.configure(stack_mode=X.Above)
                handle.set_input_focus(X.RevertToNone, X.CurrentTime)
            else:
                request = ClientMessage(
                    window=handle,
                    client_type=self._display.get_atom("_NET_ACTIVE_WINDOW"),
                    data=(32, [SOURCE_PAGER, X.CurrentTime, 0, 0, 0]),
                )
                mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
                self._root.send_event(request, event_mask=mask)
            self._display.sync()

    def hands(self) -> Hands:
        with still_open():
            state = self._root.query_pointer()
        return Hands((state.root_x, state.root_y), bool(state.mask & MODIFIERS))

    def stirred(self, window: Window) -> bool:
        """One round trip, after which every earlier event has arrived."""
        with still_open():
            self._events.follow(window)
            self._display.sync()
            self._events.read()
        stirred, self._events.stirred = self._events.stirred, False
        return stirred

    def ask_to_show(self, window: Window) -> None:
        """Java sends its drawing to the server only every 0.1 s, or when any event reaches it."""
        with still_open():
            if self._is_java(window.id):
                handle, nothing = (
                    self._handle(window.id),
                    self._display.get_atom("_FLAPPYBOT_NOTHING"),
                )
                handle.send_event(
                    ClientMessage(window=handle, client_type=nothing, data=(32, [0] * 5))
                )
                self._display.flush()

    def _has_java_parts(self, window_id: int) -> bool:
        children = self._handle(window_id).query_tree().children
        return any(child.get_wm_name() == "FocusProxy" for child in children)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with still_open():
            self._display.grab_server()
            try:
                yield
            finally:
                self._display.ungrab_server()
                self._display.flush()

    def devices(self, on_stop_key: Callable[[], None]) -> Devices:
        with still_open():
            return X11Devices(self, self._display, self._events, on_stop_key)

    def _is_tooltip(self, handle: Any, owner: Window) -> bool:
        if not self._events.are_of_one_program(handle.id, owner.id):
            return False
        kinds = self._property(handle, "_NET_WM_WINDOW_TYPE") or ()
        return self._display.get_atom("_NET_WM_WINDOW_TYPE_TOOLTIP") in kinds

    def _handle(self, window_id: int) -> Any:
        return self._display.create_resource_object("window", window_id)

    def _lineage(self, handle: Any) -> Iterator[int]:
        """The window and its ancestors below the root."""
        while handle.id != self._root.id:
            yield handle.id
            handle = handle.query_tree().parent

    def _frame(self, window: Window) -> int:
        return list(self._lineage(self._handle(window.id)))[-1]

    def _focused(self) -> list[int]:
        with suppress(WindowClosed), still_open():
            focus = self._display.get_input_focus().focus
            # Plain numbers stand for no focus, and for focus that follows the pointer.
            return [] if isinstance(focus, int) else list(self._lineage(focus))
        return []

    def _property(self, handle: Any, name: str) -> Any:
        found = handle.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else None

    def _title(self, handle: Any) -> str:
        modern = (self._property(handle, "_NET_WM_NAME") or b"").decode(errors="replace")
        return modern or (self._property(handle, "WM_NAME") or b"").decode("latin-1")

    def _describe(self, handle: Any) -> Window:
        # The server knows the process even where the toolkit does not announce it.
        wanted = [{"client": handle.id, "mask": res.LocalClientPIDMask}]
        application = (handle.get_wm_class() or ("", ""))[1]
        try:
            owners = self._display.res_query_client_ids(wanted).ids
        except error.BadValue as gone:
            raise WindowClosed from gone
        pid = owners[0].value[0] if owners else None
        signed = self._property(handle, "_NET_WM_PID") is not None
        return Window(handle.id, self._title(handle), application, pid, signed)
