"""Keyboard layouts on an X display, through XKB, for which python-xlib has no module."""

import struct
from functools import lru_cache
from typing import Any

from Xlib import XK
from Xlib.protocol import rq

from vision.desktop.devices import NAMED_KEYS, PLACES, Switch

NAME = "XKEYBOARD"
CORE_KEYBOARD, KEY_SYMS, MOST_GROUPS = 0x100, 2, 4
NAMES = {
    XK.string_to_keysym("Return" if name == "enter" else name.title()): name for name in NAMED_KEYS
} | {XK.XK_space: "space", **{ord(letter): letter for letter in PLACES.values()}}
# An X key code is the scan code plus this.
PLACES_BY_KEY = {Switch(False, scan + 8): letter for scan, letter in PLACES.items()}

# The name of what each key types, if it has one.
Layout = dict[Switch, str]


def _asking(number: int, *fields: Any) -> rq.Struct:
    return rq.Struct(rq.Card8("opcode"), rq.Opcode(number), rq.RequestLength(), *fields)


def _answer(*fields: Any) -> rq.Struct:
    head = rq.ReplyCode(), rq.Pad(1), rq.Card16("sequence_number"), rq.ReplyLength()
    return rq.Struct(*head, *fields)


class _UseExtension(rq.ReplyRequest):
    _request = _asking(0, rq.Card16("major"), rq.Pad(2))
    _reply = _answer(rq.Pad(24))


class _GetState(rq.ReplyRequest):
    _request = _asking(4, rq.Card16("device"), rq.Pad(2))
    _reply = _answer(rq.Pad(5), rq.Card8("locked_group"), rq.Pad(18))


class _LatchLockState(rq.Request):
    _request = _asking(
        5, rq.Card16("device"), rq.Pad(2), rq.Bool("lock"), rq.Card8("group"), rq.Pad(6)
    )


class _GetMap(rq.ReplyRequest):
    _request = _asking(8, rq.Card16("device"), rq.Card16("parts"), rq.Pad(20))
    _reply = _answer(rq.Pad(9), rq.Card8("first"), rq.Pad(22), rq.Binary("keys"))


@lru_cache(4)
def _layouts(first: int, keys: bytes) -> list[Layout]:
    layouts: list[Layout] = [{} for _ in range(MOST_GROUPS)]
    code, at = first, 0
    while at < len(keys):
        groups, width, count = struct.unpack_from("=4xBBH", keys, at)
        symbols = struct.unpack_from(f"={count}I", keys, at + 8)
        for group, layout in enumerate(layouts):
            # A key with fewer groups than others repeats those that it has.
            if symbols and (name := NAMES.get(symbols[group % (groups & 0xF) * width])):
                layout[Switch(False, code)] = name
        code, at = code + 1, at + 8 + 4 * count
    return layouts


class Xkb:
    def __init__(self, display: Any) -> None:
        self._to = {
            "display": display.display,
            "opcode": display.query_extension(NAME).major_opcode,
        }
        _UseExtension(**self._to, major=1)

    def layouts(self, device: int) -> list[Layout]:
        """One for each group. Every keyboard has its own, and so has XTest's."""
        reply: Any = _GetMap(**self._to, device=device, parts=KEY_SYMS)
        return _layouts(reply.first, bytes(reply.keys))

    def group(self) -> int:
        reply: Any = _GetState(**self._to, device=CORE_KEYBOARD)
        return int(reply.locked_group)

    def choose_group(self, group: int) -> None:
        _LatchLockState(**self._to, device=CORE_KEYBOARD, lock=True, group=group)
