"""Windows on an X display, with or without a window manager."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from vision.errors import UserError
from vision.picture import Rect

if sys.platform != "linux":
    raise UserError("Live play needs Linux with X11. `flappybot replay` works on any system.")

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import res
from Xlib.protocol.event import ClientMessage

# What the request to activate a window says of its sender: a tool acting for the user.
SOURCE_PAGER = 2
# A message box is no larger than this. A file chooser or a settings page is.
LARGEST_MESSAGE = 600, 260


class WindowClosed(UserError):
    def __init__(self) -> None:
        super().__init__("The game's window has closed. Open the game and run the command again.")


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    application: str
    pid: int | None
    # Whether the window itself names its process, as every terminal does.
    signed: bool


@contextmanager
def _still_open() -> Iterator[None]:
    try:
        yield
    except (error.BadWindow, error.BadDrawable, error.ConnectionClosedError) as gone:
        raise WindowClosed from gone


class Desktop:
    def __init__(self, name: str | None = None) -> None:
        try:
            self._display = Display(name)
        except (error.DisplayError, error.ConnectionClosedError) as failure:
            name = name or os.environ.get("DISPLAY")
            cause = f"The X display {name} cannot be opened" if name else "There is no X display"
            raise UserError(
                f"{cause}. Run this on the desktop that shows the game, or try `flappybot demo`."
            ) from failure
        self._root: Any = self._display.screen().root

    def close(self) -> None:
        with suppress(error.ConnectionClosedError):
            self._display.close()

    def windows(self) -> list[Window]:
        managed = self._property(self._root, "_NET_CLIENT_LIST")
        ids = (
            [child.id for child in self._root.query_tree().children] if managed is None else managed
        )
        found = []
        for window_id in ids:
            with suppress(WindowClosed), _still_open():
                handle = self._handle(window_id)
                if managed is not None or handle.get_attributes().map_state == X.IsViewable:
                    found.append(self._describe(handle))
        return found

    def screen_bounds(self) -> Rect:
        geometry = self._root.get_geometry()
        return Rect(0, 0, geometry.width, geometry.height)

    def bounds(self, window: Window) -> Rect:
        """The client area, without decorations, in screen coordinates."""
        with _still_open():
            handle = self._handle(window.id)
            size, corner = handle.get_geometry(), self._root.translate_coords(handle, 0, 0)
        return Rect(corner.x, corner.y, size.width, size.height)

    def has_focus(self, window: Window) -> bool:
        with suppress(WindowClosed), _still_open():
            focus = self._display.get_input_focus().focus
            # Plain numbers stand for no focus, and for focus that follows the pointer.
            return not isinstance(focus, int) and window.id in self._lineage(focus)
        return False

    def focused_message(self, window: Window) -> Window | None:
        """The message box that this window has put up, if that has the focus."""
        with suppress(WindowClosed), _still_open():
            focus = self._display.get_input_focus().focus
            for handle in map(self._handle, () if isinstance(focus, int) else self._lineage(focus)):
                owner, size = handle.get_wm_transient_for(), handle.get_geometry()
                small = size.width <= LARGEST_MESSAGE[0] and size.height <= LARGEST_MESSAGE[1]
                if owner and owner.id == window.id and small:
                    return self._describe(handle)
        return None

    def title(self, window: Window) -> str:
        with _still_open():
            return self._describe(self._handle(window.id)).title

    def is_on_top(self, windows: Sequence[Window], *points: tuple[int, int]) -> bool:
        """Whether one of these windows shows, and would take a click, at every screen point."""
        with _still_open():
            frames = [list(self._lineage(self._handle(window.id)))[-1] for window in windows]
            tops = (self._root.translate_coords(self._root, *point).child for point in points)
            return all(top and top.id in frames for top in tops)

    def bring_to_front(self, window: Window) -> None:
        with _still_open():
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

    def end_listening(self, record_context: int) -> None:
        with suppress(error.ConnectionClosedError):
            self._display.record_disable_context(record_context)
            self._display.sync()

    def _handle(self, window_id: int) -> Any:
        return self._display.create_resource_object("window", window_id)

    def _lineage(self, handle: Any) -> Iterator[int]:
        """The window and its ancestors below the root."""
        while handle.id != self._root.id:
            yield handle.id
            handle = handle.query_tree().parent

    def _property(self, handle: Any, name: str) -> Any:
        found = handle.get_full_property(self._display.get_atom(name), X.AnyPropertyType)
        return found.value if found else None

    def _describe(self, handle: Any) -> Window:
        modern_title = (self._property(handle, "_NET_WM_NAME") or b"").decode(errors="replace")
        title = modern_title or (self._property(handle, "WM_NAME") or b"").decode("latin-1")
        # The server knows the process even where the toolkit does not announce it.
        wanted = [{"client": handle.id, "mask": res.LocalClientPIDMask}]
        owners = self._display.res_query_client_ids(wanted).ids
        application = (handle.get_wm_class() or ("", ""))[1]
        pid = owners[0].value[0] if owners else None
        signed = self._property(handle, "_NET_WM_PID") is not None
        return Window(handle.id, title, application, pid, signed)
