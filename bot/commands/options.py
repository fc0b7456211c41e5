"""What the command line asks of the live commands."""

from dataclasses import dataclass, field
from pathlib import Path

from bot.agents.recipes import AgentChoice
from bot.display.preview import Preview


@dataclass(frozen=True)
class RunOptions:
    train: bool = False
    duration_s: float | None = None
    episodes: int | None = None
    record: Path | None = None
    as_json: bool = False
    # Score a person's play instead of playing.
    watch: bool = False
    choice: AgentChoice = field(default_factory=AgentChoice)
    preview: Preview | None = None
