"""Many simulated birds that one network flies at once, for practice and for exams."""

from collections.abc import Iterable

import numpy as np

from bot.agents.dqn.networks import Network
from bot.agents.dqn.replay import NO_LESSON, NONE, Replay
from bot.agents.dqn.teacher import Teacher
from bot.agents.dqn.update import choose, explore
from bot.agents.pixels import PixelObservation, PixelObserver
from bot.agents.rate import stride_for
from bot.agents.settings import DqnSettings
from bot.interface import Grade
from bot.planning.solver import Solver
from bot.simulation import exam
from bot.simulation.episode import Episode
from bot.simulation.simulator import Simulator
from calibration.profile import Profile


class _Bird:
    """One life."""

    def __init__(self, game: Simulator, observer: PixelObserver, solver: Solver | None) -> None:
        self.game, self.episode = game, Episode(game, observer.observe, observer.pressed)
        self.teacher = solver and Teacher(solver)
        # The number of its last decision in the replay, and the score that it had then.
        self.serial, self.score = NONE, 0


class Rollouts:
    """With a `solver`, each bird has a teacher."""

    def __init__(
        self,
        profile: Profile,
        settings: DqnSettings,
        seeds: Iterable[int],
        varied: bool,
        solver: Solver | None = None,
    ) -> None:
        self._settings, self._frame_s, self._solver = settings, profile.physics.frame_s, solver
        games = (Simulator(profile, seed, varied, varied * settings.margin) for seed in seeds)
        self._birds, self._grade = list(map(self._bird_in, games)), Grade()

    def practise(
        self, network: Network, epsilon: float, dice: np.random.Generator, replay: Replay
    ) -> None:
        """One decision by each bird, kept in the replay."""
        settings = self._settings
        for number, (flap, pixels) in enumerate(self._choices(network)):
            bird, decision = self._birds[number], explore(flap, pixels, epsilon, settings, dice)
            game, teacher = bird.game, bird.teacher
            lesson = teacher.lesson(game.scene, *game.foreseen()) if teacher else NO_LESSON
            reward = settings.pipe_reward * (game.score - bird.score)
            bird.serial, bird.score = replay.add(decision, bird.serial, reward, lesson), game.score
            if game.frames * self._frame_s > settings.life_s:
                self._restart(number)
                continue
            bird.episode.act(decision.flap)
            if game.scene.ending:
                gained = settings.pipe_reward * (game.score - bird.score)
                replay.died(bird.serial, gained + settings.death_reward)
                self._restart(number)

    def graded(self, network: Network, decisions: int) -> Grade:
        for _ in range(decisions):
            for number, (flap, _) in enumerate(self._choices(network)):
                self._birds[number].episode.act(flap)
                if self._birds[number].game.scene.ending:
                    self._restart(number)
        for bird in self._birds:
            exam.count_life(self._grade, bird.game)
        return self._grade

    def _choices(self, network: Network) -> list[tuple[bool, PixelObservation]]:
        seen = filter(None, (bird.episode.observation for bird in self._birds))
        stacks, observed = zip(*seen, strict=True)
        presses = np.array([pixels.presses for pixels in observed])
        flaps, _ = choose(network, self._settings.values, np.array(stacks), presses)
        return list(zip(flaps, observed, strict=True))

    def _bird_in(self, game: Simulator) -> _Bird:
        return _Bird(game, PixelObserver(self._settings.decisions_hz, self._frame_s), self._solver)

    def _restart(self, number: int) -> None:
        exam.count_life(self._grade, game := self._birds[number].game)
        game.reset()
        self._birds[number] = self._bird_in(game)


def examine(network: Network, profile: Profile, settings: DqnSettings) -> Grade:
    frame_s = profile.physics.frame_s
    decisions = round(exam.EXAM_S / frame_s / stride_for(settings.decisions_hz, frame_s))
    return Rollouts(profile, settings, exam.SEEDS, varied=False).graded(network, decisions)
