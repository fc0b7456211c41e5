"""Calibrates and plays on the workbench, under a referee."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.truth import Life, lives_between
from benchmarks.workbench import Workbench
from bot.agent import Moment
from bot.outcome import Outcome, Watcher
from bot.play import play
from bot.q.agent import QAgent
from bot.q.model import Model
from bot.q.student import QStudent
from bot.q.table import MOST_CELLS
from bot.settings import SolvedSettings
from bot.student import Adopter, Student
from calibration.procedure import Hints, calibrate
from calibration.profile import Profile
from calibration.recognition import Screens


class InlineTrainer:
    """Learns within the loop, which on a virtual clock takes no time."""

    def __init__(self, student: Student, agent: Adopter, rehearsals: int = 0) -> None:
        self._student, self._agent, self._rehearsals = student, agent, rehearsals
        self._spare = np.zeros(MOST_CELLS, np.float32)

    def note(self, moment: Moment) -> None:
        self._student.learn([moment])
        for _ in range(self._rehearsals):
            self._student.rehearse()
        if (made := self._student.publish(self._spare)) is not None:
            self._agent.adopt(self._spare, made)
            self._spare = np.zeros(MOST_CELLS, np.float32)


@dataclass(frozen=True)
class Refereed:
    outcome: Outcome
    lives: list[Life]

    @property
    def scores(self) -> list[int]:
        return [life.score for life in self.lives]

    @property
    def deaths(self) -> int:
        return sum(life.died_s is not None for life in self.lives)


def calibrate_on(bench: Workbench) -> Profile:
    with bench.rig() as rig:
        return calibrate(rig, bench.identity, lambda stage: None, Hints()).profile


class Measured(NamedTuple):
    """All that a calibration leaves for later commands."""

    profile: Profile
    screens: Screens | None


def measure_on(bench: Workbench) -> Measured:
    return Measured(calibrate_on(bench), bench.rig().guard.screens)


def play_on(
    bench: Workbench,
    profile: Profile,
    model: Model,
    duration_s: float,
    *,
    train: bool = False,
    watchers: tuple[Watcher, ...] = (),
    resumed: Outcome | None = None,
    unproven: bool = False,
) -> Refereed:
    agent, student = (
        QAgent(model.table, profile),
        QStudent(model, Path(), profile, SolvedSettings(), 0),
    )
    outcome = play(
        bench.rig(),
        profile,
        agent,
        trainer=InlineTrainer(student, agent) if train else None,
        duration_s=duration_s,
        watchers=watchers,
        resumed=resumed,
        unproven=unproven,
    )
    return Refereed(outcome, lives_between(bench.truths, outcome.started_s, outcome.ended_s))
