"""Which agent a command is about: its name, its settings and its seed."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.agents import settings
from bot.agents.settings import DqnSettings, Settings, TabularSettings
from vision.errors import UserError
from vision.files import faults_of, read_toml

_RECIPES: dict[str, Settings] = {
    "q": settings.PlannedSettings(),
    "q-scratch": settings.TabularSettings(),
    "q-classic": settings.CLASSIC_TABULAR,
    "dqn": DqnSettings(),
    "dqn-scratch": settings.SCRATCH_DQN,
    "dqn-classic": settings.CLASSIC_DQN,
    "rule": settings.RuleSettings(),
    "random": settings.RandomSettings(),
}
# Each name has a model of its own, so that trying one recipe never replaces another.
RECIPES = _RECIPES | {
    f"{name}-{loss}": recipe.model_copy(update={"loss": loss})
    for name, recipe in _RECIPES.items()
    for loss in ("l1", "l2")
    if isinstance(recipe, DqnSettings) and recipe.loss != loss
}


@dataclass(frozen=True)
class AgentChoice:
    name: str = "q"
    seed: int = 0
    # The settings that the user gave.
    changes: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def chosen(
        cls,
        agent: str,
        classic: bool,
        scratch: bool,
        loss: str | None,
        seed: int,
        file: Path | None,
    ) -> AgentChoice:
        name = f"{agent}-classic" if classic else f"{agent}-scratch" if scratch else agent
        name = f"{name}-{loss}" if f"{name}-{loss}" in RECIPES else name
        choice = cls(name, seed, read_toml(file, "Correct it") if file else {})
        recipe = choice.recipe
        if unknown := sorted(choice.changes.keys() - dict(recipe).keys()):
            raise UserError(
                f"{file} sets {unknown[0]!r}, which {name} does not have. "
                f"Use some of: {', '.join(dict(recipe))}."
            )
        choice.applied_to(recipe)
        return choice

    @property
    def recipe(self) -> Settings:
        return RECIPES[self.name]

    def applied_to[Kind: Settings](self, base: Kind) -> Kind:
        try:
            return type(base).model_validate(dict(base) | self.changes)  # type: ignore[return-value]
        except ValidationError as error:
            faults = faults_of(error)
            raise UserError(f"The settings cannot be used ({faults}). Correct them.") from None

    def resumed_from[Learned: (TabularSettings, DqnSettings)](
        self, stored: Learned, path: Path
    ) -> Learned:
        """A model keeps the settings that it was trained with, but for those given now."""
        new = self.applied_to(stored)
        for name in stored.FIXED:
            if getattr(new, name) != getattr(stored, name):
                raise UserError(
                    f"{path} was trained with {name} = {getattr(stored, name)!r}, which cannot "
                    "change. Leave that setting out, or start again with `flappybot train --fresh`."
                )
        return new
