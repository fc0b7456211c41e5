"""Makes the agent or the student that a plan names, from what a profile's folder holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bot.agent import Agent
from bot.baselines import RandomAgent, RuleAgent
from bot.plan import RECIPES, Plan
from bot.q.agent import QAgent
from bot.q.model import FILE_NAME, corrected, model_for
from bot.q.student import QStudent
from bot.settings import (
    DqnSettings,
    RandomSettings,
    RuleSettings,
    Settings,
    SolvedSettings,
    TabularSettings,
)
from bot.student import Student
from bot.tabular import LearnedTable, TabularAgent, TabularStudent
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.errors import UserError
lazy from bot.dqn.agent import DqnAgent
lazy from bot.dqn.checkpoint import Checkpoint
lazy from bot.dqn.student import DqnStudent


def require_libraries(plan: Plan) -> None:
    if isinstance(plan.recipe, DqnSettings) and not find_spec("torch"):
        raise UserError(
            "The DQN needs torch. Install it with "
            "`pip install torch --index-url https://download.pytorch.org/whl/cpu`, "
            "or with `pip install torch` to use a GPU."
        )


@dataclass(frozen=True)
class Entrant:
    """A plan on one game."""

    plan: Plan
    folder: ProfileFolder
    profile: Profile

    @property
    def path(self) -> Path:
        return self.folder.path / (FILE_NAME if self.plan.name == "q" else f"{self.plan.name}.npz")

    @property
    def is_untrained(self) -> bool:
        return (
            isinstance(self.plan.recipe, TabularSettings | DqnSettings) and not self.path.exists()
        )

    @property
    def learns_live_alone(self) -> bool:
        settings = self.settings()
        return not isinstance(settings, DqnSettings) or settings.real_share == 1

    def or_stored(self) -> Entrant:
        """Plain `dqn`, while it has no network, means the last one trained by the same recipe."""
        if self.plan.name != "dqn" or self.path.exists():
            return self
        names = [name for name in RECIPES if name.startswith("dqn-") and "classic" not in name]
        others = [replace(self, plan=replace(self.plan, name=name)) for name in names]
        stored = [other for other in others if other.path.exists()]
        return max(stored, key=lambda other: other.path.stat().st_mtime, default=self)

    def settings(self) -> Settings:
        match self.plan.recipe:
            case TabularSettings() as recipe:
                return self._table(recipe).memory.settings
            case DqnSettings() as recipe:
                return self._checkpoint(recipe).memory.settings
            case recipe:
                return self.plan.applied_to(recipe)

    def corrected(self) -> Profile:
        """The profile, with what live training has found out about its physics."""
        return corrected(self.folder, self.profile)

    def agent(self, training: bool = False) -> Agent:
        return self.agent_maker(training)()

    def agent_maker(self, training: bool = False) -> Callable[[], Agent]:
        """Reads the model once, for any number of fresh agents."""
        plan, profile = self.plan, self.profile
        match plan.recipe:
            case SolvedSettings():
                return partial(QAgent, model_for(self.folder, profile, training).table, profile)
            case TabularSettings() as recipe:
                return partial(TabularAgent, self._table(recipe), self.corrected())
            case DqnSettings() as recipe:
                return partial(DqnAgent, self._checkpoint(recipe), profile, plan.seed, training)
            case RuleSettings() as recipe:
                return partial(RuleAgent, self.corrected(), plan.applied_to(recipe))
            case RandomSettings() as recipe:
                return partial(RandomAgent, profile, plan.applied_to(recipe), plan.seed)

    def student(self) -> Student:
        plan, profile = self.plan, self.profile
        match plan.recipe:
            case SolvedSettings() as recipe:
                model = model_for(self.folder, profile, True)
                return QStudent(model, self.path, profile, plan.applied_to(recipe), plan.seed)
            case TabularSettings() as recipe:
                return TabularStudent(self._table(recipe), self.path, self.corrected(), plan.seed)
            case DqnSettings() as recipe:
                checkpoint = self._checkpoint(recipe)
                return DqnStudent(checkpoint, self.path, self.folder, profile, plan.seed)
        raise UserError(f"{plan.name} learns nothing. Train q or dqn.")

    def _table(self, recipe: TabularSettings) -> LearnedTable:
        if not self.path.exists():
            return LearnedTable.empty(self.plan.applied_to(recipe))
        table = LearnedTable.load(self.path)
        table.memory.settings = self.plan.resumed_from(table.memory.settings, self.path)
        return table

    def _checkpoint(self, recipe: DqnSettings) -> Checkpoint:
        if not self.path.exists():
            return Checkpoint.new(self.plan.applied_to(recipe), self.profile, self.plan.seed)
        checkpoint = Checkpoint.load(self.path, self.profile)
        checkpoint.memory.settings = self.plan.resumed_from(checkpoint.memory.settings, self.path)
        return checkpoint
