"""Notices a life that begins with no flap: the bird is let go, and falls."""

import math

from vision.scene import Bird, Geometry

# A waiting bird keeps within half its height for this long.
WAIT_S = 0.3
# In the bird's heights. It then falls further than any bobs, in steps too short to be leaps to
# some other thing.
DEPTH, LONGEST_STEP = 2.5, 1.2
# However it turns, it keeps its size to within this factor. A part of a sliding board does not.
LIKE_SIZE = 1.3


class DropWatch:
    def __init__(self, geometry: Geometry) -> None:
        self._height = geometry.bird_height
        sides = geometry.bird_width, geometry.bird_height
        self._sizes = min(sides) / LIKE_SIZE, max(sides) * LIKE_SIZE
        self._start_y = self._y = self._start_s = math.nan
        self._has_waited = False

    def see(self, time_s: float, bird: Bird, scrolls: bool) -> bool:
        """Whether it has dropped. In a game that `scrolls`, it need not have waited first."""
        depth, step, self._y = bird.y - self._start_y, bird.y - self._y, bird.y
        is_bird = all(self._sizes[0] < side < self._sizes[1] for side in (bird.width, bird.height))
        if is_bird and abs(depth) < self._height / 2:
            self._has_waited = time_s - self._start_s > WAIT_S
        elif not (is_bird and depth > 0 and 0 <= step < LONGEST_STEP * self._height):
            self._start_y, self._start_s, self._has_waited = bird.y, time_s, False
            return False
        return depth > DEPTH * self._height and (self._has_waited or scrolls)
