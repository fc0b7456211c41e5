"""Makes the chosen agent or its learner, from what a profile's folder holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from bot.agents.baselines import RandomAgent, RuleAgent
from bot.agents.q.agent import QAgent
from bot.agents.q.learner import QLearner
from bot.agents.q.table_file import read_table
from bot.agents.recipes import RECIPES, AgentChoice
from bot.agents.settings import (
    DqnSettings,
    PlannedSettings,
    RandomSettings,
    RuleSettings,
    Settings,
    TabularSettings,
)
from bot.agents.tabular import LearnedTable, TabularAgent, TabularLearner
from bot.interface import Agent, Learner
from bot.planning.solver import Solver
from bot.storage.game_model import corrected
from bot.storage.old_table import TABLE_NAME
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.errors import UserError
lazy from bot.agents.dqn.agent import DqnAgent
lazy from bot.agents.dqn.checkpoint import Checkpoint
lazy from bot.agents.dqn.learner import DqnLearner


def require_libraries(choice: AgentChoice) -> None:
    if isinstance(choice.recipe, DqnSettings) and not find_spec("torch"):
        raise UserError(
            "The DQN needs torch. Install it with "
            "`pip install torch --index-url https://download.pytorch.org/whl/cpu`, "
            "or with `pip install torch` to use a GPU."
        )


@dataclass(frozen=True)
class AgentFactory:
    """For one choice of agent, on one game. `profile` is as it was calibrated."""

    choice: AgentChoice
    folder: ProfileFolder
    profile: Profile

    @property
    def path(self) -> Path:
        return self.folder.path / (
            TABLE_NAME if self.choice.name == "q" else f"{self.choice.name}.npz"
        )

    @property
    def is_untrained(self) -> bool:
        return (
            isinstance(self.choice.recipe, TabularSettings | DqnSettings) and not self.path.exists()
        )

    @property
    def learns_live_alone(self) -> bool:
        settings = self.settings()
        return not isinstance(settings, DqnSettings) or settings.real_share == 1

    def or_stored(self) -> AgentFactory:
        """Plain `dqn`, while it has no network, means the last one trained by the same recipe."""
        if self.choice.name != "dqn" or self.path.exists():
            return self
        names = [name for name in RECIPES if name.startswith("dqn-") and "classic" not in name]
        others = [replace(self, choice=replace(self.choice, name=name)) for name in names]
        stored = [other for other in others if other.path.exists()]
        return max(stored, key=lambda other: other.path.stat().st_mtime, default=self)

    def settings(self) -> Settings:
        match self.choice.recipe:
            case TabularSettings() as recipe:
                return self._table(recipe).memory.settings
            case DqnSettings() as recipe:
                return self._checkpoint(recipe).memory.settings
            case recipe:
                return self.choice.applied_to(recipe)

    def corrected(self) -> Profile:
        """The profile, with what live training has found out about its physics."""
        return corrected(self.folder, self.profile)

    def agent(self, training: bool = False) -> Agent:
        return self.agent_maker(training)()

    def agent_maker(self, training: bool = False) -> Callable[[], Agent]:
        """Reads the model once, for any number of fresh agents."""
        choice, profile = self.choice, self.corrected()
        match choice.recipe:
            case PlannedSettings():
                return partial(QAgent, Solver(profile), read_table(self.path).q)
            case TabularSettings() as recipe:
                return partial(TabularAgent, self._table(recipe), profile)
            case DqnSettings() as recipe:
                return partial(DqnAgent, self._checkpoint(recipe), profile, choice.seed, training)
            case RuleSettings() as recipe:
                return partial(RuleAgent, profile, choice.applied_to(recipe))
            case RandomSettings() as recipe:
                return partial(RandomAgent, profile, choice.applied_to(recipe), choice.seed)

    def learner(self) -> Learner:
        choice, profile = self.choice, self.corrected()
        match choice.recipe:
            case PlannedSettings() as recipe:
                table = read_table(self.path)
                return QLearner(table, self.path, profile, choice.applied_to(recipe), choice.seed)
            case TabularSettings() as recipe:
                return TabularLearner(self._table(recipe), self.path, profile, choice.seed)
            case DqnSettings() as recipe:
                checkpoint = self._checkpoint(recipe)
                return DqnLearner(checkpoint, self.path, profile, choice.seed)
        raise UserError(f"{choice.name} learns nothing. Train q or dqn.")

    def _table(self, recipe: TabularSettings) -> LearnedTable:
        if not self.path.exists():
            return LearnedTable.empty(self.choice.applied_to(recipe))
        table = LearnedTable.load(self.path)
        table.memory.settings = self.choice.resumed_from(table.memory.settings, self.path)
        return table

    def _checkpoint(self, recipe: DqnSettings) -> Checkpoint:
        if not self.path.exists():
            return Checkpoint.new(self.choice.applied_to(recipe), self.profile, self.choice.seed)
        checkpoint = Checkpoint.load(self.path, self.profile)
        checkpoint.memory.settings = self.choice.resumed_from(checkpoint.memory.settings, self.path)
        return checkpoint
