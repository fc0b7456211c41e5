"""The events of an X connection, and what they have told so far about the one window followed."""

import select
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from Xlib import X, error
from Xlib.ext.ge import GenericEventCode

from vision.desktop.base import Desktop, Window, WindowClosed

WINDOW_EVENTS = X.StructureNotifyMask | X.FocusChangeMask | X.EnterWindowMask | X.LeaveWindowMask
MODIFIERS = X.ControlMask | X.Mod1Mask | X.Mod4Mask


@contextmanager
def still_open() -> Iterator[None]:
    try:
        yield
    except (error.BadWindow, error.BadDrawable, error.ConnectionClosedError) as gone:
        raise WindowClosed from gone


class Events:
    """They come in order, so each input meets the state that held when it was made."""

    def __init__(self, desktop: Desktop, display: Any) -> None:
        self._desktop, self._display = desktop, display
        self._socket = [display.fileno()]
        self.on_input: Callable[[Any], None] = lambda event: None
        self.window: Window | None = None
        self.stirred = self.focused = self.pointed_at = False
        # A menu or a screen lock takes the keys by a grab, and leaves the focus where it was.
        self.grabbed = False
        # The menus and bubbles of the window's program that are showing, and its dialog.
        self.popups: set[int] = set()
        self.dialog: Window | None = None

    def follow(self, window: Window) -> None:
        known, self.window = self.window, window
        if known and known.id == window.id:
            return
        desktop, root = self._desktop, self._display.screen().root
        self.stirred, self.grabbed, self.popups = True, False, set()
        root.change_attributes(event_mask=X.SubstructureNotifyMask)
        handle = self._display.create_resource_object("window", window.id)
        handle.change_attributes(event_mask=WINDOW_EVENTS)
        self.focused, self.dialog = desktop.has_focus(window), desktop.focused_dialog(window)
        pointer = desktop.hands().pointer
        within = desktop.bounds(window).contains(pointer)
        self.pointed_at = within and desktop.is_on_top([window], pointer)

    def are_of_one_program(self, first: int, second: int) -> bool:
        own_ids: int = self._display.display.info.resource_id_mask
        return first | own_ids == second | own_ids

    def are_waiting(self) -> bool:
        return bool(self._display.display.event_queue or select.select(self._socket, [], [], 0)[0])

    def read(self) -> None:
        """All that has arrived."""
        while self.are_waiting() and self._display.pending_events():
            while self._display.display.event_queue:
                self._note(self._display.next_event())
            if self.window and self.dialog:
                self.dialog = self._desktop.focused_dialog(self.window)

    def _note(self, event: Any) -> None:
        if not self.window:
            return
        if event.type == GenericEventCode:
            self.on_input(event)
        elif event.type in (X.EnterNotify, X.LeaveNotify):
            if event.window.id == self.window.id:
                self.pointed_at = event.type == X.EnterNotify or event.detail == X.NotifyInferior
        else:
            self.stirred = True
            if event.type in (X.FocusIn, X.FocusOut) and event.window.id == self.window.id:
                self._note_focus(event, self.window)
            elif event.type == X.MapNotify and event.override:
                if self.are_of_one_program(event.window.id, self.window.id):
                    self.popups.add(event.window.id)
            elif event.type == X.UnmapNotify:
                self.popups.discard(event.window.id)

    def _note_focus(self, event: Any, window: Window) -> None:
        if event.detail in (X.NotifyInferior, X.NotifyPointer):
            return
        taken = event.type == X.FocusOut and event.mode == X.NotifyGrab
        self.grabbed = taken or event.mode == X.NotifyWhileGrabbed
        self.focused = taken or event.type == X.FocusIn
        self.dialog = None if self.focused else self._desktop.focused_dialog(window)
