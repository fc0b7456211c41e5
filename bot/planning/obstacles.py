"""What lies ahead of the bird, as the planner sees it. Lengths are window pixels."""

import math
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from calibration.model.physics import Hitbox
from calibration.profile import Profile
from vision.scene import Scene

# The planner looks this many obstacles ahead.
MOST_OBSTACLES = 2
# An obstacle is behind once it is this share of a gap clear of the bird's tail.
PASSED = 0.024


class Obstacle(NamedTuple):
    """A profile of blocked heights. A pair of pipes has two spans, and a floating block one."""

    # The same for as long as it is in view.
    number: int
    left: float
    right: float
    # The top and the bottom of each span, from the top down. The outer ends may be infinite.
    blocked: tuple[tuple[float, float], ...]
    # In pixels a tick, rightward and downward.
    velocity: tuple[float, float]

    @classmethod
    def pair(
        cls, number: int, left: float, right: float, top: float, bottom: float, scroll: float
    ) -> Obstacle:
        return cls(number, left, right, ((-math.inf, top), (bottom, math.inf)), (-scroll, 0))

    def after(self, ticks: Any) -> Obstacle:
        """Given an array of ticks, the lengths that change become arrays too."""
        across, down = (speed * ticks if speed else 0 for speed in self.velocity)
        blocked = tuple((top + down, bottom + down) for top, bottom in self.blocked)
        return self._replace(left=self.left + across, right=self.right + across, blocked=blocked)

    def headroom(self, y: Any, box: Hitbox) -> Any:
        """How far a bird at this height is from the nearest span; negative inside one."""
        rooms = (
            np.maximum(top - y - box.down_px, y - box.up_px - end) for top, end in self.blocked
        )
        return reduce(np.minimum, rooms)

    def opening(self, ceiling: float, floor: float) -> float:
        """The middle of the widest way past."""
        spans = pairwise([(-math.inf, ceiling), *self.blocked, (floor, math.inf)])
        ways = [(above[1], below[0]) for above, below in spans]
        return sum(max(ways, key=lambda way: way[1] - way[0])) / 2

    def strays_from(self, other: Obstacle) -> tuple[float, float]:
        """Across, and up or down."""
        ends, others = (sum(obstacle.blocked, ()) for obstacle in (self, other))
        if len(ends) != len(others):
            return math.inf, math.inf
        moves = (abs(a - b) for a, b in zip(ends, others, strict=True) if a != b)
        return abs(self.left - other.left), max(moves, default=0)


class Course(NamedTuple):
    """At the moment when a press sent at `tick` would act. The bird's centre is at x = 0."""

    tick: int
    # The nearest first.
    obstacles: list[Obstacle]


def passed_at(profile: Profile) -> float:
    """Where an obstacle's far edge is once it can do no more harm."""
    return -profile.physics.hitbox.back_px - PASSED * profile.physics.gap_px


def course_ahead(scene: Scene, profile: Profile) -> Course:
    physics = profile.physics
    scroll = scene.scroll or physics.scroll_per_frame
    x = profile.layout.bird_x_px + scene.column_offset + (physics.delay_frames - 1) * scroll
    # Pipes that move in jumps are taken to move evenly, and to be wider by a jump.
    late, latest = scene.arrears
    left, right = x + late, x + late - latest
    behind = right + passed_at(profile) + scroll / 2
    # One that looks narrower than usual may have been seen only in part.
    gaps = (replace(g, right=max(g.right, g.left + physics.pipe_width_px)) for g in scene.gaps)
    ahead = [gap for gap in gaps if gap.right > behind][:MOST_OBSTACLES]
    pairs = [
        Obstacle.pair(g.number, g.left - left, g.right - right, g.top, g.bottom, scroll)
        for g in ahead
    ]
    return Course(scene.tick, pairs)
