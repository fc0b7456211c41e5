"""Many simulated birds that one network flies at once, for practice and for exams."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from bot.agent import Glance, stride_for
from bot.dqn.brain import choose, explore
from bot.dqn.networks import Network
from bot.dqn.replay import NONE, Replay
from bot.dqn.teacher import Teacher
from bot.exam import EXAM_S, SEEDS, Grade
from bot.eyes import Eyes
from bot.settings import DqnSettings
from bot.simulator import Simulator
from calibration.profile import Profile
from vision.picture import Image


@dataclass
class Pilot:
    game: Simulator
    eyes: Eyes
    # The number of its last decision in the replay, and the score that it had then.
    serial: int = NONE
    score: int = 0
    grade: Grade = field(default_factory=Grade)


class Flock:
    def __init__(
        self, profile: Profile, settings: DqnSettings, seeds: Iterable[int], varied: bool
    ) -> None:
        self._settings, self._frame_s = settings, profile.physics.frame_s
        games = (Simulator(profile, seed, varied, varied * settings.margin) for seed in seeds)
        self.pilots = [Pilot(game, self._new_eyes()) for game in games]

    def _new_eyes(self) -> Eyes:
        return Eyes(self._settings.decisions_hz, self._frame_s)

    def practise(
        self,
        network: Network,
        epsilon: float,
        dice: np.random.Generator,
        teacher: Teacher | None,
        replay: Replay,
    ) -> None:
        """One decision by each bird, kept in the replay."""
        settings = self._settings
        for pilot, (flap, glance) in zip(self.pilots, self._choices(network, replay), strict=True):
            game, decision = pilot.game, explore(flap, glance, epsilon, settings, dice)
            if teacher:
                decision = decision._replace(lesson=teacher.lesson(game.scene, *game.foreseen()))
            reward = settings.pipe_reward * (game.score - pilot.score)
            pilot.serial = replay.add(decision, pilot.serial, reward)
            pilot.score = game.score
            if game.frames * self._frame_s > settings.life_s:
                self._restart(pilot)
            else:
                self._act(pilot, decision.flap)

    def fly(self, network: Network) -> None:
        for pilot, (flap, _) in zip(self.pilots, self._choices(network, None), strict=True):
            self._act(pilot, flap)

    def _choices(self, network: Network, replay: Replay | None) -> list[tuple[bool, Glance]]:
        stacks, glances = zip(*(self._look(pilot, replay) for pilot in self.pilots), strict=True)
        presses = np.array([glance.presses for glance in glances])
        flaps, _ = choose(network, self._settings.values, np.array(stacks), presses)
        return list(zip(flaps, glances, strict=True))

    def _look(self, pilot: Pilot, replay: Replay | None) -> tuple[Image, Glance]:
        """Fly on to the bird's next decision, which may be in its next life."""
        game, settings = pilot.game, self._settings
        while not (seen := pilot.eyes.look(game.scene, game.picture)):
            if not game.scene.ending:
                game.advance()
                continue
            if replay:
                gained = settings.pipe_reward * (game.score - pilot.score)
                replay.died(pilot.serial, gained + settings.death_reward)
            self._restart(pilot)
        return seen

    def _act(self, pilot: Pilot, flap: bool) -> None:
        if flap and pilot.game.press():
            pilot.eyes.pressed(pilot.game.scene)
        pilot.game.advance()

    def _restart(self, pilot: Pilot) -> None:
        pilot.grade.add(pilot.game)
        pilot.game.reset()
        pilot.eyes, pilot.serial, pilot.score = self._new_eyes(), NONE, 0


def examine(network: Network, profile: Profile, settings: DqnSettings) -> Grade:
    flock, frame_s = Flock(profile, settings, SEEDS, varied=False), profile.physics.frame_s
    grade = Grade()
    for pilot in flock.pilots:
        pilot.grade = grade
    for _ in range(round(EXAM_S / frame_s / stride_for(settings.decisions_hz, frame_s))):
        flock.fly(network)
    for pilot in flock.pilots:
        grade.add(pilot.game)
    return grade
