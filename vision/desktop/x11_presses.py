"""Every press made on an X display, in any window.

XInput's raw events say that there was one. They come on the desktop's own connection, so no reply
overtakes them. They lack the pointer's place and the modifiers, which RECORD supplies.
"""

import struct
import time
from collections import deque
from contextlib import suppress
from typing import Any, NamedTuple

from Xlib import X, error
from Xlib.display import Display
from Xlib.ext import record, xinput

from vision.picture import Point

RAW_EVENT, CORE_EVENT = struct.Struct("=2xIIH"), struct.Struct("=BB2xI12xhh4xH2x")
NO_RANGES = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0))
RANGE = NO_RANGES | dict.fromkeys(("ext_requests", "ext_replies"), (0, 0, 0, 0))


class Press(NamedTuple):
    time_s: float
    is_button: bool
    code: int
    device: int
    pointer: Point
    # The modifiers and the layout group.
    state: int


class Presses:
    def __init__(self, display: Any) -> None:
        self._display, self._root = display, display.screen().root
        self._recorded: deque[tuple[int, ...]] = deque()
        self._recorder: Any = Display(display.get_display_name())
        # Or it would wait while the server is held still.
        self._recorder.xtest_grab_control(True)
        ranges = [
            RANGE | {"device_events": (kind, kind), "client_started": False, "client_died": False}
            for kind in (X.KeyPress, X.ButtonPress)
        ]
        self._started_s, self._recording = time.perf_counter(), False
        record.EnableContext(
            self._record,
            display=self._recorder.display,
            opcode=self._recorder.display.get_extension_major(record.extname),
            context=self._recorder.record_create_context(0, [record.AllClients], ranges),
            defer=True,
        )
        while not self._recording:
            self._recorder.pending_events()
        # Before version 2.1, raw events stop while a menu holds a grab.
        opcode = display.display.get_extension_major(xinput.extname)
        xinput.XIQueryVersion(
            display=display.display, opcode=opcode, major_version=2, minor_version=1
        )
        self._select(xinput.RawKeyPressMask | xinput.RawButtonPressMask)

    def close(self) -> None:
        with suppress(error.ConnectionClosedError):
            self._select(0)
        with suppress(error.ConnectionClosedError):
            self._recorder.close()

    def described(self, event: Any) -> Press:
        """Call it for every raw event, in order."""
        time_ms, code, device = RAW_EVENT.unpack_from(event.data)
        is_button = event.evtype == xinput.RawButtonPress
        if not (found := self._recorded_as(is_button, code, time_ms)):
            self._display.sync()
            found = self._recorded_as(is_button, code, time_ms)
        if not found:
            now = self._root.query_pointer()
            found = code, now.root_x, now.root_y, now.mask
        code, x, y, state = found
        return Press(self._when(time_ms), is_button, code, device, (x, y), state)

    def _select(self, mask: int) -> None:
        self._root.xinput_select_events([(xinput.AllMasterDevices, mask)])
        self._display.sync()

    def _record(self, reply: Any) -> None:
        self._recording = True
        if reply.category == record.FromServer:
            self._recorded += CORE_EVENT.iter_unpack(reply.data)

    def _recorded_as(self, is_button: bool, code: int, time_ms: int) -> tuple[int, ...] | None:
        """Auto-repeat is recorded too, and is passed over. A mouse may renumber its buttons."""
        while True:
            for at, (kind, detail, at_ms, *rest) in enumerate(self._recorded):
                if at_ms == time_ms and (kind == X.ButtonPress) == is_button:
                    if is_button or detail == code:
                        for _ in range(at + 1):
                            self._recorded.popleft()
                        return detail, *rest
            known = len(self._recorded)
            self._recorder.pending_events()
            if len(self._recorded) == known:
                return None

    def _when(self, time_ms: int) -> float:
        """A server on this machine counts milliseconds of the same clock, in 32 bits."""
        now_s = time.perf_counter()
        then_s = now_s - (1000 * now_s - time_ms) % 2**32 / 1000
        return then_s if then_s > self._started_s - 1 else now_s
