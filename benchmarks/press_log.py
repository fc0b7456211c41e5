"""Every key and button that goes down on an X display, whichever program gets it."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from Xlib import XK, X
from Xlib.display import Display
from Xlib.ext import record

EVENT_BYTES = 32
NAMES = {value: name[3:] for name, value in vars(XK).items() if name.startswith("XK_")}
NOTHING = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "errors"), (0, 0)) | {
    "ext_requests": (0, 0, 0, 0),
    "ext_replies": (0, 0, 0, 0),
    "client_started": False,
    "client_died": False,
}


class Press(NamedTuple):
    time_s: float
    # Such as "space" or "button 1".
    name: str


@contextmanager
def press_log(display_name: str) -> Iterator[list[Press]]:
    """A list that grows."""
    presses: list[Press] = []
    began = threading.Event()
    with closing(Display(display_name)) as control, closing(Display(display_name)) as listening:
        display: Any = control

        def note(reply: Any) -> None:
            began.set()
            for start in range(0, len(reply.data), EVENT_BYTES):
                event = reply.data[start : start + EVENT_BYTES]
                kind, detail = event[:2]
                key = NAMES.get(display.keycode_to_keysym(detail, 0), "?")
                if reply.id_base:
                    # A grab of the root window has kept this key from every program.
                    if int.from_bytes(event[12:16], sys.byteorder) == root:
                        presses.remove(next(p for p in reversed(presses) if p.name == key))
                elif kind != X.KeyRelease:
                    name = key if kind == X.KeyPress else f"button {detail}"
                    presses.append(Press(time.perf_counter(), name))

        events = {
            "device_events": (X.KeyPress, X.ButtonPress),
            "delivered_events": (X.KeyPress,) * 2,
        }
        wanted, root = NOTHING | events, display.screen().root.id
        context = display.record_create_context(0, [record.AllClients], [wanted])
        display.sync()
        listen = getattr(listening, "record_enable_context")  # noqa: B009 (the stubs lack it)
        listener = threading.Thread(target=listen, args=[context, note], daemon=True)
        listener.start()
        assert began.wait(10)
        try:
            yield presses
        finally:
            display.record_disable_context(context)
            display.sync()
            listener.join(5)
