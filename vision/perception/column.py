"""Notices that the bird has changed its column, as in games that restart it somewhere else."""

import statistics

from vision.scene import Bird, Geometry

WATCHED_S = 0.6
# Shares of the bird's width. Turning moves its drawn centre by less than the first, and a sighting
# wider than the second has taken in a trail.
ASTRAY, WIDEST = 0.22, 1.1


class ColumnWatch:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry, self._sightings = geometry, round(WATCHED_S / geometry.frame_s)
        # How far right of its measured column the bird now flies.
        self.offset = 0.0
        self._birds: list[Bird] = []
        self._settled = True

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
