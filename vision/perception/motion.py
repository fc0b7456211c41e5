"""Surveys a game about which nothing is known: where things move, and what moves vertically."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.view import View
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
from vision.scene import Geometry, Scene

# Pictures are compared this far apart, so that a bird moves by a good part of itself.
INTERVAL_S = 0.06
# The furthest anything scrolls in that time, as a share of the height.
SCROLL_REACH = 0.08
# A bird is smaller than this share of the height; a larger change is a new screen.
LARGEST_BIRD = 0.2
# A bird that bobs in a menu keeps within this share of the height.
BOB = 0.055
# Sparks and trails are finer than this share of it, and count for little.
FINEST, SPECK = 0.018, np.float32(0.06)
FADE = np.float32(0.97)
# A column in which the network sees no bird counts for this much. Each view keeps that share of
# what the earlier ones said.
UNLIKELY, KEPT = 0.25, np.float32(0.8)


def unscrolled(before: Image, now: Image, left: int, right: int) -> Image:
    """Sideways motion can only bring a pixel a value that was this near it in its row."""
    row = np.ones((1, left + 1 + right), np.uint8)
    brighter = cv2.subtract(now, cv2.dilate(before, row, anchor=(left, 0)))
    darker = cv2.subtract(cv2.erode(before, row, anchor=(left, 0)), now)
    return visible(cv2.max(brighter, darker), 2 * CONTRAST)


class Column(NamedTuple):
    x: float
    width: float
    # How much of its height has been flown through lately.
    span: float
    # Whether it moved in the latest pictures.
    active: bool


class ColumnSurvey:
    """Finds the bird's column as the change that no scroll explains, where birds are seen."""

    def __init__(self, bounds: Rect) -> None:
        self.area = bounds
        self._before: Image | None = None
        self._due_s = 0.0
        rows, columns = bounds.working_shape
        self._largest = LARGEST_BIRD * rows
        self._reach = round(SCROLL_REACH * rows)
        self._grain = np.ones(
            (round(FINEST * rows / 4) * 2 + 1, round(FINEST * rows) | 1), np.uint8
        )
        self._visited = np.zeros((rows, columns), np.float32)
        self._active = np.zeros(columns, bool)
        self._frames, self._birds = np.zeros((2, columns), np.float32)

    def add(self, image: Image, time_s: float) -> None:
        if time_s < self._due_s:
            return
        before, now = self._before, working_copy(image, self.area)
        self._before, self._due_s = now, time_s + INTERVAL_S
        if before is None:
            return
        # Things scroll in from the right, so a margin to the bird's left explains nothing.
        unexplained = unscrolled(before, now, self._reach // 8, self._reach)
        # Whatever enters the picture is new to its row too.
        unexplained[:, -self._reach - 1 :] = 0
        counts = column_sums(unexplained)
        columns = (counts > 0) & (counts < self._largest)
        self._active = columns
        if counts.sum() < self._largest**2 / 4:
            # Fading, so that a menu's animation cannot outweigh a short flight.
            solid = cv2.morphologyEx(unexplained, cv2.MORPH_OPEN, self._grain)
            weights = (SPECK * unexplained + solid) * columns
            self._visited = np.maximum(FADE * self._visited, weights)
            self._frames = FADE * self._frames + columns

    def learn(self, view: View) -> None:
        birds = view.mask(Label.BIRD, self.area, self._visited.shape)
        self._birds = KEPT * self._birds + (1 - KEPT) * birds.any(axis=0)

    def bird_column(self) -> Column | None:
        """The column in which something rose and fell furthest, most often."""
        spans = self._visited.sum(axis=0)
        # A change of screen covers many rows too, but only once.
        heat = spans * np.clip(self._frames - 2, 0, 5)
        peak = int((heat * (UNLIKELY + self._birds)).argmax())
        if self._frames[peak] < 3.5:
            return None
        left, right = next(r for r in runs(heat > 0.25 * heat[peak], 2) if r[0] <= peak < r[1])
        if not 5 <= right - left <= self._largest:
            return None
        step = self.area.thinning
        # A slow bird changes only a fine rim at a time, but its track is unbroken.
        track = [end - start for start, end in runs(self._visited[:, peak] > SPECK / 2, bridge=2)]
        return Column(
            self.area.left + step * (left + right) / 2,
            step * (right - left),
            step * max([float(spans[peak]), *track]),
            bool(self._active[peak]),
        )


class FieldSurvey:
    """Finds the field as all that keeps changing, which leaves out toolbars and page margins."""

    def __init__(self, bounds: Rect) -> None:
        self._bounds = bounds
        self._before: Image | None = None
        self._changes = np.zeros(bounds.working_shape, np.int32)
        # Under still scenery, nothing else joins the two halves of a pair.
        self._openings = np.zeros(bounds.working_shape, np.uint8)
        self._least_right = math.inf

    def add(self, image: Image, scene: Scene) -> None:
        bounds, step = self._bounds, self._bounds.thinning
        before, self._before = self._before, working_copy(image, bounds)
        if before is not None:
            self._changes += differs(self._before, before)
        for gap in scene.gaps:
            self._least_right = min(self._least_right, gap.right)
            x = round((gap.left - bounds.left) / step)
            top, bottom = ((x, round((y - bounds.top) / step)) for y in (gap.top, gap.bottom))
            if gap.paired:
                cv2.line(self._openings, top, bottom, 1)

    def field(self, geometry: Geometry) -> Rect:
        """Of the parts that change, those that adjoin the bird's; a clock beside them does not."""
        bounds, step = self._bounds, self._bounds.thinning
        busy = (self._changes >= 2).view(np.uint8)
        reach = np.ones((1, 1 + round(2 * geometry.bird_width / step)), np.uint8)
        joined = cv2.dilate(cv2.dilate(busy | self._openings, reach), reach.T)
        _, parts = cv2.connectedComponents(joined)
        column: Image = parts[:, round((geometry.bird_x - bounds.left) / step)]
        own = np.bincount(column[column > 0], minlength=1).argmax()
        left, top, width, height = (step * n for n in cv2.boundingRect(busy * (parts == own)))
        field = Rect(bounds.left + left, bounds.top + top, width, height).overlap(bounds)
        # Where the scenery is still, only pipes that have gone by show how far the field reaches.
        has_passed = self._least_right < geometry.bird_x - geometry.bird_width / 2
        return (
            field if has_passed or field.left <= geometry.bird_x - geometry.bird_width else bounds
        )
