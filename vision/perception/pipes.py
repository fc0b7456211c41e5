"""Finds pipes as posts that scroll, and follows them. Lengths are working pixels."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.perception.pipe import CAP_OVERHANG, Pipe
from vision.perception.posts import (
    POST_HEIGHT,
    SHORT_POST,
    Posts,
    find_posts,
    measure_shift,
    new_posts,
)
from vision.picture import Image
from vision.scene import Gap

# Until the scroll is measured, in field heights a second.
FASTEST_SCROLL = 2.0
# A pipe with less support than this was scenery, which has fallen behind.
LEAST_SUPPORT = 0.3
# Pixels of travel between looks, so that every edge of the pipe has moved.
LOOK_SPACING = 2
# Pipes that have not moved for this long are forgotten.
STANDSTILL_S = 0.25
# Posts are averaged over about this long to find those that never move.
STANDING_S = 0.7


class View(NamedTuple):
    image: Image
    posts: Posts
    # The same at the window's own width.
    fine: Posts
    time_s: float


class PipeTracker:
    def __init__(
        self,
        columns: int,
        thinning: int,
        bird_column: tuple[int, int],
        smallest_gap: float,
        width: float | None,
        speed: float | None,
        frame_s: float,
    ) -> None:
        # Pipes are measured to the right of the bird, where it is not in the way.
        self._bird_left, self._clear_from = bird_column
        self._smallest_gap, self._width, self._speed = smallest_gap, width, speed
        self._pipes: list[Pipe] = []
        self._thinning, self._frame_s = thinning, frame_s
        self._entered = self._remainder = 0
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

    def follow(self, image: Image, unthinned: Image, time_s: float) -> int | None:
        """Move the pipes on. Returns the scroll in window pixels, or None if no pipe showed it."""
        # In a thinned picture, edges take turns to move, which would count the scroll twice.
        fine = find_posts(unthinned)
        now = View(image, find_posts(image) if self._thinning > 1 else fine, fine, time_s)
        before = self._latest or now
        elapsed_s = time_s - before.time_s
        speed = 1.5 * self._speed if self._speed else FASTEST_SCROLL * len(image)
        # A late frame can be followed at once by the next.
        most = min(round(speed * (elapsed_s + 0.03)) + 2, len(now.posts) // 2)
        # A frame round the field, or a tower in the scenery, would be matched with passing pipes.
        free = self._standing < 0.7 * np.maximum(now.fine, before.fine)
        self._standing += (now.fine - self._standing) * min(elapsed_s / STANDING_S, 0.1)
        scroll = self._measure(before.fine * free, now.fine * free, most, elapsed_s)
        # A scaled picture moves some edges a pixel more than others.
        near_posts = cv2.dilate(now.posts[None], np.ones((1, 5), np.uint8))[0].astype(np.float32)
        if scroll and not self._nearest_fits(round(scroll / self._thinning), near_posts):
            scroll = 0
        unsure = not scroll and self._is_obscured(before, now)
        if unsure and self._speed:
            scroll = round(self._speed * self._thinning * elapsed_s)
        if scroll:
            shift, self._remainder = divmod(self._remainder + scroll, self._thinning)
            moving = now.posts * self._thinned(free)
            for pipe in self._pipes:
                pipe.move(shift, moving, near_posts)
            self._pipes = [pipe for pipe in self._pipes if pipe.end > 0]
            if not self._unstudied_travel:
                self._studied = before
            self._moved_s, self._unstudied_travel = time_s, self._unstudied_travel + shift
        # Behind the bird, a pipe may already have left a field whose edge is not yet known.
        expected = any(gap.right > max(self._bird_left, most) for gap in self.gaps)
        if time_s - self._moved_s > STANDSTILL_S:
            self._pipes, self._unstudied_travel = [], 0
        if scroll or not expected or not self._pipes:
            self._latest = now
        return scroll if (scroll or expected) and not unsure else None

    def _measure(self, before: Posts, now: Posts, most: int, elapsed_s: float) -> int:
        most, large = most * self._thinning, self._thinning > 1
        scroll = measure_shift(before, now, most, POST_HEIGHT, large)
        if scroll or not self._speed:
            return scroll
        scroll = measure_shift(before, now, most, SHORT_POST, large)
        # Scenery is slower.
        moving_s = min(elapsed_s, self._frame_s if self._pipes else 1)
        least = 0.6 * self._speed * self._thinning * moving_s
        return scroll if scroll > least else 0

    def _nearest_fits(self, shift: int, near_posts: Posts) -> bool:
        """After a restart, a new pipe can pass for an old one, but the one by the bird has gone."""
        nearest = next((p for p in self._pipes if p.is_certain and p.start > shift), None)
        fit = nearest.fit(shift, near_posts) if nearest else None
        return fit is None or fit >= LEAST_SUPPORT

    def _thinned(self, columns: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """A working column marks an edge anywhere among the skipped ones to its left."""
        step = self._thinning
        return np.convolve(columns, np.ones(step, bool))[: len(columns) : step]

    def _is_obscured(self, before: View, now: View) -> bool:
        """Whether there are only halves of pairs, and one has changed: score text can hide it."""
        gaps = [gap for gap in self.gaps if gap.right > self._bird_left]
        change = np.abs(now.posts - before.posts)
        spans = (change[max(0, round(gap.left)) : max(0, round(gap.right))] for gap in gaps)
        lone = self._speed is not None and not any(gap.paired for gap in gaps)
        return lone and any(span.max(initial=0) > SHORT_POST / 2 for span in spans)

    def study(self) -> None:
        """Take up new pipes and refine the gaps. This can wait until the press is sent."""
        before, now = self._studied, self._latest
        if not before or not now or self._unstudied_travel < LOOK_SPACING:
            return
        self._unstudied_travel, rows = 0, len(now.image)
        # Something that never became a pipe must not hide the next one.
        self._pipes = [p for p in self._pipes if p.gap or p.start >= self._clear_from]
        self._pipes = [
            p for p in self._pipes if p.support > LEAST_SUPPORT or p.start < self._clear_from
        ]
        for index, pipe in enumerate(self._pipes):
            if pipe.start >= self._clear_from and (first := pipe.false_start()) is not None:
                # Those behind it may have been begun in the middle of the true one.
                anew = [
                    Pipe(pipe.number, pipe.start + first, rows, self._width, self._smallest_gap)
                ]
                self._pipes[index:] = anew if first else self._pipes[index + 1 :]
                break
        for post in new_posts(before.posts, now.posts, self._width):
            self._entrance = max(self._entrance, post + 2)
            free_from = max(self._pipes[-1].end + 2 if self._pipes else 0, self._clear_from)
            if post - CAP_OVERHANG * rows > free_from:
                self._entered += 1
                self._pipes.append(Pipe(self._entered, post, rows, self._width, self._smallest_gap))
        for pipe in self._pipes:
            if pipe.start >= self._clear_from:
                pipe.study(now.image[:, : self._entrance], before.image)
