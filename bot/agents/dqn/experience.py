"""Turns live play into a replay of real frames."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from bot.agents.dqn.replay import NO_LESSON, NONE, Replay
from bot.agents.dqn.teacher import Teacher
from bot.agents.settings import DqnSettings
from bot.interface import Decision, Moment
from bot.planning.solver import Solver
from calibration.estimation.segments import Segment, SegmentBuffer
from calibration.model.flight_filter import FlightFilter
from calibration.model.physics import Physics
from vision.scene import Scene


class _Taught(NamedTuple):
    scene: Scene
    decision: Decision
    lesson: tuple[float, float]


class Experience:
    def __init__(self, settings: DqnSettings, physics: Physics) -> None:
        self.replay, self._settings = Replay(settings.replay), settings
        self._filter, self._segments = FlightFilter(physics), SegmentBuffer[_Taught]()
        self._teacher: Teacher | None = None
        self._serial, self._last = NONE, (-math.inf, 0)

    def add(self, moments: Iterable[Moment], solver: Solver | None) -> None:
        """`solver` is the teacher's, if there is one."""
        if solver and not (self._teacher and self._teacher.solver is solver):
            self._teacher = Teacher(solver)
            self._filter.use(solver.profile.physics)
        for scene, decision, pressed_s in moments:
            # The teacher judges by the bird's flight, which the network has no use for.
            flying, lesson = self._filter.follow(scene) is not None, NO_LESSON
            if self._teacher and decision.made and flying:
                lesson = self._teacher.lesson(scene, *self._filter.predict())
            if pressed_s is not None:
                self._filter.pressed(scene.tick)
            if segment := self._segments.add(_Taught(scene, decision, lesson), decision.made):
                self._store(segment)

    def _store(self, segment: Segment[_Taught]) -> None:
        pipe_reward = self._settings.pipe_reward
        for scene, decision, lesson in segment.lived:
            time_s, score = self._last
            if scene.time_s > time_s:
                reward = pipe_reward * (scene.score - score)
                self._serial = self.replay.add(decision, self._serial, reward, lesson)
                self._last = scene.time_s, scene.score
        if segment.death:
            if segment.lived:
                gained = pipe_reward * max(0, segment.death.score - self._last[1])
                self.replay.died(self._serial, gained + self._settings.death_reward)
            self._serial = NONE
