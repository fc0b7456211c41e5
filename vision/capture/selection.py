"""Works out which window, and which part of it, the user means."""

from dataclasses import dataclass

import psutil

from vision.capture.camera import same_title
from vision.desktop import Desktop, Window
from vision.errors import UserError
from vision.picture import LARGEST_SIDE, SMALLEST_SIDE, Rect


@dataclass(frozen=True)
class Target:
    window: Window
    size: tuple[int, int]
    # The part to capture, counted from the window's corner.
    region: Rect

    def __post_init__(self) -> None:
        width, height = self.region[2:]
        if not SMALLEST_SIDE <= min(width, height) <= max(width, height) <= LARGEST_SIDE:
            raise UserError(
                f"The game's area is {width}x{height}, and each side must be from {SMALLEST_SIDE} "
                f"to {LARGEST_SIDE} pixels. Resize the window or give another --region."
            )

    def resized(self, size: tuple[int, int]) -> Target:
        """The region keeps its share of the window."""
        factors = 2 * [new / old for new, old in zip(size, self.size, strict=True)]
        region = Rect(*(round(px * by) for px, by in zip(self.region, factors, strict=True)))
        return Target(self.window, size, region.overlap(Rect(0, 0, *size)))


def candidates(desktop: Desktop) -> list[Window]:
    """All windows but the terminal that runs this, whose title often repeats the command."""
    ancestors = {process.pid for process in psutil.Process().parents()}

    def is_terminal(window: Window) -> bool:
        # Through tmux or ssh it is no ancestor, and only its title gives it away.
        echoes = "flappybot" in window.title and " --" in window.title
        return echoes or window.id == desktop.console or (window.signed and window.pid in ancestors)

    return [window for window in desktop.windows() if not is_terminal(window)]


def whole(desktop: Desktop, window: Window) -> Target:
    *_, width, height = desktop.bounds(window)
    # On some systems a minimised window has no size.
    if not width and not desktop.is_shown(window):
        desktop.bring_to_front(window)
        *_, width, height = desktop.bounds(window)
    return Target(window, (width, height), Rect(0, 0, width, height))


def titled(windows: list[Window], title: str) -> list[Window]:
    """Those whose title contains this text in any letter case. A whole title wins."""
    wanted = title.casefold()
    return (
        [window for window in windows if window.title.casefold() == wanted]
        or [window for window in windows if wanted in window.title.casefold()]
        or [window for window in windows if same_title(window.title, title)]
    )


def by_title(desktop: Desktop, title: str, application: str | None = None) -> Target:
    """With an `application`, both come from a profile, and only the same window will do."""
    windows = [window for window in candidates(desktop) if window.title or not title]
    matches = titled(windows, title)
    if application is not None:
        alike = (window for window in matches if window.application == application)
        matches = [window for window in alike if same_title(window.title, title)]
    if len(matches) == 1:
        return whole(desktop, matches[0])
    listed = ", ".join(repr(window.title) for window in matches or windows) or "none"
    if matches:
        raise UserError(
            f"Several windows match {title!r}: {listed}. Give more of the title, or close some."
        )
    if application is not None:
        raise UserError(
            f"The profile's window, {title!r} of {application!r}, is not open. Open it, or name "
            f"another with --window. Open now: {listed}."
        )
    raise UserError(
        f"No window's title contains {title!r}. Open the game first. Open now: {listed}."
    )


def by_region(desktop: Desktop, region: Rect) -> Target:
    """The part of this screen region that lies in the window showing at its centre."""
    for window in candidates(desktop):
        if desktop.is_on_top([window], region.point(0.5, 0.5)):
            bounds = desktop.bounds(window)
            left, top, width, height = region.overlap(bounds)
            inside = Rect(left - bounds.left, top - bounds.top, width, height)
            return Target(window, (bounds.width, bounds.height), inside)
    raise UserError("No game window shows at the centre of that region. Check X,Y,W,H.")
