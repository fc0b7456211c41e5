"""Reads formats 1 and 2 of `q-table.npz`, which also held the game's corrected model."""

import math
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field, model_validator

from calibration.archive import read_archive
from calibration.estimation.hitbox import Evidence
from calibration.model.physics import Physics

TABLE_NAME = "q-table.npz"


class _Situation(NamedTuple):
    distance: float
    height: float
    frames_since_flap: int
    next_offset: float


class OldMemory(BaseModel):
    calibrated: Physics
    physics: Physics
    updates: int = Field(default=0, ge=0)
    deaths: int = Field(default=0, ge=0)
    # The tick, the situation and the action of the last decisions before each recent death.
    fatal_flights: list[list[tuple[int, _Situation, bool]]] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        if not all(
            math.isfinite(at.distance + at.height) for _, at, _ in chain(*self.fatal_flights)
        ):
            raise ValueError("fatal_flights must hold finite lengths")
        return self


class _Format(BaseModel):
    format: Literal[1, 2, 3]


def read_old_table(path: Path) -> tuple[OldMemory, Evidence] | None:
    """None unless there is such a file. Its solved values are left out: the planner makes them."""
    if not path.exists() or read_archive(path, _Format, [])[0].format == 3:
        return None
    memory, arrays = read_archive(path, OldMemory, ["hitbox_evidence"])
    return memory, arrays["hitbox_evidence"]
