"""The signals by which a user or the system asks for the end."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

if sys.platform == "win32":
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
else:
    STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def handle_stop_signals(stack: ExitStack, handler: Callable[[int], None]) -> None:
    for number in STOP_SIGNALS:
        earlier = signal.signal(number, lambda received, _: handler(received))
        stack.callback(signal.signal, number, earlier)


def ignore_stop_signals() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@contextmanager
def stop_signals_deferred() -> Iterator[None]:
    """A process started meanwhile inherits this, and is safe until it can ignore them."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
