"""Captures a real window, for as long as it is whole, in front and focused."""

import time

import mss
import numpy as np

from vision.errors import UserError
from vision.picture import Image, Rect
from vision.selection import Target
from vision.x11 import Desktop

# Asking the X server about the window costs several grabs.
RECHECK_S = 0.04
RAISE_LIMIT_S = 3.0
COVER_POINTS = ((0.5, 0.5), (0.15, 0.15), (0.85, 0.15), (0.15, 0.75), (0.85, 0.75))


class LiveScreen:
    def __init__(self, desktop: Desktop, target: Target) -> None:
        self._desktop, self._target = desktop, target
        self.size = target.region.width, target.region.height
        self._capture = mss.MSS()
        self._screen_bounds = desktop.screen_bounds()
        self._in_sight = False
        self._checked_s = -RECHECK_S

    def close(self) -> None:
        self._capture.close()

    def locate(self) -> Rect:
        """Where the captured region is on the screen now."""
        bounds, region = self._desktop.bounds(self._target.window), self._target.region
        if bounds[2:] != self._target.size:
            raise UserError("The game's window was resized. Run the command again to measure it.")
        return region._replace(left=bounds.left + region.left, top=bounds.top + region.top)

    def bring_to_front(self) -> None:
        self._desktop.bring_to_front(self._target.window)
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
        window = self._target.window
        if place.overlap(self._screen_bounds) != place:
            return "is partly off the screen. Move it fully into view"
        if not self._desktop.is_on_top(window, *(place.point(*at) for at in COVER_POINTS)):
            return "is covered. Move what lies over it"
        if not self._desktop.has_focus(window):
            return "does not take the keyboard focus. Click on it"
        return None
