"""What `--train` does with live play: it corrects the game's model, and teaches the agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bot.agents.factory import AgentFactory
from bot.interface import Learner, Moment
from bot.storage.game_model import stored_estimator, write_game_model
from calibration.estimation.estimator import Estimator
from calibration.store import ProfileFolder


@dataclass(frozen=True)
class LiveTraining:
    folder: ProfileFolder
    estimator: Estimator
    learner: Learner

    @classmethod
    def of(cls, factory: AgentFactory) -> LiveTraining:
        estimator = stored_estimator(factory.folder, factory.profile)
        return cls(factory.folder, estimator, factory.learner())

    @property
    def progress(self) -> str:
        before, now = dict(self.estimator.calibrated.physics), self.estimator.profile.physics
        changed = (name for name, value in now if value != before[name])
        names = sorted({re.sub("(_px)?(_s)?$", "", name).replace("_", " ") for name in changed})
        return self.learner.progress + f"; corrected {', '.join(names)}" * bool(names)

    def learn(self, moments: Sequence[Moment]) -> None:
        for scene, _, pressed_s in moments:
            self.estimator.add(scene, pressed_s)
        self.learner.learn(moments, self.estimator.profile)

    def save(self) -> None:
        write_game_model(self.folder, self.estimator)
        self.learner.save()
