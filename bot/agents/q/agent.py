"""The default agent: works out the state that a press would meet, and takes the better action."""

import math

import numpy as np

from bot.agents.q.table import SHAPE, Step, cell_of
from bot.interface import Agent, Decision, Lateness, Values, never_late
from bot.planning.dynamics import busy_frames
from bot.planning.obstacles import Obstacle, course_ahead
from bot.planning.planner import Planner
from bot.planning.solver import Solver
from calibration.model.flight_filter import FlightFilter
from calibration.profile import Profile
from vision.scene import Phase, Scene


class QAgent(Agent):
    """With no table `q`, it flies by the plan alone."""

    def __init__(self, solver: Solver, q: Values | None = None) -> None:
        self._q = np.zeros(SHAPE, np.float32) if q is None else q
        self._planner, self._filter = Planner(solver), FlightFilter(solver.profile.physics)
        self._use(solver.profile)

    def _use(self, profile: Profile) -> None:
        self._busy_frames, self._climb_frames = busy_frames(profile), profile.physics.apex_frames
        # The next obstacle's distance and its opening, noted after each press to save time before.
        self._ahead = _next_opening([], profile)

    def adopt(self, values: Values, profile: Profile) -> None:
        table, prepared = np.split(values, [math.prod(SHAPE)])
        self._q = table.reshape(SHAPE)
        if profile != self._planner.solver.profile:
            self._planner.use(Solver(profile, prepared=prepared))
            self._filter.use(profile.physics)
            self._use(profile)

    def pressed(self, scene: Scene) -> None:
        self._filter.pressed(scene.tick)

    def decide(self, scene: Scene, _: object = None) -> Decision:
        if self._filter.follow(scene) is None:
            return Decision()
        (y, phase), solver = self._filter.predict(), self._planner.solver
        if phase % solver.stride and phase < self._filter.flight.last_phase:
            return Decision()
        (distance, opening), gap_px = self._ahead, solver.profile.physics.gap_px
        cell = cell_of(distance / gap_px, (y - opening) / gap_px, phase / self._climb_frames)
        planned = self._planner.values_at(scene.tick, y, phase)
        gliding, flapping = planned[0] + self._q.item(*cell, 0), planned[1] + self._q.item(*cell, 1)
        flap = phase >= self._busy_frames and flapping > gliding
        step = Step(scene.tick + self._filter.lead, cell, planned, flap)
        return Decision(flap, True, (gliding, flapping), step)

    def study(self, scene: Scene, is_late: Lateness = never_late) -> None:
        profile = self._planner.solver.profile
        if scene.phase is not Phase.PLAYING:
            self._planner.forget()
            self._ahead = _next_opening([], profile)
        elif scene.fresh:
            self._filter.look_ahead()
            self._planner.follow(course := course_ahead(scene, profile), is_late)
            self._ahead = _next_opening(course.obstacles, profile)


def _next_opening(obstacles: list[Obstacle], profile: Profile) -> tuple[float, float]:
    """Its distance at the next frame, and its height."""
    if not obstacles:
        return math.inf, profile.physics.gap_middle_px
    return obstacles[0].after(1).right, obstacles[0].opening(*profile.layout.heights)
