"""What the command line asks of the live commands."""

from dataclasses import dataclass, field
from pathlib import Path

from bot.insight.preview import Preview
from bot.plan import Plan
from vision.picture import Rect


@dataclass(frozen=True)
class Where:
    """How to get at the game."""

    title: str | None = None
    region: Rect | None = None
    # A shell command that starts it.
    launch: str | None = None
    # On a display of its own, which is invisible unless it is nested.
    private: bool = False
    nested: bool = False
    # From inside another program, whose handling of signals is left alone.
    in_program: bool = False


@dataclass(frozen=True)
class RunOptions:
    train: bool = False
    duration_s: float | None = None
    episodes: int | None = None
    record: Path | None = None
    as_json: bool = False
    # Score a person's play instead of playing.
    watch: bool = False
    plan: Plan = field(default_factory=Plan)
    preview: Preview | None = None
