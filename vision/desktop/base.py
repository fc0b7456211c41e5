"""What every system's adapter answers. Coordinates are those of capture and of the pointer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from vision.errors import UserError
from vision.picture import Point, Rect
lazy from vision.desktop.devices import Devices

# A message box is no larger than this. A file chooser or a settings page is.
LARGEST_MESSAGE = 600, 260
PROBES = ((0.5, 0.5), (0.15, 0.15), (0.85, 0.15), (0.15, 0.85), (0.85, 0.85))


class WindowClosed(UserError):
    def __init__(self) -> None:
        super().__init__("The game's window has closed. Open the game and run the command again.")


@dataclass(frozen=True)
class Window:
    id: int
    title: str
    application: str
    pid: int | None
    # Whether the window itself names its process, as every terminal does.
    signed: bool = True


class Hands(NamedTuple):
    pointer: Point
    # Whether Ctrl, Alt or the system key is down, which would make a shortcut of any press.
    modifier: bool


class Desktop(ABC):
    # Whether the display is, or may be, one on which only some windows can be captured.
    under_wayland = False
    # What another process opens it by, where there may be several.
    name = ""
    # The window of the terminal that runs this, where the system names it.
    console: int | None = None

    def close(self) -> None:
        return None

    def require_permissions(self) -> None:
        """Raise if the system withholds capture or input."""
        return

    @abstractmethod
    def windows(self) -> list[Window]: ...

    @abstractmethod
    def title(self, window: Window) -> str: ...

    @abstractmethod
    def bounds(self, window: Window) -> Rect:
        """The client area, on the screen. Like `title`, it raises `WindowClosed`."""

    @abstractmethod
    def is_shown(self, window: Window) -> bool:
        """False if it is minimised, or on another workspace."""

    @abstractmethod
    def has_focus(self, window: Window) -> bool:
        """Whether it would get a key."""

    @abstractmethod
    def focused_dialog(self, window: Window) -> Window | None:
        """The window that this one has put up, if that has the focus."""

    @abstractmethod
    def is_on_top(self, windows: Sequence[Window], *points: Point) -> bool:
        """Whether one of these windows would take a click at every point."""

    @abstractmethod
    def outlines_above(self, window: Window) -> list[Rect]:
        """Of the windows in front of it, its own tooltips aside. Some may be transparent."""

    @abstractmethod
    def bring_to_front(self, window: Window) -> None:
        """Ask once. The system may refuse."""

    @abstractmethod
    def hands(self) -> Hands: ...

    @abstractmethod
    def devices(self, on_stop_key: Callable[[], None]) -> Devices:
        """The caller closes them."""

    def stirred(self, window: Window) -> bool:
        """False only if nothing about this window or those around it has changed since."""
        return True

    def ask_to_show(self, window: Window) -> None:
        """Have it show what it has drawn, if it holds that back."""
        return

    def exclusive(self) -> AbstractContextManager[None]:
        """Holds all windows still from a check to its press, where the system can."""
        return nullcontext()

    def focused_message(self, window: Window) -> Window | None:
        dialog = self.focused_dialog(window)
        if dialog is None:
            return None
        *_, width, height = self.bounds(dialog)
        return dialog if width <= LARGEST_MESSAGE[0] and height <= LARGEST_MESSAGE[1] else None

    def shows(self, windows: Sequence[Window], area: Rect) -> bool:
        return self.is_on_top(windows, *(area.point(*at) for at in PROBES))

    def covered_parts(self, windows: Sequence[Window], area: Rect) -> list[Rect]:
        """Where other windows lie over the first of these. Click-through overlays do not count."""
        parts = (area.overlap(outline) for outline in self.outlines_above(windows[0]))
        return [part for part in parts if not part.is_empty and not self.shows(windows, part)]
