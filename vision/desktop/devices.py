"""The keyboard and the mouse: what is sent through them, and what the user does with them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from vision.desktop.base import Window
from vision.picture import Point

CLICK, STOP = "click", "f8"
# The keys that have a name besides the letters.
NAMED_KEYS = "space", "enter", "up", "down", "left", "right", "f5", STOP
# The letter that an American keyboard has at each scan code.
PLACES = {
    first + offset: letter
    for first, row in ((0x10, "qwertyuiop"), (0x1E, "asdfghjkl"), (0x2C, "zxcvbnm"))
    for offset, letter in enumerate(row)
}
# SDL takes a press within 2 ms of the key's release for auto-repeat.
BETWEEN_TAPS_S = 0.003


class Heard(NamedTuple):
    time_s: float
    # A letter, a named key or `CLICK`. It is empty for all else, and for a shortcut.
    name: str
    # Where a click was, on the screen.
    point: Point | None = None


class Switch(NamedTuple):
    """A key or a button, in the system's own numbers."""

    is_button: bool
    code: int
    # Windows wants this beside a key's code.
    scan: int = 0


def name_of_key(typed: str, place: str) -> str:
    """A key goes by what it types, or else by its place, as on a Cyrillic keyboard."""
    return typed if typed in NAMED_KEYS or typed in PLACES.values() else place


def keys_for(name: str, layout: Mapping[Switch, str], place: Switch | None) -> list[Switch]:
    """A game may know a letter by its character or by its place, so both keys are pressed.

    By custom Q quits, so it is never the second key, and P pauses, which another P undoes.
    """
    if place and layout.get(place) == name:
        return [place]
    typing = [key for key, typed in layout.items() if typed == name][:1]
    if place is None:
        return typing
    return typing + [place] * {"q": 0, "p": 2}.get(layout.get(place, ""), 1)


class Devices(ABC):
    """`on_stop_key` is called for the stop key in any window."""

    def __init__(self, on_stop_key: Callable[[], None]) -> None:
        self._on_stop_key = on_stop_key

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def heard(self, window: Window) -> list[Heard]:
        """What the user has aimed at this window since the last call. Silence costs no wait."""

    @abstractmethod
    def switches(self, name: str) -> list[Switch]:
        """What to press for this name, as the layout and the buttons are now."""

    @abstractmethod
    def move(self, point: Point) -> None: ...

    @abstractmethod
    def send(self, switch: Switch, down: bool) -> None: ...

    def press(self, switches: list[Switch]) -> None:
        for at, switch in enumerate(switches):
            if switch in switches[:at]:
                self.send(switch, False)
                time.sleep(BETWEEN_TAPS_S)
            self.send(switch, True)

    def release(self, switches: list[Switch]) -> None:
        for switch in dict.fromkeys(switches):
            self.send(switch, False)

    @contextmanager
    def absorbing(self) -> Iterator[bool]:
        """Keeps what is sent from every window, where the system can. Says whether it can."""
        yield False
