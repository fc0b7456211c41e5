"""Calibrates and plays on the workbench, under a referee."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.truth import Life, lives_between
from benchmarks.workbench import Workbench
from bot.agents.q.agent import QAgent
from bot.agents.q.learner import QLearner
from bot.agents.q.table import Table
from bot.agents.settings import PlannedSettings
from bot.interface import MOST_VALUES, Agent
from bot.planning.solver import Solver
from bot.play.outcome import Limits, Outcome, Turn, Watcher
from bot.play.playing import play
from bot.training.live import LiveTraining
from calibration.control.recognition import Screens
from calibration.estimation.estimator import Estimator
from calibration.measuring.pilot import Pilot
from calibration.measuring.procedure import Calibration, Hints, calibrate
from calibration.profile import Profile
from calibration.store import ProfileFolder


class InlineTrainer:
    """A watcher that learns within the loop, which on a virtual clock takes no time."""

    def __init__(self, training: LiveTraining, agent: Agent, rehearsals: int = 0) -> None:
        self._training, self._agent, self._rehearsals = training, agent, rehearsals
        self._spare = np.zeros(MOST_VALUES, np.float32)

    def __call__(self, turn: Turn) -> None:
        self._training.learn([turn.moment])
        for _ in range(self._rehearsals):
            self._training.learner.rehearse()
        if (made := self._training.learner.publish(self._spare)) is not None:
            self._agent.adopt(self._spare, made)
            self._spare = np.zeros(MOST_VALUES, np.float32)


@dataclass(frozen=True)
class Refereed:
    outcome: Outcome
    lives: list[Life]
    # As training has left them.
    profile: Profile
    table: Table

    @property
    def scores(self) -> list[int]:
        return [life.score for life in self.lives]

    @property
    def deaths(self) -> int:
        return sum(life.died_s is not None for life in self.lives)


def calibration_on(bench: Workbench, is_rough: bool = False) -> Calibration:
    with bench.rig() as rig:
        return calibrate(rig, bench.identity, lambda stage: None, Hints(is_rough=is_rough))


def calibrate_on(bench: Workbench) -> Profile:
    return calibration_on(bench).profile


class Measured(NamedTuple):
    """All that a calibration leaves for later commands."""

    profile: Profile
    screens: Screens | None


def measure_on(bench: Workbench) -> Measured:
    return Measured(calibrate_on(bench), bench.rig().guard.screens)


def play_on(
    bench: Workbench,
    profile: Profile,
    duration_s: float,
    *,
    train: bool = False,
    watchers: tuple[Watcher, ...] = (),
    resumed: Outcome | None = None,
    unproven: bool = False,
    pilot: Pilot | None = None,
) -> Refereed:
    """With the default agent, and nothing learned before."""
    agent, estimator, table = QAgent(Solver(profile)), Estimator(profile), Table()
    if train:
        learner = QLearner(table, Path(), profile, PlannedSettings(), 0)
        training = LiveTraining(ProfileFolder(Path()), estimator, learner)
        watchers = InlineTrainer(training, agent), *watchers
    outcome = play(
        bench.rig(),
        profile,
        agent,
        Limits(duration_s),
        watchers=watchers,
        resumed=resumed,
        unproven=unproven,
        pilot=pilot,
    )
    lives = lives_between(bench.truths, outcome.started_s, outcome.ended_s)
    return Refereed(outcome, lives, estimator.profile, table)
