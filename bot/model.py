"""What the tabular agent has learned about one game, and the file that keeps it."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from bot import hitbox
from bot.q_learning import Step
from bot.solver import solve
from bot.table import FINE_BINS, Grid, Table
from calibration.profile import Physics, Profile
from vision.errors import UserError
from vision.stored import read_versioned, replacing

FILE_NAME = "q-table.npz"
ADVICE = "Move it away, and the table will be solved afresh"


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


@dataclass
class Model:
    memory: Memory
    table: Table
    hitbox_evidence: hitbox.Evidence

    @classmethod
    def solved(cls, profile: Profile) -> "Model":
        return cls(
            Memory(format=2, calibrated=profile.physics, physics=profile.physics),
            solve(profile.physics, profile.controls.hold_s),
            np.zeros(hitbox.SHAPE, np.float32),
        )

    def save(self, path: Path) -> None:
        self.memory.format, self.memory.height_bins = 2, self.table.grid.height_bins
        with replacing(path) as file:
            np.savez(
                file,
                memory=np.frombuffer(self.memory.model_dump_json().encode(), np.uint8),
                q=self.table.q,
                hitbox_evidence=self.hitbox_evidence,
            )

    @classmethod
    def load(cls, path: Path) -> "Model":
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                text = arrays["memory"].tobytes()
                memory = read_versioned(Memory, text, path, ADVICE)
                q, evidence = arrays["q"], arrays["hitbox_evidence"]
        except (ValueError, KeyError, EOFError, TypeError, zipfile.BadZipFile) as error:
            raise UserError(f"{path} is damaged or is not a model. {ADVICE}.") from error
        grid = Grid(memory.physics, memory.height_bins)
        if (q.shape, evidence.shape) != (grid.shape, hitbox.SHAPE):
            raise UserError(f"The table in {path} does not fit its own physics. {ADVICE}.")
        return cls(memory, Table(grid, q), evidence)
