"""Trains the solved table, in the simulator or from live play."""

import re
from collections.abc import Iterable
from pathlib import Path

from bot.agent import Moment
from bot.exam import Grade, examine, fly_on
from bot.hindsight import Hindsight
from bot.q.agent import QAgent
from bot.q.learner import Learner
from bot.q.model import Model
from bot.q.table import Table, Values
from bot.q.updates import learn_stretch
from bot.settings import SolvedSettings
from bot.simulator import Simulator
from bot.student import Mark
from calibration.profile import Physics, Profile


def _copy(table: Table) -> Table:
    return Table(table.grid, table.q.copy())


class QStudent:
    """Practice changes a copy of the table, which takes the model's place if it flies better."""

    def __init__(
        self, model: Model, path: Path, profile: Profile, settings: SolvedSettings, seed: int
    ) -> None:
        self._model, self._path, self._settings = model, path, settings
        self._profile = model.corrected(profile)
        self._learner = Learner(model, profile, settings)
        self._published: Table | None = None
        self._draft, self.updates = _copy(model.table), model.memory.updates
        self._best: Grade | None = None
        self._hindsight = Hindsight()
        game = Simulator(self._profile, hash((seed, self.updates)), varied=True)
        self._flight = fly_on(game, self._new_agent())

    @property
    def progress(self) -> str:
        memory = self._model.memory
        changed = {
            name for name, value in memory.physics if value != getattr(memory.calibrated, name)
        }
        names = sorted({re.sub("(_px)?(_s)?$", "", name).replace("_", " ") for name in changed})
        corrected = f"; corrected {', '.join(names)}" * bool(names)
        return f"the table, {memory.updates:,} updates{corrected}"

    def _new_agent(self) -> QAgent:
        return QAgent(self._draft, self._profile)

    def practise(self) -> None:
        for moment in next(self._flight):
            if stretch := self._hindsight.add(moment):
                self.updates += learn_stretch(self._draft, stretch, self._settings)[0]

    def examine(self) -> Mark:
        grade = examine(self._new_agent, self._profile)
        if kept := self._best is None or grade.merit > self._best.merit:
            self._best, self._model.memory.updates = grade, self.updates
            self._model.table = _copy(self._draft)
        return Mark(updates=self.updates, grade=grade, kept=kept)

    def learn(self, moments: Iterable[Moment]) -> None:
        self._learner.learn(moments)

    def rehearse(self) -> bool:
        return False

    def publish(self, spare: Values) -> tuple[Physics, int] | None:
        """The table moves into `spare`, so that each update reaches play at once."""
        table = self._model.table
        if table is self._published:
            return None
        self._model.table = self._published = Table.within(spare, table.grid)
        self._published.q[:] = table.q
        return table.grid.physics, table.grid.height_bins

    def save(self) -> None:
        self._model.save(self._path)
