"""Captures a real window, for as long as it is whole, in front and focused."""

import time
from contextlib import suppress

import mss
import numpy as np

from vision.camera import Closure
from vision.errors import UserError
from vision.picture import Image, Rect
from vision.selection import Target
from vision.x11 import Desktop, WindowClosed

# Asking the X server about the window costs several grabs.
RECHECK_S = 0.04
RAISE_LIMIT_S = 3.0
COVER_POINTS = ((0.5, 0.5), (0.15, 0.15), (0.85, 0.15), (0.15, 0.75), (0.85, 0.75))


class LiveScreen:
    def __init__(self, desktop: Desktop, target: Target) -> None:
        self._desktop, self._target = desktop, target
        self.window = target.window
        self.closed: Closure | None = None
        self.size = target.region.width, target.region.height
        self._capture = mss.MSS()
        self._screen_bounds = desktop.screen_bounds()
        self._in_sight = False
        self._checked_s = -RECHECK_S

    def close(self) -> None:
        self._capture.close()

    def locate(self) -> Rect:
        """Where the captured region is on the screen now."""
        bounds, region = self._desktop.bounds(self.window), self._target.region
        if bounds[2:] != self._target.size:
            raise UserError("The game's window was resized. Run the command again to measure it.")
        return region._replace(left=bounds.left + region.left, top=bounds.top + region.top)

    def title(self) -> str:
        with suppress(WindowClosed):
            return self._desktop.title(self.window)
        return self.window.title

    def takes_keys(self) -> bool:
        desktop = self._desktop
        return desktop.has_focus(self.window) or bool(desktop.focused_message(self.window))

    def click_target(self, point: tuple[int, int]) -> tuple[int, int] | None:
        """Where this point of the region is on the screen, if the game would get a click there."""
        with suppress(WindowClosed):
            place = self.locate()
            target = place.left + point[0], place.top + point[1]
            if place.contains(target) and self._desktop.has_focus(self.window):
                return target if self._desktop.is_on_top([self.window], target) else None
        return None

    def point_at(self, target: tuple[int, int]) -> tuple[int, int] | None:
        """The reverse of `click_target`."""
        with suppress(WindowClosed):
            place = self.locate()
            point = target[0] - place.left, target[1] - place.top
            return point if self.click_target(point) else None
        return None

    def bring_to_front(self) -> None:
        self._desktop.bring_to_front(self.window)
        limit_s = time.perf_counter() + RAISE_LIMIT_S
        while obstacle := self._obstacle():
            if time.perf_counter() > limit_s:
                raise UserError(f"The game's window {obstacle}, and try again.")
            time.sleep(RECHECK_S)

    def keep_up(self) -> None:
        if time.perf_counter() - self._checked_s > RECHECK_S:
            self._in_sight = self._obstacle() is None
            self._checked_s = time.perf_counter()

    def grab(self) -> Image | None:
        return np.asarray(self._capture.grab(self._place._asdict())) if self._in_sight else None

    def _obstacle(self) -> str | None:
        self._place = place = self.locate()
        focused = self._desktop.has_focus(self.window)
        message = None if focused else self._desktop.focused_message(self.window)
        own = [self.window, message] if message else [self.window]
        if place.overlap(self._screen_bounds) != place:
            return "is partly off the screen. Move it fully into view"
        if not self._desktop.is_on_top(own, *(place.point(*at) for at in COVER_POINTS)):
            return "is covered. Move what lies over it"
        if not focused and not message:
            return "does not take the keyboard focus. Click on it"
        return None
