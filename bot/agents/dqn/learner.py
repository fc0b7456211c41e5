"""Trains a DQN on simulated birds, on real frames, or on both."""

import statistics
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

import numpy as np

from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.dqn.experience import Experience
from bot.agents.dqn.networks import build, set_weights, weights_of
from bot.agents.dqn.replay import Batch, Replay
from bot.agents.dqn.rollouts import Rollouts, examine
from bot.agents.dqn.update import Updater, epsilon
from bot.agents.rate import stride_for
from bot.interface import CurvePoint, Grade, Moment, Values
from bot.planning.solver import Solver
from bot.simulation.exam import equals_or_beats
from calibration.profile import Profile

# Live play earns an exam sooner than practice does, since a better player is wanted at once.
LIVE_EXAMS = 3
# Real frames get their full share of a batch only once there are this many, lest a few be
# learned by heart.
ENOUGH_REAL = 5000


class DqnLearner:
    def __init__(self, checkpoint: Checkpoint, path: Path, profile: Profile, seed: int) -> None:
        self._checkpoint, self._path = checkpoint, path
        self._settings, self._latest_profile = checkpoint.memory.settings, profile
        self._updater = Updater(checkpoint)
        self._dice = np.random.default_rng([seed, self.updates])
        self._simulated = Replay(self._settings.replay)
        self._losses: list[float] = []
        self._first = self._examined = self._published = self.updates
        self._improved = False
        self._simulate(profile)

    def _simulate(self, profile: Profile) -> None:
        settings, self._profile = self._settings, profile
        seeds = self._dice.integers(2**40, 2**41, size=settings.birds).tolist()
        stride = stride_for(settings.decisions_hz, profile.physics.frame_s)
        self._solver = Solver(profile, stride, settings.discount) if settings.teacher else None
        self._rollouts = Rollouts(profile, settings, seeds, settings.varied, self._solver)
        # Grades on other physics do not compare.
        self._best: Grade | None = None

    @cached_property
    def _experience(self) -> Experience:
        return Experience(self._settings, self._profile.physics)

    @property
    def updates(self) -> int:
        return self._updater.updates

    @property
    def progress(self) -> str:
        real = self._experience.replay.transitions
        return f"the network, {self.updates:,} updates, {real:,} real frames"

    @property
    def _epsilon(self) -> float:
        return epsilon(self._settings, self.updates)

    def practise(self) -> None:
        self._practise(0)

    def _practise(self, real: int) -> None:
        settings, replay = self._settings, self._simulated
        self._rollouts.practise(self._updater.online, self._epsilon, self._dice, replay)
        if replay.transitions >= settings.warm_up:
            mixed = [(self._experience.replay, real)] if real else []
            self._update([(replay, settings.batch - real), *mixed])

    def _update(self, sources: list[tuple[Replay, int]]) -> None:
        n_steps, discount = self._settings.n_steps, self._settings.discount
        parts = [replay.sample(size, n_steps, discount, self._dice) for replay, size in sources]
        batch = Batch(*map(np.concatenate, zip(*parts, strict=True))) if parts[1:] else parts[0]
        loss, priorities = self._updater.update(batch)
        self._losses.append(loss)
        for (replay, size), part in zip(sources, parts, strict=True):
            replay.rank(part.slots, priorities[:size])
            priorities = priorities[size:]

    def examine(self) -> CurvePoint:
        """The first of a run grades the stored best weights; later ones, the latest."""
        arrays, settings = self._checkpoint.arrays, self._settings
        if self._best is None:
            network = build(settings.network)
            set_weights(network.state_dict().values(), arrays["best"])
            self._best = examine(network, self._profile, settings)
        grade, kept = self._best, True
        if self._losses:
            grade = examine(self._updater.target, self._profile, settings)
            if kept := equals_or_beats(grade, self._best):
                arrays["best"] = weights_of(self._updater.target.state_dict().values())
                self._best, self._improved = max(self._best, grade, key=lambda g: g.merit), True
        loss = statistics.fmean(self._losses) if self._losses else None
        self._losses, self._examined = [], self.updates
        return CurvePoint(
            updates=self.updates, grade=grade, kept=kept, loss=loss, epsilon=self._epsilon
        )

    def learn(self, moments: Iterable[Moment], profile: Profile) -> None:
        self._latest_profile = profile
        self._experience.add(moments, self._solver)

    def rehearse(self) -> bool:
        settings, real = self._settings, self._experience.replay
        if self.updates - self._examined >= settings.exam_every / LIVE_EXAMS:
            self.examine()
            if self._latest_profile.physics != self._profile.physics:
                self._simulate(self._latest_profile)
        if settings.real_share < 1:
            share = settings.real_share * min(real.transitions / ENOUGH_REAL, 1)
            self._practise(int(share * settings.batch))
        elif real.transitions - settings.warm_up >= self.updates - self._first:
            # One update for each real decision.
            self._update([(real, settings.batch)])
        else:
            return False
        return True

    def publish(self, spare: Values) -> float | None:
        if self._settings.explore_live:
            if self.updates - self._published < 20:
                return None
            weights, share = weights_of(self._updater.online.state_dict().values()), self._epsilon
        elif self._improved:
            weights, share = self._checkpoint.arrays["best"], 0
        else:
            return None
        spare[: weights.size], self._published, self._improved = weights, self.updates, False
        return share

    def save(self) -> None:
        self._updater.store_in(self._checkpoint)
        self._checkpoint.save(self._path)
