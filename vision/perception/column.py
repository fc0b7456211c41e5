"""Notices that the bird has changed its column, as in games that restart it somewhere else."""

import statistics
from collections import deque

from vision.classes import Label
from vision.perception.view import View
from vision.scene import Bird, Geometry

WATCHED_S = 0.6
# Shares of the bird's width. Turning moves its drawn centre by less than the first, and a sighting
# wider than the second has taken in a trail.
ASTRAY, WIDEST = 0.22, 1.1
# The network's birds count within this many widths of the measured column, and within that factor
# of the measured size.
FURTHEST, LIKE_SIZE = 1.5, 1.6
# One has flown if, within so many views, it has gone more than that many heights in one column.
VIEWS, FLIGHT = 3, 1.2
# However it turns, a whole bird is wider than this share of its shorter side.
WHOLE = 0.85


class ColumnWatch:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._sightings = geometry, round(WATCHED_S / geometry.frame_s)
        # How far right of its measured column the bird now flies.
        self.offset = 0.0
        self._birds: list[Bird] = []
        self._settled = True
        self._views: deque[list[Bird]] = deque(maxlen=VIEWS)

    def learn(self, view: View, followed: Bird | None) -> bool:
        """Whether the column has moved, to a bird that is too far out of it to be followed."""
        geometry = self._geometry
        # The network can overlook a bird that is in plain sight, and take its trail for one.
        if followed and followed.width > WHOLE * min(geometry.bird_width, geometry.bird_height):
            self._views.clear()
            return False
        self._views.append(birds := self._birds_in(view))
        near = ASTRAY * geometry.bird_width
        if len(birds) != 1 or abs(birds[0].x - geometry.bird_x - self.offset) <= near:
            return False
        ys = [bird.y for seen in self._views for bird in seen if abs(bird.x - birds[0].x) < near]
        if moves := max(ys) - min(ys) > FLIGHT * geometry.bird_height:
            self.offset, self._birds, self._settled = birds[0].x - geometry.bird_x, [], False
        return moves

    def _birds_in(self, view: View) -> list[Bird]:
        geometry, birds = self._geometry, []
        size = max(geometry.bird_width, geometry.bird_height)
        for column, row, columns, rows, _ in view.parts(Label.BIRD):
            width, height = columns * view.segmentation.across, rows * view.segmentation.down
            bird = Bird(view.x(column) + width / 2, view.y(row) + height / 2, width, height)
            is_near = abs(bird.x - geometry.bird_x) < FURTHEST * geometry.bird_width
            if is_near and size / LIKE_SIZE < max(width, height) < size * LIKE_SIZE:
                birds.append(bird)
        return birds

    def see(self, bird: Bird) -> bool:
        """Take a sighting of the living bird, and say whether the column has moved."""
        self._birds.append(bird)
        if len(self._birds) < max(self._sightings, 4):
            return False
        geometry, birds, self._birds = self._geometry, self._birds, []
        low, x, high = statistics.quantiles(bird.x for bird in birds)
        width = statistics.median(bird.width for bird in birds)
        flying = (
            max(bird.y for bird in birds) - min(bird.y for bird in birds) > geometry.bird_height / 2
        )
        if (
            not flying
            or width > WIDEST * geometry.bird_width
            or high - low > ASTRAY * geometry.bird_width
        ):
            return False
        astray = abs(x - geometry.bird_x - self.offset) > ASTRAY * geometry.bird_width
        # Only part of a bird that is astray shows, so the move after the first finishes the job.
        moves, self._settled = astray or not self._settled, not astray
        if moves:
            self.offset = x - geometry.bird_x
        return moves
