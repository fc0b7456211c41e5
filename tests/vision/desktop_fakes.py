"""A desktop to arrange windows on, for each adapter.

X11's is real. The other two answer as Microsoft's and Apple's references say that theirs do.
"""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from types import SimpleNamespace as Thing

from Xlib import X

from vision.desktop.macos import MacDesktop
from vision.desktop.win32 import Win32Desktop
from vision.desktop.x11 import X11Desktop
from vision.picture import Rect


class X11Stage:
    def __init__(self, user, popups, display_name):
        self._user, self._popups, self.desktop = user, popups, X11Desktop(display_name)

    def open(self, title, area, popup=False, owner=None):
        window = (self._popups if popup else self._user).open(title, area, popup)
        if owner:
            window.set_wm_transient_for(self._user.window(owner))
        # With this gravity, a position is the client area's and not the frame's.
        window.set_wm_normal_hints(flags=1 << 9, win_gravity=X.StaticGravity)
        self.move(window.id, area)
        if not popup:
            self.activate(window.id)
        return window.id

    def move(self, number, area):
        self._settled(self._user.configure, number, x=area.left, y=area.top)

    def activate(self, number):
        self._settled(self._user.activate, number)

    def minimise(self, number):
        self._settled(self._user.minimise, number)
        time.sleep(0.3)

    def remove(self, number):
        self._settled(self._user.remove, number)

    def use_hands(self, pointer, modifier):
        self._user.move_pointer(pointer)
        self._user.key("Alt_L", X.KeyPress if modifier else X.KeyRelease)

    def _settled(self, action, number, **options):
        action(self._user.window(number), **options)
        time.sleep(0.15)


@dataclass
class Pane:
    number: int
    title: str
    area: Rect
    popup: bool
    owner: int
    pid: int
    minimised: bool = False
    click_through: bool = False


class ModelStage:
    def __init__(self):
        # From front to back.
        self.panes, self.focus, self._count = [], 0, 100
        self.use_hands((0, 0), False)

    def pane(self, number):
        return next((pane for pane in self.panes if pane.number == number), None)

    def hit(self, point):
        solid = (pane for pane in self.panes if not (pane.minimised or pane.click_through))
        return next((pane.number for pane in solid if pane.area.contains(point)), 0)

    def open(self, title, area, popup=False, owner=None):
        self._count += 1
        pid = self.pane(owner).pid if owner else os.getpid() + self._count
        self.panes.insert(0, Pane(self._count, title, area, popup, owner or 0, pid))
        if not popup:
            self.activate(self._count)
        return self._count

    def move(self, number, area):
        self.pane(number).area = area

    def activate(self, number):
        self.focus, self.pane(number).minimised = number, False
        self.panes.sort(key=lambda pane: (not pane.popup, pane.number != number))

    def minimise(self, number):
        self.pane(number).minimised, self.focus = True, 0

    def remove(self, number):
        self.panes.remove(self.pane(number))

    def use_hands(self, pointer, modifier):
        self.pointer, self.modifier = pointer, modifier


class WindowsStage(ModelStage):
    """It plays user32, shcore and kernel32. Each window has a child that fills it."""

    CHILD = 10_000

    def __init__(self, scale):
        super().__init__()
        self._scale = scale
        self.desktop = Win32Desktop(self, self, self)

    def _units(self, *pixels):
        return [round(length / self._scale) for length in pixels]

    def SetProcessDpiAwareness(self, level):
        if level == 2:
            self._scale = 1

    def GetConsoleWindow(self):
        return 0

    def GetAncestor(self, handle, kind):
        assert kind in (2, 3)
        return (handle.value or 0) % self.CHILD

    def GetTopWindow(self, parent):
        return self.panes[0].number if self.panes else 0

    def GetWindow(self, handle, relation):
        if not (pane := self.pane(handle.value)):
            return 0
        numbers = [0, *(pane.number for pane in self.panes), 0]
        at = numbers.index(pane.number)
        return {2: numbers[at + 1], 3: numbers[at - 1], 4: pane.owner}[relation]

    def IsWindow(self, handle):
        return bool(self.pane(handle.value))

    # A minimised window still has the visible style.
    IsWindowVisible = IsWindow

    def IsIconic(self, handle):
        return self.pane(handle.value).minimised

    def IsWindowEnabled(self, handle):
        return not any(pane.owner == handle.value for pane in self.panes)

    def GetWindowTextW(self, handle, text, size):
        text.value = self.pane(handle.value).title[: size - 1]

    def GetClassNameW(self, handle, text, size):
        text.value = "SDL_app"

    def GetWindowThreadProcessId(self, handle, pid):
        if pid:
            pid.contents.value = self.pane(handle.value).pid

    def GetKeyboardLayout(self, thread):
        return 0x10409

    def MapVirtualKeyExW(self, scan, kind, layout):
        """Two of Dvorak's keys."""
        return {0x13: ord("P"), 0x18: ord("R")}.get(scan, 0)

    def GetSystemMetrics(self, index):
        """The buttons are swapped."""
        return index == 23

    def _area(self, handle):
        pane = self.pane(handle.value)
        return Rect(-32000, -32000, 0, 0) if pane.minimised else Rect(*self._units(*pane.area))

    def GetClientRect(self, handle, box):
        box.contents.right, box.contents.bottom = self._area(handle)[2:]

    def ClientToScreen(self, handle, point):
        point.contents.x += self._area(handle).left
        point.contents.y += self._area(handle).top

    def GetWindowRect(self, handle, box):
        area, box = self._area(handle), box.contents
        box.left, box.top, box.right, box.bottom = area.left, area.top, area.right, area.bottom
        return True

    def WindowFromPoint(self, point):
        number = self.hit((point.x * self._scale, point.y * self._scale))
        return number + self.CHILD if number and self.IsWindowEnabled(Thing(value=number)) else 0

    def GetForegroundWindow(self):
        return self.focus if self.pane(self.focus) else 0

    def ShowWindow(self, handle, command):
        self.pane(handle.value).minimised &= command != 9

    def SetForegroundWindow(self, handle):
        if not self.IsIconic(handle):
            self.activate(handle.value)

    def GetCursorPos(self, point):
        point.contents.x, point.contents.y = self._units(*self.pointer)

    def GetAsyncKeyState(self, key):
        return -32768 if self.modifier and key == 0x12 else 1


class MacStage(ModelStage):
    """It plays Quartz, AppKit and HIServices."""

    HEIGHT = 900
    kCGWindowListOptionOnScreenOnly = 1
    kCGWindowListOptionOnScreenAboveWindow = 2
    kCGWindowListOptionAll = 0
    kCGEventSourceStateHIDSystemState = 1
    kCGEventFlagMaskControl, kCGEventFlagMaskAlternate = 1 << 18, 1 << 19
    kCGEventFlagMaskCommand = 1 << 20
    NSApplicationActivationPolicyProhibited = NSApplicationActivateIgnoringOtherApps = 2

    def __init__(self):
        super().__init__()
        self.granted, self._known_front = {"capture", "input"}, None
        self.NSApplication = Thing(sharedApplication=lambda: Thing(setActivationPolicy_=int))
        self.NSDate = Thing(date=time.time)
        self.NSRunLoop = Thing(currentRunLoop=lambda: Thing(runUntilDate_=self._turn))
        workspace = Thing(frontmostApplication=lambda: self._known_front)
        self.NSWorkspace = Thing(sharedWorkspace=lambda: workspace)
        self.NSRunningApplication = Thing(
            runningApplicationWithProcessIdentifier_=self._application
        )
        self.NSWindow = Thing(
            windowNumberAtPoint_belowWindowWithWindowNumber_=lambda point, below: self.hit(
                (point[0], self.HEIGHT - point[1])
            )
        )
        self.desktop = MacDesktop(self, self, self)

    def _turn(self, until):
        front = self.pane(self.focus)
        self._known_front = front and self._application(front.pid)

    def _application(self, pid):
        def activate(options):
            with suppress(StopIteration):
                self.activate(
                    next(p.number for p in self.panes if p.pid == pid and not p.minimised)
                )

        return Thing(processIdentifier=lambda: pid, activateWithOptions_=activate)

    def CGWindowListCopyWindowInfo(self, option, number):
        panes = self.panes
        if option == self.kCGWindowListOptionAll:
            return [self._record(pane) for pane in panes]
        if option == self.kCGWindowListOptionOnScreenAboveWindow:
            panes = panes[: panes.index(self.pane(number))]
        return [self._record(pane) for pane in panes if not pane.minimised]

    def _record(self, pane):
        bounds = dict(zip(("X", "Y", "Width", "Height"), map(float, pane.area), strict=True))
        required = {"Number": pane.number, "Layer": 25 * pane.popup, "OwnerPID": pane.pid}
        optional = {"Name": pane.title, "OwnerName": "Python", "IsOnscreen": not pane.minimised}
        keys = required | {"Bounds": bounds} | {k: value for k, value in optional.items() if value}
        return {f"kCGWindow{key}": value for key, value in keys.items()}

    def CGMainDisplayID(self):
        return 1

    def CGDisplayBounds(self, display):
        return Thing(size=Thing(height=float(self.HEIGHT)))

    def CGEventCreate(self, source):
        return self.pointer

    def CGEventCreateKeyboardEvent(self, source, code, down):
        return code

    def CGEventKeyboardGetUnicodeString(self, event, most, length, text):
        """Two of Dvorak's keys."""
        return 1, {15: "p", 31: "r"}.get(event, "?")

    def CGEventGetLocation(self, event):
        return Thing(x=float(event[0]), y=float(event[1]))

    def CGEventSourceFlagsState(self, state):
        return self.kCGEventFlagMaskAlternate * self.modifier | 256

    def CGPreflightScreenCaptureAccess(self):
        return "capture" in self.granted

    CGRequestScreenCaptureAccess = CGPreflightScreenCaptureAccess

    def AXIsProcessTrusted(self):
        return "input" in self.granted
