"""The records that runs leave in a profile's folder."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

from bot.interface import CurvePoint
from calibration.store import ProfileFolder
from vision.files import read_versioned, replacing

PERSON = "person"
LONGEST_S = 1e9
Seconds = Annotated[float, Field(ge=0, le=LONGEST_S)]


def _now() -> datetime:
    return datetime.now().astimezone()


class Cause(StrEnum):
    VISION = "vision"
    LATE_PRESS = "late press"
    STALL = "stall"
    MODEL = "model error"
    IMPASSABLE = "impassable gap"


class Life(BaseModel):
    """As counted from the screen."""

    ended: AwareDatetime = Field(default_factory=_now)
    seconds: Seconds
    score: int
    died: bool
    cause: Cause | None = None
    reason: str = ""


class StoredDeath(BaseModel):
    """The record beside a clip."""

    format: Literal[1] = 1
    agent: str
    life: Life


class Run(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal[1] = 1
    ended: AwareDatetime = Field(default_factory=_now)
    agent: str
    where: Literal["simulator", "live"]
    seconds: float
    trained: bool = False
    settings: dict[str, Any] = {}
    seed: int | None = None
    # Of live play, counted from the screen. Lives that did not end in a death are `unfinished`.
    scores: list[int] = []
    unfinished: list[int] = []
    lives: list[Life] = []
    # Percentiles 0 to 100.
    reaction_ms: list[float] = []
    # Of practice.
    curve: list[CurvePoint] = []

    def save(self, folder: ProfileFolder) -> None:
        name = f"{self.ended:%Y-%m-%d_%H-%M-%S-%f}_{self.agent}.json"
        with replacing(folder.path / "runs" / name) as file:
            file.write(self.model_dump_json(indent=1).encode())


def runs_of(folder: ProfileFolder, agent: str = "*") -> list[Run]:
    """Oldest first."""
    paths = sorted(folder.path.glob(f"runs/[!.]*_{agent}.json"))
    return [read_versioned(Run, path.read_bytes(), path, "Move it away") for path in paths]
