"""One obstacle, found by the network and followed by its upright edges, in window pixels."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.classes import ROWS
from vision.perception.lip import Lip
from vision.perception.openings import MARGIN, Edges, Opening
from vision.perception.view import BOTTOM, TOP
from vision.picture import Image, Rect

SAMPLED_ROWS = 48
# No one edge counts for more than this contrast.
STRONGEST = 48
# It is read until so many exact readings agree, and one more for a lone half, or until there are
# that many of any kind.
AGREED, MOST_READINGS = 2, 7
# None is less than this share of the game's usual width, unless exact readings agree on that.
NARROWEST = 0.75
# Scenery can have the pattern of an obstacle that has gone, but at less than this of its contrast.
FAINTEST = 0.45
# A correlation below this is no match, and one over fewer columns is none either.
LEAST_FIT, FEWEST_COLUMNS = 0.6, 8
# What a match loses by being the furthest possible.
FURTHER = 0.03


class Uprights:
    """How much the picture changes from each column to the next, in a sample of rows."""

    def __init__(self, image: Image, field: Rect) -> None:
        self._step, self.left = max(1, field.height // SAMPLED_ROWS), field.left + 1
        rows = field.crop(image)[self._step // 2 :: self._step]
        changes = cv2.cvtColor(cv2.absdiff(rows[:, 1:], rows[:, :-1]), cv2.COLOR_BGRA2GRAY)
        # Blurred, so that an edge looks alike wherever it falls between two pixels.
        self._changes = cv2.GaussianBlur(
            cv2.threshold(changes, STRONGEST, 0, cv2.THRESH_TRUNC)[1], (5, 1), 0
        )
        self.right, self._height = field.right, field.height

    def weights(self, blocked: NDArray[np.bool_]) -> NDArray[np.float32]:
        rows = self._step // 2 + self._step * np.arange(len(self._changes))
        return blocked[rows * ROWS // self._height].astype(np.float32)

    def summed(self, weights: NDArray[np.float32], left: int, right: int) -> NDArray[np.float32]:
        return np.asarray(weights @ self._changes[:, left - self.left : right - self.left])


class Moves(NamedTuple):
    """How far an obstacle has gone left since it was found, and each of its lips down."""

    travel: int = 0
    top: int = 0
    bottom: int = 0


class Pipe:
    def __init__(self, time_s: float, width: float) -> None:
        """`width` is that of the game's obstacles, or 0 if that is not known."""
        self._width = width
        # It gets a number once it has proved to move with the game.
        self.number = 0
        # How far it has gone, how far the fastest has meanwhile, and how far the game should have.
        self.travel = self.lead_travel = 0
        # The part of its travel that it was seen to make, and was not only supposed to.
        self.seen_travel = 0
        self.due_travel, self.moved_s, self._found_s = 0.0, time_s, time_s
        # Looks in a row at which the network should have seen it, and did not.
        self.misses, self.is_settled, self._is_doubted = 0, False, False
        # These are where it would be had it not moved.
        self._readings: list[Edges] = []
        self._edges = Edges(math.nan, math.nan, math.nan, math.nan)
        self._span, self._start = (0.0, 0.0), 0
        self._pattern = self._weights = np.zeros(0, np.float32)
        # Those of a straight pair, and how things stood when they were seen.
        self._lips: list[Lip] = []
        self._lips_seen, self._sunk, self._lips_move = Moves(), (0, 0), False

    @property
    def moves(self) -> Moves:
        return Moves(self.travel, *self._sunk)

    @property
    def span(self) -> tuple[float, float]:
        """As much of it as has been seen, or is to be expected."""
        return self.span_at(self.travel)

    def span_at(self, travel: int) -> tuple[float, float]:
        return self._span[0] - travel, self._span[1] - travel

    def coasted(self, time_s: float) -> int:
        """How far it will have gone since it last moved, at its own mean speed."""
        return round(self.travel * (time_s - self.moved_s) / (self.moved_s - self._found_s))

    @property
    def edges(self) -> Edges:
        return self._edges.moved(-self.travel, *self._sunk)

    @property
    def sightings(self) -> int:
        return len(self._readings)

    @property
    def is_whole(self) -> bool:
        return self._edges.is_whole

    def read(self, opening: Opening, uprights: Uprights, moves: Moves) -> None:
        """From a picture in which it had gone this far."""
        self.misses, travel = 0, moves.travel
        if self.is_settled:
            return
        if not travel:
            # Whatever stood here before was something else.
            self._readings.clear()
        self._readings.append(opening.edges().moved(travel, -moves.top, -moves.bottom))
        readings = [self._checked(seen) for seen in self._readings]
        whole = [seen for seen in readings if seen.is_whole]
        exact = [seen for seen in whole if seen.is_exact]
        best = [seen for seen in readings if seen.is_straight] if exact else whole or readings[-3:]

        def merit(seen: Edges) -> tuple[float, ...]:
            # A half is sooner overlooked than imagined. The widest reading has the caps.
            lips = sum(map(seen.cut.is_like, best)) * (2.1 if seen.is_paired else 1)
            width = float(np.nan_to_num(seen.right - seen.left))
            return lips, width > 0, sum(map(seen.is_like, best)), width // 3

        edges = max(reversed(best), key=merit)
        # A later pattern could take in the score, which stands still.
        is_known = travel and self._edges.is_exact and edges.is_like(self._edges)
        agreed = sum(map(edges.is_like, exact)) >= AGREED + (not edges.is_paired)
        self._edges = edges
        self.is_settled = (edges.is_exact and agreed) or len(whole) >= MOST_READINGS
        if self._is_doubted or not is_known:
            self._is_doubted = False
            self._note_pattern(opening, uprights, moves)

    def doubt(self) -> None:
        """It no longer looks as it did, and is to be read again."""
        self.is_settled, self._is_doubted = False, True

    def _checked(self, seen: Edges) -> Edges:
        """The screen's edge can cut one short, and the network can lose a wide one's middle."""
        is_narrow = seen.right - seen.left < NARROWEST * self._width
        repeats = sum(other.is_exact and seen.is_like(other) for other in self._readings)
        return seen.cut if is_narrow and repeats < AGREED else seen

    def _note_pattern(self, opening: Opening, uprights: Uprights, moves: Moves) -> None:
        travel, view = moves.travel, opening.view
        left, right, top, bottom, _ = self._edges.moved(-travel, moves.top, moves.bottom)
        reach = MARGIN * view.segmentation.across
        # The border of a field is an upright edge too, and stands still.
        right = right if self.is_whole else max(opening.span[1] - 2 * reach, left)
        self._span = left + travel, max(right, left + reach, left + self._width) + travel
        start = max(round(left - reach), uprights.left)
        end = min(round(right + reach), uprights.right)
        self._start, self._weights = start + travel, uprights.weights(opening.blocked)
        self._pattern = uprights.summed(self._weights, start, max(start, end))
        can_follow = self._edges.is_straight and self._edges.is_paired
        lips = [(BOTTOM, round(top)), (TOP, round(bottom))] if can_follow else []
        self._lips = [Lip(view.image, view.area, *lip, (left, right)) for lip in lips]
        self._lips_seen = moves

    def follow_lips(self, image: Image) -> None:
        """Until both have moved, one that seems to is more likely partly hidden.

        From then on, one that is hidden is taken to move with the other.
        """
        seen, steps = self._lips_seen, []
        for lip, sunk, first in zip(self._lips, self._sunk, seen[1:], strict=False):
            steps.append(lip.find(image, self.travel - seen.travel, sunk - first))
            if not (steps[-1] or self._lips_move):
                return
        if shown := [step for step in steps if step is not None]:
            top, bottom = self._sunk
            self._sunk, self._lips_move = (top + shown[0], bottom + shown[-1]), True

    def room(self, uprights: Uprights) -> int:
        """How far it can move before half of it has left the field."""
        return self._start - self.travel + len(self._pattern) // 2 - uprights.left

    def find(self, uprights: Uprights, most: int) -> tuple[int, float] | None:
        """How far it has moved left, and how well it fits there. None if too little would show."""
        start = self._start - self.travel
        hidden = max(0, uprights.left + most - start)
        pattern = self._pattern[hidden:]
        if len(pattern) < FEWEST_COLUMNS or hidden > len(pattern):
            return None
        around = uprights.summed(self._weights, start + hidden - most, start + len(self._pattern))
        fits = cv2.matchTemplate(around[None], pattern[None], cv2.TM_CCOEFF_NORMED)[0, ::-1]
        # The next obstacle may look just the same, so the nearer of two matches wins.
        shift = int((fits - FURTHER * np.linspace(0, 1, len(fits))).argmax())
        found = around[most - shift :][: len(pattern)]
        return shift, float(fits[shift]) * bool(found.max() > FAINTEST * pattern.max())
