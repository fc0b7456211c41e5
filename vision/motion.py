"""Surveys a game about which nothing is known: where things move, and what moves vertically."""

import cv2
import numpy as np

from vision.picture import (
    CONTRAST,
    Image,
    Rect,
    column_sums,
    differs,
    runs,
    visible,
    working_copy,
)

# Pictures are compared this far apart, so that a bird moves by a good part of itself.
INTERVAL_S = 0.06
# The furthest anything scrolls in that time, as a share of the height.
SCROLL_REACH = 0.08
# A bird is smaller than this share of the height; a larger change is a new screen.
LARGEST_BIRD = 0.2


class ColumnSurvey:
    """Finds the bird's column as the change that no scroll explains."""

    def __init__(self, bounds: Rect) -> None:
        self._bounds = bounds
        self._before: Image | None = None
        self._due_s = 0.0
        rows, columns = bounds.working_shape
        self._largest = LARGEST_BIRD * rows
        self._reach = np.ones((1, 2 * round(SCROLL_REACH * rows) + 1), np.uint8)
        self._visited = np.zeros((rows, columns), np.uint8)
        self._frames = np.zeros(columns, np.int32)

    def add(self, image: Image, time_s: float) -> None:
        if time_s < self._due_s:
            return
        before, now = self._before, working_copy(image, self._bounds)
        self._before, self._due_s = now, time_s + INTERVAL_S
        if before is None:
            return
        # Sideways motion can only bring a pixel a value that was already nearby in its row.
        brighter = cv2.subtract(now, cv2.dilate(before, self._reach))
        darker = cv2.subtract(cv2.erode(before, self._reach), now)
        unexplained = visible(cv2.max(brighter, darker), 2 * CONTRAST)
        # Whatever enters the picture is new to its row too.
        unexplained[:, -self._reach.size // 2 :] = 0
        counts = column_sums(unexplained)
        columns = (counts > 0) & (counts < self._largest)
        if counts.sum() < self._largest**2 / 4:
            self._visited |= unexplained * columns
            self._frames += columns

    def bird_column(self) -> tuple[float, float] | None:
        """Centre and width of the column in which something rose and fell furthest, most often."""
        heat = np.sqrt(column_sums(self._visited) * self._frames)
        peak = int(heat.argmax())
        if self._frames[peak] < 4:
            return None
        left, right = next(r for r in runs(heat > 0.25 * heat[peak], 2) if r[0] <= peak < r[1])
        if not 5 <= right - left <= self._largest:
            return None
        step = self._bounds.thinning
        return step * (left + right) / 2, step * (right - left)


class FieldSurvey:
    """Finds the field as all that keeps changing, which leaves out toolbars and page margins."""

    def __init__(self, bounds: Rect) -> None:
        self._bounds = bounds
        self._before: Image | None = None
        self._changes = np.zeros(bounds.working_shape, np.int32)

    def add(self, image: Image) -> None:
        before, self._before = self._before, working_copy(image, self._bounds)
        if before is not None:
            self._changes += differs(self._before, before)

    def field(self) -> Rect:
        box = cv2.boundingRect((self._changes >= 4).view(np.uint8))
        return Rect(*(self._bounds.thinning * length for length in box)).overlap(self._bounds)
