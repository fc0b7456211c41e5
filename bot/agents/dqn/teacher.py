"""Demonstrations: the planner's values, as the logits of risk that a network learns."""

import math

from bot.planning.dynamics import busy_frames
from bot.planning.obstacles import course_ahead
from bot.planning.planner import Planner
from bot.planning.solver import Solver
from vision.scene import Scene

# Risks below this are all alike.
LEAST_RISK = 3e-5


class Teacher:
    """For one life of one bird."""

    def __init__(self, solver: Solver) -> None:
        self.solver, self._planner = solver, Planner(solver)
        self._busy_frames = busy_frames(solver.profile)

    def lesson(self, scene: Scene, y: float, phase: int) -> tuple[float, float]:
        """For a bird that will be at this y and phase when a press sent now acts."""
        self._planner.follow(course_ahead(scene, self.solver.profile))
        glide, flap = map(_logit, self._planner.values_at(scene.tick, y, phase))
        # The planner marks a press that is never sent as fatal, though it is merely useless.
        return glide, glide + 2 if phase < self._busy_frames else flap


def _logit(value: float) -> float:
    """The planner's cost is a hazard: it goes past 1, so that a doomed bird still has a choice."""
    return math.log(math.expm1(min(LEAST_RISK - value, 8)))
