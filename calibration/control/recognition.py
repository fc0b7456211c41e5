"""Says of each picture whether it still shows the game that was there."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vision.capture.camera import same_title
from vision.perception.game_picture import TOOLBAR, show_one_game
from vision.perception.landmarks import FAINT, STRONG, Grid, Planes, Views, changed
from vision.picture import Image, Rect, runs

LEARN_S = 0.5
# With this share of its landmarks in place, a page has not been scrolled.
UNMOVED = 0.7
# So few changed cells outside the field are a blink.
BLINK_CELLS = 8
# Less than this share of the window, if that much of it changes at once, is the game's own strip
# for its score. A toolbar stays as it is.
STRIP, REPAINTED = 0.2, 0.9
# Advertisements change less than this share of the window at once, and may spread to cells nearby.
ADVERTISEMENTS, NEARBY = 0.15, np.ones((5, 5), np.uint8)
# A dialog's shade changes this share of what lies outside.
DIMMED = 0.5
# A browser's dialog is wider and higher than these, and of one colour along that share of its top.
DIALOG_PX, DIALOG_HIGH_PX, PLAIN = 260, 60, 0.6
# In field heights.
WIDEST_PIPE = 0.35
# A change in this share of the cells is a new screen.
NEW_SCREEN = 0.3
# What follows a click on a button within this long may be another page.
CLICK_S = 3.0
# A picture that changes this often within that long is animated.
ANIMATED, ANIMATED_S = 5, 0.6


class Screens(NamedTuple):
    """What is kept of a game's looks from one command to the next."""

    size: tuple[int, int]
    field: Rect
    planes: Sequence[Planes]


class Recogniser:
    """A game may draw what it likes in its field, for as long as nothing else has happened.

    Once the rest of the window or its title has changed, or the user has been at work in it, the
    picture has to be like a screen that the game has shown before. If the user has changed neither,
    it is enough that the network sees a game in the same place.
    """

    def __init__(self, screens: Screens, title: Callable[[], str]) -> None:
        self._size, self._read_title = screens.size, title
        # Whether what lies outside the field is known not to be the game's to draw on.
        self.is_framed = False
        self._grid = Grid(Rect(0, 0, *screens.size))
        self.place(screens.field, screens.planes)
        self._title: str | None = None
        # The latest sample that was of the game, and one to learn from together with a later one.
        self._accepted: Image | None = None
        self._earlier: tuple[float, Image] | None = None
        # The picture that the first was taken from, and when another was last compared with it.
        self._picture: Image | None = None
        self._compared_s = -math.inf
        self._latest: Image | None = None
        self._changes_s: deque[float] = deque(maxlen=ANIMATED)
        self._doubted, self._clicked_s = True, -math.inf

    def place(self, field: Rect, planes: Sequence[Planes]) -> None:
        cells = self._grid.cells(field)
        self.field, self._views = field, Views(cells, planes)
        self._outside = np.ones(self._grid.bounds[:1:-1], np.uint8)
        cells.grown(1).overlap(self._grid.bounds).crop(self._outside)[:] = 0
        self._top = cells._replace(top=cells.top + min(1, cells.height - 1), height=1)
        self._tops: deque[Image] = deque(maxlen=9)
        self._usual_top: Image | None = None
        self._outside_cells = cv2.countNonZero(self._outside)
        self._changed_once = np.zeros_like(self._outside)

    @property
    def screens(self) -> Screens:
        return Screens(self._size, self.field, self._views.planes)

    def trust(self, image: Image) -> None:
        """This picture is surely of the game."""
        self._picture = image
        self._accepted = self._latest = self._grid.sample(image)
        self._title, self._doubted, self._clicked_s = self._read_title(), False, -math.inf

    def learn(self, first: Image, second: Image) -> None:
        self._views.learn(self._grid.sample(first), self._grid.sample(second))

    def doubt(self) -> None:
        """The user has done something that may have taken the window elsewhere."""
        self._doubted, self._earlier = True, None

    def beware_of_click(self, time_s: float) -> None:
        self._clicked_s, self._earlier = time_s, None

    def has_its_title(self) -> bool:
        """If not, the next picture is examined as after the user's input."""
        if self._title is not None and not same_title(self._title, self._read_title()):
            self.doubt()
        return not self._doubted

    def recognises(self, image: Image, time_s: float) -> bool:
        sample = self._grid.sample(image)
        if self.is_framed and self._latest is not None and not self._doubted:
            self._ignore_advertisements(changed(self._latest, sample))
        known = not self._hangs_over(sample) and (
            self._is_its_own_doing(sample, time_s)
            or self._is_known(sample, time_s)
            or self._has_gone_on(image, sample, time_s)
        )
        self._latest = sample
        if known:
            self._accepted, self._picture = sample, image
        else:
            self._earlier = None
            # A click stays under suspicion for as long as its page is there.
            self._clicked_s = time_s if time_s - self._clicked_s < CLICK_S else -math.inf
        return known

    def study(self, time_s: float) -> None:
        """Learn the screen in view. Call it between frames, while the game is recognised."""
        sample = self._accepted
        if sample is None or (self._earlier and time_s - self._earlier[0] < LEARN_S):
            return
        if not self.has_its_title():
            return
        # Half way through a scroll, all that stays put would match the page at any height.
        if self._earlier and (
            self._is_framed_alike(changed(self._earlier[1], sample))
            or self._views.likeness(sample) >= UNMOVED
        ):
            self._views.learn(self._earlier[1], sample)
            self._ignore_animation(changed(self._earlier[1], sample))
        self._earlier = time_s, sample
        self._tops.append(self._top.crop(sample)[0])
        self._usual_top = np.median(self._tops, axis=0).astype(np.int16)

    def _ignore_animation(self, changes: Image) -> None:
        """What keeps changing outside the field, however near or large, says nothing of it."""
        self._ignore(cv2.bitwise_and(changes, self._changed_once))
        self._changed_once = cv2.dilate(changes, NEARBY)

    def _ignore_advertisements(self, changes: Image) -> None:
        """They are patches that keep clear of the field. A scroll or a shade changes far more."""
        outside = cv2.bitwise_and(changes, self._outside)
        if not cv2.countNonZero(outside):
            return
        joined = cv2.dilate(outside, np.ones((3, 3), np.uint8))
        outlines = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        patches = [Rect(*cv2.boundingRect(outline)) for outline in outlines]
        is_small = sum(patch.pixels for patch in patches) < ADVERTISEMENTS * changes.size
        if is_small and not any(map(self._may_be_a_dialog, patches)):
            self._ignore(outside)

    def _may_be_a_dialog(self, patch: Rect) -> bool:
        """One sticks out from the field's side, or hangs from the toolbar."""
        field, step = self._grid.cells(self.field), self._grid.step
        sides = field._replace(left=field.left - 1, width=field.width + 2)
        hangs = patch.top < TOOLBAR * self._grid.bounds.height
        is_large = step * patch.width > DIALOG_PX and step * patch.height > DIALOG_HIGH_PX
        return not patch.overlap(sides).is_empty or (hangs and is_large)

    def _ignore(self, cells: Image) -> None:
        self._outside[cv2.dilate(cells, NEARBY) > 0] = 0
        self._outside_cells = cv2.countNonZero(self._outside)

    def _is_its_own_doing(self, sample: Image, time_s: float) -> bool:
        if self._accepted is None or self._latest is None or self._doubted:
            return False
        changes = changed(self._accepted, sample)
        if cv2.countNonZero(changes) > NEW_SCREEN * changes.size:
            # A page that is still loading has yet to show its title.
            if self._views and not self.has_its_title():
                return False
            if time_s - self._clicked_s < CLICK_S and not self._is_animated(sample, time_s):
                return False
        if not self._views:
            self._title = self._read_title()
        return self._is_framed_alike(changes)

    def _is_framed_alike(self, changes: Image) -> bool:
        count = self._changes_outside(changes)
        repainted = REPAINTED * self._outside_cells <= count < STRIP * changes.size
        return not self.is_framed or count <= BLINK_CELLS or repainted

    def _changes_outside(self, changes: Image) -> int:
        return cv2.countNonZero(cv2.bitwise_and(changes, self._outside))

    def _hangs_over(self, sample: Image) -> bool:
        """A browser's bars and dialogs hang over the top of a page, plain and wider than a pipe."""
        if self._usual_top is None or not (self.is_framed and self.field.top):
            return False
        row = self._top.crop(sample)[0].astype(np.int16)
        change = row - self._usual_top
        unlike_most = np.abs(change - np.sort(change)[len(change) // 2]) > STRONG
        # In a narrow window, most of the row is the dialog.
        unlike_ends = np.abs(change - [[0], change[:1], change[-1:]]).min(axis=0) > STRONG
        odd = *runs(unlike_most, bridge=2), *runs(unlike_ends, bridge=2)
        spans = (row[start:end] for start, end in odd)
        least_px = max(DIALOG_PX, WIDEST_PIPE * self.field.height)
        wide = (span for span in spans if len(span) * self._grid.step > least_px)
        return any(np.mean(np.abs(span - np.median(span)) <= FAINT) > PLAIN for span in wide)

    def _is_animated(self, sample: Image, time_s: float) -> bool:
        assert self._latest is not None
        if cv2.countNonZero(changed(self._latest, sample)):
            self._changes_s.append(time_s)
        return len(self._changes_s) == ANIMATED and time_s - self._changes_s[0] < ANIMATED_S

    def _is_known(self, sample: Image, time_s: float) -> bool:
        # A button may bring a new skin.
        clicked = time_s - self._clicked_s < CLICK_S and not self._doubted
        dimmed = self._accepted is not None and (
            self._changes_outside(changed(self._accepted, sample)) > DIMMED * self._outside_cells
        )
        if not self._views.recognise(sample, self._doubted, dimmed, any_skin=clicked):
            return False
        if self._doubted:
            self._title, self._doubted = self._read_title(), False
        return True

    def _has_gone_on(self, image: Image, sample: Image, time_s: float) -> bool:
        """A game that is left alone ends on a screen that play passes too quickly to learn."""
        if not self._doubted or self._picture is None or time_s - self._compared_s < LEARN_S:
            return False
        assert self._accepted is not None and self._title is not None
        self._compared_s = time_s
        self._doubted = not (
            same_title(self._title, self._read_title())
            and self._is_framed_alike(changed(self._accepted, sample))
            and show_one_game(self._picture, image)
        )
        return not self._doubted
