"""Every key and button that goes down on an X display, whichever window gets it."""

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
                kind, detail = reply.data[start : start + 2]
                if kind == X.ButtonPress:
                    presses.append(Press(time.perf_counter(), f"button {detail}"))
                elif kind == X.KeyPress:
                    name = NAMES.get(display.keycode_to_keysym(detail, 0), "?")
                    presses.append(Press(time.perf_counter(), name))

        wanted = NOTHING | {"device_events": (X.KeyPress, X.ButtonPress)}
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
