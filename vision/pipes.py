"""Finds pipes as tall vertical edges that scroll. Lengths are working pixels.

A sample of rows gives the scroll and shows where a pipe enters. Each pipe then collects the
moving edges around it in its own coordinates, where its outline adds up over many frames while
scenery and score text smear away. The gap is the break in that outline.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, column_sums, differs, row_sums, runs, vertical_edges
from vision.scene import Gap

SAMPLED_ROWS = 64
# Shares of the field's height.
POST_HEIGHT = 0.18
CAP_HEIGHT = 0.035
CAP_OVERHANG = 0.035
WIDEST_PIPE = 0.2
# Until the scroll is measured, in field heights a second.
FASTEST_SCROLL = 2.0
# An edge belongs to a pipe if it travels with it in this share of the looks.
PERSISTENCE = 0.42
FEWEST_LOOKS, MOST_LOOKS = 4, 36
# Pixels of travel between looks, so that every edge of the pipe has moved.
LOOK_SPACING = 2
# Pipes that have not moved for this long are forgotten.
STANDSTILL_S = 0.25
# Posts are averaged over about this long to find those that never move.
STANDING_S = 0.7

Posts = NDArray[np.float32]


def find_posts(image: Image) -> Posts:
    """For each column, the share of its height that is a tall edge."""
    edges = vertical_edges(image[:: max(1, len(image) // SAMPLED_ROWS)])
    tall = edges[:-2] & edges[1:-1] & edges[2:]
    return np.asarray(column_sums(tall) / len(edges), np.float32)


def measure_shift(before: Posts, now: Posts, most: int) -> int:
    """How far the posts moved left; 0 if they stood still, vanished or jumped."""
    appeared = (now - before >= POST_HEIGHT).nonzero()[0].tolist()
    if not appeared:
        return 0
    origins = np.zeros(len(now) + most - 1, np.float32)
    origins[: len(now) - 1] = before[1:]
    shift = int(np.correlate(origins, now * now).argmax()) + 1
    # Posts that have just entered the field have no origin.
    inside = [x + shift for x in appeared if x + shift < len(now) - 1]
    # A scaled or smoothed picture moves some edges a pixel more than others.
    was_post = (before >= POST_HEIGHT).tobytes()
    explained = sum(any(was_post[x - 1 : x + 2]) for x in inside)
    return shift if inside and explained >= len(inside) / 2 else 0


class Pipe:
    """One pair of pipes, and the strip of evidence that travels with it."""

    def __init__(self, number: int, post: int, rows: int, width: float | None) -> None:
        self.number, self._width = number, width
        self._overhang = round(CAP_OVERHANG * rows)
        self.start = post - self._overhang
        span = self._overhang + round(width + 3 if width else WIDEST_PIPE * rows)
        self._votes = np.zeros((rows, span), np.uint8)
        self._looks = np.zeros(span, np.uint8)
        self._posts = np.zeros(span, np.float32)
        # Left and right within the strip, then top and bottom.
        self._opening: tuple[float, float, int, int] | None = None

    @property
    def end(self) -> int:
        return self.start + len(self._looks)

    @property
    def gap(self) -> Gap | None:
        if self._opening is None:
            return None
        left, right, top, bottom = self._opening
        return Gap(self.number, self.start + left, self.start + right, top, bottom)

    def move(self, shift: int, posts: Posts) -> None:
        """Follow the scroll, then settle on the pipe's own posts so that no drift builds up."""
        self.start -= shift
        first, last = max(self.start, 1), min(self.end, len(posts) - 1)
        if last > first:
            own = self._posts[first - self.start : last - self.start]
            left, same, right = np.correlate(posts[first - 1 : last + 1], own).tolist()
            if max(left, right) > 1.2 * same:
                self.start += 1 if right > left else -1

    def study(self, image: Image, before: Image, smallest_gap: float) -> None:
        first, last = self.start, min(self.end, image.shape[1])
        if self._looks[-1] >= MOST_LOOKS or self._looks[0] == 255 or last - first < 2:
            return
        strip, seen = image[:, first:last], slice(0, last - first)
        changed = cv2.dilate(differs(strip, before[:, first:last]), np.ones((1, 2), np.uint8))
        self._votes[:, seen] += vertical_edges(strip) & changed
        self._looks[seen] += 1
        needed = np.ceil(PERSISTENCE * self._looks).astype(np.uint8)
        needed[self._looks < FEWEST_LOOKS] = 255
        self._opening = self._find_opening((self._votes >= needed).view(np.uint8), smallest_gap)

    def _find_opening(
        self, outline: Image, smallest_gap: float
    ) -> tuple[float, float, int, int] | None:
        rows = len(outline)
        heights = column_sums(outline)
        shaft = np.flatnonzero(heights >= POST_HEIGHT * rows)
        self._posts[:] = 0
        self._posts[shaft] = heights[shaft]
        if not len(shaft):
            return None
        sides = np.flatnonzero(heights[: shaft[-1] + self._overhang] >= CAP_HEIGHT * rows)
        left, right = int(sides[0]), int(sides[-1])
        breaks = runs(row_sums(outline[:, left : right + 1]) == 0)
        breaks = [(top, bottom) for top, bottom in breaks if bottom - top >= smallest_gap]
        if not breaks:
            return None
        # A break with pipe on both sides beats the margin above a field or the soil below it.
        top, bottom = max(breaks, key=lambda b: (b[0] > 0 and b[1] < rows, b[1] - b[0]))
        if self._width and self._looks[-1] < FEWEST_LOOKS:
            return left, left + self._width, top, bottom
        if top > 0 and bottom < rows:
            # Scenery whose pattern matches the scroll can cling to one half, but not to both.
            both = np.minimum(column_sums(outline[:top]), column_sums(outline[bottom:]))
            if len(sides := np.flatnonzero(both[: right + 1] >= CAP_HEIGHT * rows / 2)) > 1:
                left, right = int(sides[0]), int(sides[-1])
        return left, right, top, bottom


class View(NamedTuple):
    image: Image
    posts: Posts
    time_s: float


class PipeTracker:
    def __init__(
        self,
        columns: int,
        bird_column: tuple[int, int],
        smallest_gap: float,
        width: float | None,
        speed: float | None,
    ) -> None:
        # Pipes are measured to the right of the bird, where it is not in the way.
        self._bird_left, self._clear_from = bird_column
        self._smallest_gap, self._width, self._speed = smallest_gap, width, speed
        self._pipes: list[Pipe] = []
        self._entered = 0
        # The furthest right that a pipe has shown; beyond it may lie the margin of a page.
        self._entrance = 0
        self._standing: Posts = np.zeros(columns, np.float32)
        self._moved_s = 0.0
        # The latest view in which the pipes moved or none was due.
        self._latest: View | None = None
        # The view from which they have travelled since they were last studied.
        self._studied: View | None = None
        self._unstudied_travel = 0

    @property
    def gaps(self) -> list[Gap]:
        return [gap for pipe in self._pipes if (gap := pipe.gap)]

    def follow(self, image: Image, time_s: float) -> int | None:
        """Move the pipes on. Returns the scroll, or None if no pipe was there to show it."""
        now = View(image, find_posts(image), time_s)
        before = self._latest or now
        elapsed_s = time_s - before.time_s
        speed = 1.5 * self._speed if self._speed else FASTEST_SCROLL * len(image)
        # A late frame can be followed at once by the next.
        most = min(round(speed * (elapsed_s + 0.03)) + 2, len(now.posts) // 2)
        # A frame round the field, or a tower in the scenery, would be matched with passing pipes.
        free = self._standing < 0.7 * np.maximum(now.posts, before.posts)
        self._standing += (now.posts - self._standing) * min(elapsed_s / STANDING_S, 0.1)
        moving = now.posts * free
        shift = measure_shift(before.posts * free, moving, most)
        if shift:
            for pipe in self._pipes:
                pipe.move(shift, moving)
            self._pipes = [pipe for pipe in self._pipes if pipe.end > 0]
            if not self._unstudied_travel:
                self._studied = before
            self._moved_s, self._unstudied_travel = time_s, self._unstudied_travel + shift
        # Behind the bird, a pipe may already have left a field whose edge is not yet known.
        expected = any(gap.right > self._bird_left for gap in self.gaps)
        if time_s - self._moved_s > STANDSTILL_S:
            self._pipes, self._unstudied_travel = [], 0
        if shift or not expected or not self._pipes:
            self._latest = now
        return shift if shift or expected else None

    def study(self) -> None:
        """Take up new pipes and refine the gaps. This can wait until the press is sent."""
        before, now = self._studied, self._latest
        if not before or not now or self._unstudied_travel < LOOK_SPACING:
            return
        self._unstudied_travel, rows = 0, len(now.image)
        # Something that never became a pipe must not hide the next one.
        self._pipes = [p for p in self._pipes if p.gap or p.start >= self._clear_from]
        for post in np.flatnonzero(now.posts - before.posts >= POST_HEIGHT).tolist():
            self._entrance = max(self._entrance, post + 2)
            free_from = max(self._pipes[-1].end + 2 if self._pipes else 0, self._clear_from)
            if post - CAP_OVERHANG * rows > free_from:
                self._entered += 1
                self._pipes.append(Pipe(self._entered, post, rows, self._width))
        for pipe in self._pipes:
            if pipe.start >= self._clear_from:
                pipe.study(now.image[:, : self._entrance], before.image, self._smallest_gap)
