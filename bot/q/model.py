"""What the tabular agent has learned about one game, and the file that keeps it."""

import math
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from bot.archive import ADVICE, read_archive, write_archive
from bot.q import hitbox
from bot.q.solver import solve
from bot.q.table import FINE_BINS, Grid, Table
from bot.q.updates import Step
from bot.terminal import say
from calibration.profile import Physics, Profile
from calibration.store import ProfileFolder
from vision.errors import UserError

FILE_NAME = "q-table.npz"


class Memory(BaseModel):
    model_config = ConfigDict(ser_json_inf_nan="constants")

    format: Literal[1, 2]
    # The profile's physics when learning began, and what play has corrected them to.
    calibrated: Physics
    physics: Physics
    # How many of the table's height bins make a gap.
    height_bins: int = Field(default=FINE_BINS, ge=8, le=256)
    updates: int = 0
    deaths: int = 0
    # The last decisions before recent deaths, replayed into each newly solved table.
    fatal_flights: list[list[Step]] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for _, at, _ in chain(*self.fatal_flights):
            if not math.isfinite(at.distance + at.height) or math.isinf(at.next_offset):
                raise ValueError("fatal_flights must hold finite lengths")
        return self


@dataclass
class Model:
    memory: Memory
    table: Table
    hitbox_evidence: hitbox.Evidence

    @classmethod
    def solved(cls, profile: Profile) -> Model:
        return cls(
            Memory(format=2, calibrated=profile.physics, physics=profile.physics),
            solve(profile.physics, profile.controls.hold_s),
            np.zeros(hitbox.SHAPE, np.float32),
        )

    def corrected(self, profile: Profile) -> Profile:
        """The profile with what play has found out, unless it has been edited since."""
        if self.memory.calibrated != profile.physics:
            return profile
        return profile.model_copy(update={"physics": self.memory.physics})

    def save(self, path: Path) -> None:
        self.memory.format, self.memory.height_bins = 2, self.table.grid.height_bins
        arrays = {"q": self.table.q, "hitbox_evidence": self.hitbox_evidence}
        write_archive(path, self.memory, arrays)

    @classmethod
    def load(cls, path: Path) -> Model:
        memory, arrays = read_archive(path, Memory, ["q", "hitbox_evidence"])
        q, evidence = arrays.values()
        grid = Grid(memory.physics, memory.height_bins)
        if (q.shape, evidence.shape) != (grid.shape, hitbox.SHAPE):
            raise UserError(f"The table in {path} does not fit its own physics. {ADVICE}.")
        return cls(memory, Table(grid, q), evidence)


def corrected(folder: ProfileFolder, profile: Profile) -> Profile:
    path = folder.path / FILE_NAME
    return Model.load(path).corrected(profile) if path.exists() else profile


def model_for(folder: ProfileFolder, profile: Profile, train: bool) -> Model:
    """The stored model, or one solved now. Only training replaces one of other physics."""
    path = folder.path / FILE_NAME
    stored = Model.load(path) if path.exists() else None
    if stored and stored.memory.calibrated == profile.physics:
        return stored
    model = Model.solved(profile)
    if stored:
        say("The profile's physics have been edited, so the table is solved from them afresh.")
        if not train:
            return model
        folder.keep_copies(path)
    model.save(path)
    return model
