"""Calibrates and plays on the workbench, under a referee."""

from dataclasses import dataclass

from benchmarks.truth import Life, lives_between
from benchmarks.workbench import Workbench
from bot.learner import Learner, Moment
from bot.model import Model
from bot.play import Outcome, Watcher, play
from bot.q_agent import QAgent
from bot.table import Table
from calibration.procedure import Hints, calibrate
from calibration.profile import Profile


class InlineTrainer:
    """Learns within the loop, which on a virtual clock takes no time."""

    def __init__(self, model: Model, profile: Profile) -> None:
        self._learner = Learner(model, profile)

    def note(self, moment: Moment) -> Table | None:
        before = self._learner.model.table
        self._learner.learn([moment])
        return None if self._learner.model.table is before else self._learner.model.table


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
    outcome = play(
        bench.rig(),
        profile,
        QAgent(model.table, profile),
        trainer=InlineTrainer(model, profile) if train else None,
        duration_s=duration_s,
        watchers=watchers,
        resumed=resumed,
        unproven=unproven,
    )
    return Refereed(outcome, lives_between(bench.truths, outcome.started_s, outcome.ended_s))
