"""Demonstrations: the table's values, as the logits of risk that a network learns."""

import math

from bot.q.dynamics import busy_frames
from bot.q.lookup import course_ahead, situation_on, values_at
from bot.q.solver import solve
from calibration.profile import Profile
from vision.scene import Scene

# Risks below this are all alike.
LEAST_RISK = 3e-5


class Teacher:
    def __init__(self, profile: Profile, stride: int) -> None:
        self._layout = profile.layout
        self._table = solve(profile.physics, profile.controls.hold_s, stride)
        self._busy_frames = busy_frames(profile.physics, profile.controls.hold_s)

    def lesson(self, scene: Scene, y: float, frames: int) -> tuple[float, float]:
        """For a bird that will be at `y`, `frames` into a flap, when a press sent now acts."""
        grid = self._table.grid
        situation = situation_on(course_ahead(scene, grid, self._layout), grid, y, frames)
        glide, flap = map(_logit, values_at(self._table, self._layout, situation, y))
        # The table marks a press that is never sent as fatal, though it is merely useless.
        return glide, glide + 2 if frames < self._busy_frames else flap


def _logit(value: float) -> float:
    """The table's cost is a hazard: it goes past 1, so that a doomed bird still has a choice."""
    return math.log(math.expm1(min(LEAST_RISK - value, 8)))
