"""Pixels of the screen."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import cv2
import mss
import numpy as np

from vision import faults
from vision.capture.shared_memory import enable_shared_memory
from vision.desktop import Desktop
from vision.errors import UserError
from vision.picture import Image, Rect, is_black


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except mss.ScreenShotError as error:
        raise UserError(faults.no_capture(error)) from error


class Grabber:
    def __init__(self) -> None:
        enable_shared_memory()
        with _explained():
            self._mss = mss.MSS()
            everything = self._mss.monitors[0]
        # Around all monitors. Those left of or above the main one make its corner negative.
        self.screen = Rect(*(everything[side] for side in Rect._fields))

    def close(self) -> None:
        self._mss.close()

    def grab(self, area: Rect) -> Image:
        """One pixel for each unit of the desktop's coordinates, and black beyond the screen."""
        seen = area.overlap(self.screen)
        with _explained():
            image: Image = np.asarray(self._mss.grab(seen._asdict()))
        if image.shape[:2] != (seen.height, seen.width):
            image = cv2.resize(image, seen[2:], interpolation=cv2.INTER_NEAREST)
        if seen == area:
            return image
        rows = seen.top - area.top, area.bottom - seen.bottom
        columns = seen.left - area.left, area.right - seen.right
        return cv2.copyMakeBorder(image, *rows, *columns, cv2.BORDER_CONSTANT)


def require_capture(desktop: Desktop) -> Image:
    """The whole screen. A server nested in Wayland looks like Wayland, so only trying tells."""
    try:
        with closing(Grabber()) as capture:
            image = capture.grab(capture.screen)
    except UserError:
        if desktop.under_wayland:
            raise UserError(faults.WAYLAND) from None
        raise
    if desktop.under_wayland and is_black(image):
        raise UserError(faults.WAYLAND)
    return image
