"""Every key and button that goes down on an X display, whichever window gets it."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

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


@contextmanager
def press_log(display_name: str) -> Iterator[list[str]]:
    """A list that grows by names such as "space" and "button 1"."""
    presses: list[str] = []
    began = threading.Event()
    with closing(Display(display_name)) as control, closing(Display(display_name)) as listening:
        display: Any = control

        def note(reply: Any) -> None:
            began.set()
            for start in range(0, len(reply.data), EVENT_BYTES):
                kind, detail = reply.data[start : start + 2]
                if kind == X.ButtonPress:
                    presses.append(f"button {detail}")
                elif kind == X.KeyPress:
                    presses.append(NAMES.get(display.keycode_to_keysym(detail, 0), "?"))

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
