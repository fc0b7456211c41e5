"""Windows on macOS, in points from the main display's top left. Bounds include the title bar."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

lazy from pynput import keyboard, mouse

from vision import faults
from vision.desktop.base import Desktop, Hands, Window, WindowClosed
from vision.desktop.devices import Devices, Switch
from vision.desktop.pynput_devices import PynputDevices
from vision.errors import UserError
from vision.picture import Point, Rect

Record = Mapping[str, Any]
# Menus, the Dock and the like are in higher ones.
ORDINARY_LAYER = 0
# The letter that an American keyboard has at each key code, from 0.
PLACES = "asdfhgzxcv bqweryt             ou ip lj k    nm "


def _window(record: Record) -> Window:
    title, owner = (str(record.get(key, "")) for key in ("kCGWindowName", "kCGWindowOwnerName"))
    return Window(int(record["kCGWindowNumber"]), title, owner, int(record["kCGWindowOwnerPID"]))


def _outline(record: Record) -> Rect:
    return Rect(*(round(record["kCGWindowBounds"][key]) for key in ("X", "Y", "Width", "Height")))


class MacDesktop(Desktop):
    def __init__(self, quartz: Any, appkit: Any, services: Any) -> None:
        self._quartz, self._appkit, self._services = quartz, appkit, services
        if quartz.CGWindowListCopyWindowInfo(quartz.kCGWindowListOptionOnScreenOnly, 0) is None:
            raise UserError(faults.NO_SESSION)
        # The hit test needs a connection to the window server, but no icon in the Dock.
        application = appkit.NSApplication.sharedApplication()
        application.setActivationPolicy_(appkit.NSApplicationActivationPolicyProhibited)

    def require_permissions(self) -> None:
        if not self._quartz.CGPreflightScreenCaptureAccess():
            # This also puts the terminal on the list in the settings.
            self._quartz.CGRequestScreenCaptureAccess()
            raise UserError(faults.no_permission("Screen Recording"))
        if not self._services.AXIsProcessTrusted():
            raise UserError(faults.no_permission("Accessibility"))

    def windows(self) -> list[Window]:
        """From front to back."""
        records = self._list(self._quartz.kCGWindowListOptionOnScreenOnly, 0)
        return [_window(each) for each in records if each["kCGWindowLayer"] == ORDINARY_LAYER]

    def title(self, window: Window) -> str:
        return _window(self._record(window)).title

    def bounds(self, window: Window) -> Rect:
        return _outline(self._record(window))

    def is_shown(self, window: Window) -> bool:
        return bool(self._record(window).get("kCGWindowIsOnscreen"))

    def has_focus(self, window: Window) -> bool:
        front = self._front()
        return front is not None and front.id == window.id

    def focused_dialog(self, window: Window) -> Window | None:
        """Ownership is not published, so it is a window of the same process within this one."""
        front = self._front()
        if front is None or front.id == window.id or front.pid != window.pid:
            return None
        return front if self.bounds(window).holds(self.bounds(front)) else None

    def is_on_top(self, windows: Sequence[Window], *points: Point) -> bool:
        quartz, own = self._quartz, [window.id for window in windows]
        # AppKit counts upward from the bottom of the main display.
        bottom = quartz.CGDisplayBounds(quartz.CGMainDisplayID()).size.height
        hit = self._appkit.NSWindow.windowNumberAtPoint_belowWindowWithWindowNumber_
        return all(hit((x, bottom - y), 0) in own for x, y in points)

    def outlines_above(self, window: Window) -> list[Rect]:
        above = self._list(self._quartz.kCGWindowListOptionOnScreenAboveWindow, window.id)
        return [_outline(record) for record in above]

    def bring_to_front(self, window: Window) -> None:
        running = self._appkit.NSRunningApplication
        if owner := running.runningApplicationWithProcessIdentifier_(window.pid):
            owner.activateWithOptions_(self._appkit.NSApplicationActivateIgnoringOtherApps)

    def hands(self) -> Hands:
        quartz = self._quartz
        place = quartz.CGEventGetLocation(quartz.CGEventCreate(None))
        flags = quartz.CGEventSourceFlagsState(quartz.kCGEventSourceStateHIDSystemState)
        modifiers = quartz.kCGEventFlagMaskCommand | quartz.kCGEventFlagMaskControl
        held = flags & (modifiers | quartz.kCGEventFlagMaskAlternate)
        return Hands((round(place.x), round(place.y)), bool(held))

    def devices(self, on_stop_key: Callable[[], None]) -> Devices:
        return PynputDevices(self, self, keyboard, mouse, on_stop_key)

    def letter_keys(self) -> dict[Switch, tuple[str, str]]:
        """An event is given its character as it is made, by the layout of the moment."""
        quartz, keys = self._quartz, {}
        for code, place in enumerate(PLACES):
            event = quartz.CGEventCreateKeyboardEvent(None, code, True)
            _, typed = quartz.CGEventKeyboardGetUnicodeString(event, 4, None, None)
            keys[Switch(False, code)] = str(typed).lower(), place.strip()
        return keys

    def buttons_swapped(self) -> bool:
        """The swap is made before the point at which programs post their events."""
        return False

    def _list(self, option: int, window_id: int) -> list[Record]:
        return list(self._quartz.CGWindowListCopyWindowInfo(option, window_id) or ())

    def _record(self, window: Window) -> Record:
        # The longer list is slow to make, and is needed only for a window that does not show.
        quartz = self._quartz
        for option in (quartz.kCGWindowListOptionOnScreenOnly, quartz.kCGWindowListOptionAll):
            for record in self._list(option, 0):
                if record["kCGWindowNumber"] == window.id:
                    return record
        raise WindowClosed

    def _front(self) -> Window | None:
        """The foremost window, if its application is also the active one."""
        appkit = self._appkit
        # What AppKit knows of other applications is renewed only by a turn of the run loop.
        appkit.NSRunLoop.currentRunLoop().runUntilDate_(appkit.NSDate.date())
        active = appkit.NSWorkspace.sharedWorkspace().frontmostApplication()
        front = next(iter(self.windows()), None)
        return front if front and active and active.processIdentifier() == front.pid else None
