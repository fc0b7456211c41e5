"""The default agent: works out the state that a press would meet, and takes the better action."""

import math

import numpy as np

from bot.agents.q.table import SHAPE, Step, cell_of
from bot.interface import Agent, Decision, Values
from bot.planning.dynamics import busy_frames
from bot.planning.obstacles import course_ahead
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
        self._busy_frames = busy_frames(solver.profile)

    def adopt(self, values: Values, profile: Profile) -> None:
        table, prepared = np.split(values, [math.prod(SHAPE)])
        self._q, self._busy_frames = table.reshape(SHAPE), busy_frames(profile)
        self._filter.use(profile.physics)
        if profile != self._planner.solver.profile:
            self._planner.use(Solver(profile, prepared=prepared))

    def pressed(self, scene: Scene) -> None:
        self._filter.pressed(scene.tick)

    def decide(self, scene: Scene, _: object = None) -> Decision:
        if self._filter.follow(scene) is None:
            return Decision()
        (y, phase), solver = self._filter.predict(), self._planner.solver
        if phase % solver.stride and phase < self._filter.flight.last_phase:
            return Decision()
        planned, cell = self._planner.values_at(scene.tick, y, phase), self._cell(scene, y, phase)
        gliding, flapping = planned[0] + self._q.item(*cell, 0), planned[1] + self._q.item(*cell, 1)
        flap = phase >= self._busy_frames and flapping > gliding
        step = Step(scene.tick + self._filter.lead, cell, planned, flap)
        return Decision(flap, True, (gliding, flapping), step)

    def study(self, scene: Scene) -> None:
        if scene.phase is not Phase.PLAYING:
            self._planner.forget()
        elif scene.fresh:
            self._planner.follow(course_ahead(scene, self._planner.solver.profile))

    def _cell(self, scene: Scene, y: float, phase: int) -> tuple[int, ...]:
        profile = self._planner.solver.profile
        distance, opening = math.inf, profile.physics.gap_middle_px
        for obstacle in course_ahead(scene, profile).obstacles[:1]:
            distance, opening = obstacle.right, obstacle.opening(*profile.layout.heights)
        return cell_of(distance, y - opening, phase, profile.physics)
