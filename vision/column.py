"""Notices that the bird has changed its column, as in games that restart it somewhere else."""

import statistics

from vision.scene import Bird, Look

WATCHED_S = 0.6
# Shares of the bird's width. Turning moves its drawn centre by less than the first, and a sighting
# wider than the second has taken in a trail.
ASTRAY, WIDEST = 0.22, 1.1


class ColumnWatch:
    def __init__(self, look: Look) -> None:
        self._look, self._sightings = look, round(WATCHED_S / look.frame_s)
        # How far right of its measured column the bird now flies.
        self.offset = 0.0
        self._birds: list[Bird] = []
        self._settled = True

    def see(self, bird: Bird) -> bool:
        """Take a sighting of the living bird, and say whether the column has moved."""
        self._birds.append(bird)
        if len(self._birds) < max(self._sightings, 4):
            return False
        look, birds, self._birds = self._look, self._birds, []
        low, x, high = statistics.quantiles(bird.x for bird in birds)
        width = statistics.median(bird.width for bird in birds)
        flying = (
            max(bird.y for bird in birds) - min(bird.y for bird in birds) > look.bird_height / 2
        )
        if not flying or width > WIDEST * look.bird_width or high - low > ASTRAY * look.bird_width:
            return False
        astray = abs(x - look.bird_x - self.offset) > ASTRAY * look.bird_width
        # Only part of a bird that is astray shows, so the move after the first finishes the job.
        moves, self._settled = astray or not self._settled, not astray
        if moves:
            self.offset = x - look.bird_x
        return moves
