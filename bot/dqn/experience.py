"""Turns live play into a replay of real frames, and into corrections to the physics."""

import math
from collections.abc import Iterable

from bot.agent import Moment
from bot.dqn.replay import NONE, Replay
from bot.dqn.teacher import Teacher
from bot.flight_filter import FlightFilter
from bot.hindsight import Hindsight, Stretch
from bot.q.learner import Learner
from bot.q.model import FILE_NAME, model_for
from bot.settings import DqnSettings
from calibration.profile import Profile
from calibration.store import ProfileFolder


class Experience:
    def __init__(self, settings: DqnSettings, folder: ProfileFolder, profile: Profile) -> None:
        self.replay, self.deaths = Replay(settings.replay), 0
        self._settings, self._folder, self._profile = settings, folder, profile
        # The corrected physics are the game's, so they are kept with the table for all agents.
        self._learner = None
        if settings.real_share < 1 or settings.teacher:
            self._learner = Learner(model_for(folder, profile, True), profile)
        self._flight = FlightFilter(self.profile.physics)
        self._hindsight = Hindsight(decisions_only=True)
        self._serial, self._last = NONE, (-math.inf, 0)

    @property
    def profile(self) -> Profile:
        return self._learner.model.corrected(self._profile) if self._learner else self._profile

    def add(self, moments: Iterable[Moment], teacher: Teacher | None) -> None:
        for scene, decision, pressed_s in moments:
            # The teacher judges by the bird's flight, which the network has no use for.
            y, lesson = self._flight.follow(scene), decision.lesson
            if teacher and decision.made and y is not None:
                lead = self._flight.physics.delay_frames - 1
                lesson = teacher.lesson(scene, *self._flight.predict(lead))
            if pressed_s is not None:
                self._flight.pressed(scene.tick)
            moment = Moment(scene, decision._replace(y=y, lesson=lesson), pressed_s)
            if self._learner:
                self._learner.learn([moment])
                self._flight.physics = self._learner.model.memory.physics
            if stretch := self._hindsight.add(moment):
                self._store(stretch)

    def _store(self, stretch: Stretch) -> None:
        pipe_reward = self._settings.pipe_reward
        for scene, decision, _ in stretch.lived:
            time_s, score = self._last
            if scene.time_s > time_s:
                reward = pipe_reward * (scene.score - score)
                self._serial = self.replay.add(decision, self._serial, reward)
                self._last = scene.time_s, scene.score
        if stretch.death:
            self.deaths += 1
            if stretch.lived:
                gained = pipe_reward * max(0, stretch.death.score - self._last[1])
                self.replay.died(self._serial, gained + self._settings.death_reward)
            self._serial = NONE

    def save(self) -> None:
        if self._learner:
            self._learner.model.save(self._folder.path / FILE_NAME)
