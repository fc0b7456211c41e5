"""Windows on Microsoft Windows, in physical pixels."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from ctypes import create_unicode_buffer, pointer
from ctypes.wintypes import DWORD, HKL, HWND, POINT, RECT
from itertools import islice
from typing import Any

lazy from pynput import keyboard, mouse

from vision.desktop.base import Desktop, Hands, Window, WindowClosed
from vision.desktop.devices import PLACES, Devices, Switch
from vision.desktop.pynput_devices import PynputDevices
from vision.picture import Point, Rect

PER_MONITOR_DPI_AWARE = 2
GW_HWNDNEXT, GW_HWNDPREV, GW_OWNER = 2, 3, 4
GA_ROOT, GA_ROOTOWNER = 2, 3
SW_RESTORE, SM_SWAPBUTTON, MAPVK_VSC_TO_VK = 9, 23, 1
# From the first key of the top row of letters to the last of the bottom one.
LETTER_ROWS = range(0x10, 0x36)
# Ctrl, Alt and the two Windows keys.
MODIFIER_KEYS, KEY_IS_DOWN = (0x11, 0x12, 0x5B, 0x5C), 0x8000
# A walk through the z-order can go round in a circle if windows move meanwhile.
MOST_WINDOWS = 5000


class Win32Desktop(Desktop):
    """Handles go in and out as C ints, which hold all of a handle's significant bits."""

    def __init__(self, user32: Any, shcore: Any, kernel32: Any) -> None:
        self._api = user32
        # Until then, geometry is given in scaled units, which capture does not use.
        shcore.SetProcessDpiAwareness(PER_MONITOR_DPI_AWARE)
        self.console = user32.GetAncestor(HWND(kernel32.GetConsoleWindow()), GA_ROOTOWNER) or None

    def windows(self) -> list[Window]:
        top = self._api.GetTopWindow(None)
        found = []
        for handle in (top, *islice(self._walk(top, GW_HWNDNEXT), MOST_WINDOWS)):
            with suppress(WindowClosed):
                if self._api.IsWindowVisible(HWND(handle)):
                    found.append(self._describe(handle))
        return found

    def title(self, window: Window) -> str:
        return self._text(self._api.GetWindowTextW, self._open(window.id))

    def bounds(self, window: Window) -> Rect:
        handle, size, corner = self._open(window.id), RECT(), POINT()
        self._api.GetClientRect(handle, pointer(size))
        self._api.ClientToScreen(handle, pointer(corner))
        return Rect(corner.x, corner.y, size.right, size.bottom)

    def is_shown(self, window: Window) -> bool:
        handle = self._open(window.id)
        return bool(self._api.IsWindowVisible(handle) and not self._api.IsIconic(handle))

    def has_focus(self, window: Window) -> bool:
        return bool(self._api.GetForegroundWindow() == window.id)

    def focused_dialog(self, window: Window) -> Window | None:
        front = self._api.GetForegroundWindow()
        with suppress(WindowClosed):
            if self._api.GetWindow(HWND(front), GW_OWNER) == window.id:
                return self._describe(front)
        return None

    def is_on_top(self, windows: Sequence[Window], *points: Point) -> bool:
        own = {window.id for window in windows}
        # A window that its message box has disabled is not reported.
        if not all(self._api.IsWindowEnabled(self._open(window.id)) for window in windows):
            own.add(0)
        hits = (self._api.WindowFromPoint(POINT(*point)) for point in points)
        return all(self._api.GetAncestor(HWND(hit), GA_ROOT) in own for hit in hits)

    def outlines_above(self, window: Window) -> list[Rect]:
        api, box, outlines = self._api, RECT(), []
        for handle in map(HWND, islice(self._walk(window.id, GW_HWNDPREV), MOST_WINDOWS)):
            if api.IsWindowVisible(handle) and api.GetWindow(handle, GW_OWNER) != window.id:
                if api.GetWindowRect(handle, pointer(box)):
                    size = box.right - box.left, box.bottom - box.top
                    outlines.append(Rect(box.left, box.top, *size))
        return outlines

    def bring_to_front(self, window: Window) -> None:
        handle = self._open(window.id)
        if self._api.IsIconic(handle):
            self._api.ShowWindow(handle, SW_RESTORE)
        self._api.SetForegroundWindow(handle)

    def hands(self) -> Hands:
        place = POINT()
        self._api.GetCursorPos(pointer(place))
        held = any(self._api.GetAsyncKeyState(key) & KEY_IS_DOWN for key in MODIFIER_KEYS)
        return Hands((place.x, place.y), held)

    def devices(self, on_stop_key: Callable[[], None]) -> Devices:
        return PynputDevices(self, self, keyboard, mouse, on_stop_key)

    def letter_keys(self) -> dict[Switch, tuple[str, str]]:
        """Each thread has its layout. A letter key's code is that of its capital."""
        api = self._api
        thread = api.GetWindowThreadProcessId(HWND(api.GetForegroundWindow()), None)
        layout = HKL(api.GetKeyboardLayout(thread))
        codes = {scan: api.MapVirtualKeyExW(scan, MAPVK_VSC_TO_VK, layout) for scan in LETTER_ROWS}
        return {
            Switch(False, code, scan): (chr(code).lower(), PLACES.get(scan, ""))
            for scan, code in codes.items()
        }

    def buttons_swapped(self) -> bool:
        return bool(self._api.GetSystemMetrics(SM_SWAPBUTTON))

    def _open(self, handle: int) -> HWND:
        if not self._api.IsWindow(HWND(handle)):
            raise WindowClosed
        return HWND(handle)

    def _walk(self, handle: int, direction: int) -> Iterator[int]:
        while handle := self._api.GetWindow(HWND(handle), direction):
            yield handle

    def _text(self, read: Any, handle: HWND) -> str:
        text = create_unicode_buffer(512)
        read(handle, text, len(text))
        return text.value

    def _describe(self, number: int) -> Window:
        api, handle, pid = self._api, self._open(number), DWORD()
        api.GetWindowThreadProcessId(handle, pointer(pid))
        title, kind = (self._text(read, handle) for read in (api.GetWindowTextW, api.GetClassNameW))
        return Window(number, title, kind, pid.value)
