"""One pair of pipes. Lengths are working pixels.

It collects the moving edges around it in its own coordinates, where its outline adds up over many
frames while scenery and score text smear away. The gap is the break in that outline.
"""

from typing import NamedTuple

import cv2
import numpy as np

from vision.perception.outline import edged_rows, find_breaks, sided_rows, without_cloud
from vision.perception.posts import POST_HEIGHT, SHORT_POST, Posts
from vision.picture import Image, column_sums, differs, runs, vertical_edges
from vision.scene import Gap

# Shares of the field's height.
CAP_HEIGHT = 0.035
CAP_OVERHANG = 0.035
USUAL_PIPE, WIDEST_PIPE = 0.2, 0.36
# An edge belongs to a pipe if it travels with it in this share of the looks.
PERSISTENCE = 0.42
FEWEST_LOOKS, SETTLED_LOOKS, MOST_LOOKS = 4, 8, 36
# A whole outline that has not changed for this many looks is read only once in as many.
# Once it has been read alike that often, and all of it seen, it is left alone.
STEADY_LOOKS, FINAL_READINGS = 3, 5


class Opening(NamedTuple):
    """Within a pipe's strip."""

    left: float
    right: float
    top: int
    bottom: int


class Pipe:
    """One pair of pipes, and the strip of evidence that travels with it."""

    def __init__(
        self, number: int, post: int, rows: int, width: float | None, smallest_gap: float
    ) -> None:
        self.number, self._width, self._smallest_gap = number, width, smallest_gap
        # Until the field is known, it may be a small part of these rows.
        self._usual_width = round(min(USUAL_PIPE * rows, 3.3 * smallest_gap))
        self._overhang = round(CAP_OVERHANG * rows)
        self.start = post - self._overhang
        # It may have been begun a little early, on scenery, and must still take in its far side.
        span = 2 * self._overhang + round(width + 3 if width else WIDEST_PIPE * rows)
        self._votes = np.zeros((rows, span), np.uint8)
        self._looks = np.zeros(span, np.uint8)
        self._posts = np.zeros(span, np.float32)
        self._lips = np.zeros(span, np.float32)
        self._sided = np.zeros(rows, bool)
        # How much of the strip is the pipe's own.
        self._span = span if width else self._overhang + self._usual_width
        self._opening: Opening | None = None
        # How much of its posts has lately been found where they should be.
        self.support = 1.0
        self._whole = self._lipped = False
        self._repeats = 0

    @property
    def end(self) -> int:
        return self.start + self._span

    @property
    def gap(self) -> Gap | None:
        if self._opening is None:
            return None
        left, right, top, bottom = self._opening
        paired = top > 0 and bottom < len(self._votes) and (self._whole or self._lipped)
        return Gap(self.number, self.start + left, self.start + right, top, bottom, paired)

    def fit(self, shift: int, near_posts: Posts) -> float | None:
        """The share of its posts that lie where this shift puts them; None if none would show."""
        first, own = self._in_view(self.start - shift, len(near_posts))
        whole = float(own @ own) / len(self._votes)
        return float(near_posts[first : first + len(own)] @ own) / whole if whole else None

    def move(self, shift: int, posts: Posts, near_posts: Posts) -> None:
        """Follow the scroll, then settle on the pipe's own posts so that no drift builds up."""
        fit = self.fit(shift, near_posts)
        self.start -= shift
        if fit is not None:
            self.support += 0.1 * (min(fit, 1) - self.support)
            first, own = self._in_view(self.start, len(posts))
            left, same, right = np.correlate(posts[first - 1 : first + len(own) + 1], own).tolist()
            gain = max(left, right) - same
            if gain > 0 and gain > 0.2 * self._cost_of_a_pixel(own):
                self.start += 1 if right > left else -1

    def _cost_of_a_pixel(self, own: Posts) -> float:
        """Of an error that large. It is little for a shaded pipe, whose posts are broad."""
        return float(np.square(np.diff(own, prepend=0, append=0)).sum()) / 2 / len(self._votes)

    def _in_view(self, start: int, columns: int) -> tuple[int, Posts]:
        first, last = max(start, 1), min(start + self._span, columns - 1)
        return first, self._posts[first - start : max(last, first) - start]

    @property
    def is_certain(self) -> bool:
        """Whether it has been seen whole, and to be nothing but a pipe."""
        return self._whole and self.support > 0.6

    def study(self, image: Image, before: Image) -> None:
        first, last = self.start, min(self.start + len(self._looks), image.shape[1])
        if self._looks[-1] >= MOST_LOOKS or self._looks[0] == 255 or last - first < 2:
            return
        if self.is_certain and self._repeats >= FINAL_READINGS and self._looks[-1] >= SETTLED_LOOKS:
            return
        strip, seen = image[:, first:last], slice(0, last - first)
        changed = cv2.dilate(differs(strip, before[:, first:last]), np.ones((1, 2), np.uint8))
        self._votes[:, seen] += vertical_edges(strip) & changed
        self._looks[seen] += 1
        if self._whole and self._repeats >= STEADY_LOOKS and self._looks[0] % STEADY_LOOKS:
            return
        earlier = self._opening
        needed = np.ceil(PERSISTENCE * self._looks).astype(np.uint8)
        needed[self._looks < FEWEST_LOOKS] = 255
        outline = (self._votes >= needed).view(np.uint8)
        self._opening = opening = self._find_opening(outline)
        if opening and self._looks[: round(opening.right) + 1][-1] >= FEWEST_LOOKS:
            body = strip[:, round(opening.left) : round(opening.right)]
            if body.shape[1] > 3:
                edged = edged_rows(outline, round(opening.left), round(opening.right))
                top = without_cloud(body, self._sided, edged, opening.top, -1)
                bottom = without_cloud(body, self._sided, edged, opening.bottom, 1)
                self._opening = opening._replace(top=top, bottom=bottom)
        self._repeats = self._repeats + 1 if opening and self._opening == earlier else 0
        if opening and opening.top > 0 and opening.bottom < len(outline) and not self._width:
            self._trace_lips(strip)

    def false_start(self) -> int | None:
        """If it was begun on a piece of scenery: how far on the true pipe begins, or 0 for none."""
        if self._looks[self._overhang] < SETTLED_LOOKS:
            return None
        first = int(self._posts.argmax() and np.flatnonzero(self._posts)[0])
        return None if 0 < first <= 2 * self._overhang else first

    def _trace_lips(self, strip: Image) -> None:
        """Note in which columns the picture changes across the lips, as it does within the pipe."""
        assert self._opening is not None
        inset, opening = 3, self._opening
        lips = [row for row in (opening.top, opening.bottom) if inset <= row < len(strip) - inset]
        marked = np.ones(strip.shape[1], np.uint8)
        for row in lips:
            band = strip[row - inset : row + inset]
            marked &= differs(band[1:], band[:-1]).max(axis=0)
        self._lips[: len(marked)] += 0.2 * (marked - self._lips[: len(marked)])
        # A tower in the scenery has sides, but merges into what it stands on.
        across = self._lips[round(opening.left) : round(opening.right)]
        self._lipped = len(across) > 2 and bool(np.median(across) > 0.4)

    def _reach(self, first_post: int) -> int:
        """How far right posts are this pipe's. A wide plain one is told from two by its lips."""
        if self._width:
            return len(self._looks)
        stretches = runs(self._lips > 0.4, bridge=4)
        lip_ends = [end for start, end in stretches if start <= first_post + self._overhang < end]
        return max([first_post + self._usual_width, *(end + 4 for end in lip_ends)])

    def _find_opening(self, outline: Image) -> Opening | None:
        rows = len(outline)
        heights = column_sums(outline)
        # Half a pair can be short, but is told from scenery only by a width that is known.
        short = self._width and heights.max() < 1.5 * POST_HEIGHT * rows
        shaft = np.flatnonzero(heights >= (1.3 * SHORT_POST if short else POST_HEIGHT) * rows)
        self._posts[:] = 0
        if not len(shaft):
            return None
        self._span = min(self._reach(int(shaft[0])), len(self._looks))
        shaft = shaft[shaft < self._span]
        self._posts[shaft] = heights[shaft]
        sides = np.flatnonzero(heights[: shaft[-1] + self._overhang] >= CAP_HEIGHT * rows)
        left, right = int(sides[0]), int(sides[-1])
        posts = int(shaft[0]), int(shaft[-1])
        self._sided = sided_rows(outline, posts, (left, right), self._overhang)
        breaks = find_breaks(outline[:, left : right + 1], self._sided, self._smallest_gap)
        if not breaks:
            return None
        # A break with pipe on both sides beats the margin above a field or the soil below it.
        inner = [(top, bottom) for top, bottom in breaks if top > 0 and bottom < rows]
        if inner:
            top, bottom = max(inner, key=lambda b: b[1] - b[0])
        else:
            top, bottom = min(breaks, key=lambda b: max(b[0] - 0.4 * rows, 0.4 * rows - b[1]))
        self._whole = bool(inner and self._width and right - left > 0.75 * self._width)
        # A tower in the scenery is told from half a pair by its width, or by hanging from nothing.
        anchored = outline[: round(2 * CAP_HEIGHT * rows), left : right + 1].any()
        entering = self._looks[-1 - self._overhang] < FEWEST_LOOKS
        if self._width and (entering or right - left < 0.75 * self._width):
            return Opening(left, left + self._width, top, bottom) if inner and anchored else None
        if self._width and bottom == rows and not anchored:
            return None
        if inner:
            # Scenery whose pattern matches the scroll can cling to one half, but not to both.
            both = np.minimum(column_sums(outline[:top]), column_sums(outline[bottom:]))
            if len(sides := np.flatnonzero(both[: right + 1] >= CAP_HEIGHT * rows / 2)) > 1:
                left, right = int(sides[0]), int(sides[-1])
        return Opening(left, right, top, bottom)
