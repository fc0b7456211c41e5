"""Windows, focus and geometry, behind one interface with an adapter for each system."""

import sys
lazy import ctypes

lazy import AppKit
lazy import HIServices
lazy import Quartz

from vision.desktop.base import Desktop, Hands, Window, WindowClosed
lazy from vision.desktop.macos import MacDesktop
lazy from vision.desktop.win32 import Win32Desktop
lazy from vision.desktop.x11 import X11Desktop

__all__ = ["Desktop", "Hands", "Window", "WindowClosed", "open_desktop"]


def open_desktop() -> Desktop:
    if sys.platform == "win32":
        # Handles of our own, since pynput declares other argument types on the shared ones.
        return Win32Desktop(*map(ctypes.WinDLL, ("user32", "shcore", "kernel32")))
    elif sys.platform == "darwin":  # noqa: RET505 (mypy needs the branches to be whole)
        return MacDesktop(Quartz, AppKit, HIServices)
    else:
        return X11Desktop()
