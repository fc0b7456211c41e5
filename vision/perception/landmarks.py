"""Knows a game's screens again by the edges that stay put: borders, ground, skyline, lettering.

Colours would not do, since any page can have the colour of a sky. Edges also outlast a dimmed
screen, and move when the page is scrolled or zoomed.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, Rect

CELLS = 19_000
# A landmark is a step in brightness of the first of these, and is still there at the second.
STRONG, FAINT = 20, 5
# Fewer landmarks than this tell nothing.
FEWEST = 14
# Shares of a view's landmarks: enough to know it by, and so many that there is nothing to learn.
ALIKE, SAME = 0.55, 0.8
MOST_VIEWS = 24
# In cells: how far a field's border may lie outside it, and how far out a dialog's is looked for.
BORDER, BESIDE = 2, 12
# New edges that are too many: beside the field, on a page that has been dimmed, and on any page.
DIALOG_CELLS, DIMMED_CELLS, PAGE_CELLS = 8, 60, 280

# Three planes of cells. Two hold the sign of each steady step, rightward and downward. The third
# marks where a new edge would be no surprise.
Planes = NDArray[np.int8]


class Grid:
    """The cells at which a window is sampled."""

    def __init__(self, bounds: Rect) -> None:
        self.step = math.ceil(math.sqrt(bounds.width * bounds.height / CELLS))
        self.bounds = Rect(0, 0, bounds.width // self.step, bounds.height // self.step)

    def sample(self, image: Image) -> Image:
        whole = image[: self.bounds.height * self.step, : self.bounds.width * self.step]
        picked = cv2.resize(whole, self.bounds[2:], interpolation=cv2.INTER_NEAREST)
        return cv2.cvtColor(picked, cv2.COLOR_BGRA2GRAY)

    def cells(self, area: Rect) -> Rect:
        return Rect(*(round(length / self.step) for length in area)).overlap(self.bounds)


def changed(first: Image, second: Image) -> Image:
    return cv2.threshold(cv2.absdiff(first, second), FAINT, 1, cv2.THRESH_BINARY)[1]


def _steps(sample: Image) -> NDArray[np.int16]:
    cells = sample.astype(np.int16)
    return np.stack(
        [np.diff(cells, append=cells[:, -1:]), np.diff(cells, axis=0, append=cells[-1:])]
    )


def steady_planes(first: Image, second: Image) -> Planes:
    """From two samples far enough apart in time for pipes and bird to have moved."""
    a, b = _steps(first), _steps(second)
    signs = ((a > STRONG) & (b > STRONG)).view(np.int8) - ((a < -STRONG) & (b < -STRONG))
    edged = (np.maximum(np.abs(a), np.abs(b)) > FAINT).any(axis=0) | (changed(first, second) > 0)
    expected = cv2.dilate(edged.view(np.uint8), np.ones((3, 3), np.uint8))
    return np.array([*signs, expected], np.int8)


class View:
    """One screen of a game whose field covers these cells."""

    def __init__(self, planes: Planes, field: Rect) -> None:
        self.planes, self._field = planes, field
        rows, columns = planes.shape[1:]
        # The toolbar's line and the window's frame are there on every page.
        near = field.grown(BORDER)._replace(top=field.top + 1, height=field.height + BORDER - 1)
        inside = np.zeros((rows, columns), bool)
        near.overlap(Rect(0, 0, columns, rows).grown(-BORDER - 1)).crop(inside)[:] = True
        # For each direction with enough landmarks: the darker cell of each, and the brighter.
        self._pairs: list[tuple[NDArray[np.intp], NDArray[np.intp]]] = []
        for signs, stride in zip(planes, (1, columns), strict=False):
            at = np.flatnonzero((signs != 0) & inside)
            if len(at) >= FEWEST:
                rising = signs.ravel()[at] > 0
                self._pairs.append((at + stride * ~rising, at + stride * rising))

    @property
    def is_blank(self) -> bool:
        return not self._pairs

    def likeness(self, sample: Image, any_skin: bool = False) -> float:
        """In the worse direction, since a scroll leaves upright borders where they were."""
        cells, shares = sample.ravel(), []
        for darker, brighter in self._pairs:
            steps = cells[brighter].astype(np.int16) - cells[darker]
            kept, reversed_ = np.count_nonzero(steps > FAINT), np.count_nonzero(steps < -FAINT)
            # A busy picture has edges everywhere, and as many of one sign as of the other.
            shares.append((kept + reversed_ if any_skin else kept - reversed_) / len(steps))
        return float(min(shares, default=0))

    def is_overlaid(self, sample: Image, strictly: bool, dimmed: bool) -> bool:
        """Whether new edges outside the field tell of a dialog, or of another page."""
        across = cv2.absdiff(sample[1:, 1:], sample[1:, :-1])
        down = cv2.absdiff(sample[1:, 1:], sample[:-1, 1:])
        new = np.zeros(sample.shape, bool)
        new[1:, 1:] = cv2.max(across, down) > STRONG
        new &= self.planes[2] == 0
        field = self._field.grown(1).overlap(Rect(0, 0, *sample.shape[::-1]))
        field.crop(new)[:] = False
        rows = new[field.top : field.bottom]
        sides = rows[:, : field.left][:, -BESIDE:], rows[:, field.right :][:, :BESIDE]
        # A game may well show something new on one side, as its score.
        if (max if strictly else min)(map(np.count_nonzero, sides)) >= DIALOG_CELLS:
            return True
        most = DIMMED_CELLS if dimmed else PAGE_CELLS if strictly else math.inf
        return bool(np.count_nonzero(new) > most)


class Views:
    """The screens that a game has shown, the latest met first."""

    def __init__(self, field: Rect, known: Sequence[Planes] = ()) -> None:
        self._field = field
        self._views = [view for planes in known if not (view := View(planes, field)).is_blank]

    @property
    def planes(self) -> list[Planes]:
        return [view.planes for view in self._views]

    def __bool__(self) -> bool:
        return bool(self._views)

    def recognise(self, sample: Image, strictly: bool, dimmed: bool, any_skin: bool) -> bool:
        for index, view in enumerate(self._views):
            alike = view.likeness(sample, any_skin) >= ALIKE
            if alike and not view.is_overlaid(sample, strictly, dimmed):
                self._views.insert(0, self._views.pop(index))
                return True
        return False

    def likeness(self, sample: Image) -> float:
        return max((view.likeness(sample) for view in self._views), default=0)

    def learn(self, first: Image, second: Image) -> None:
        likenesses = [view.likeness(second) for view in self._views]
        if max(likenesses, default=0) >= SAME:
            return
        if not (view := View(steady_planes(first, second), self._field)).is_blank:
            # Drifting scenery makes view after view, which must not crowd out the rare screens.
            if len(self._views) >= MOST_VIEWS:
                del self._views[int(np.argmax(likenesses))]
            self._views.insert(0, view)
