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
from bot.q.solver import is_solved_for, solve
from bot.q.table import FINE_BINS, Grid, Table
from bot.q.updates import DEFAULTS, Step, learn_from
from bot.settings import SolvedSettings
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

    def solve_again(self, hold_s: float, rates: SolvedSettings = DEFAULTS) -> None:
        """On the corrected physics, with the stored deaths replayed into the new table."""
        self.table = solve(self.memory.physics, hold_s)
        for steps in self.memory.fatal_flights:
            learn_from(self.table, steps, True, rates)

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
    """The stored model, or one solved now. Only training replaces one that an edit has outdated."""
    path, hold_s = folder.path / FILE_NAME, profile.controls.hold_s
    if not path.exists():
        model = Model.solved(profile)
        model.save(path)
        return model
    model = Model.load(path)
    if model.memory.calibrated != profile.physics:
        say("The profile's physics have been edited, so the table is solved from them afresh.")
        model = Model.solved(profile)
    elif not is_solved_for(model.table, hold_s):
        say("The table was solved for another `hold_s`, so it is solved again.")
        model.solve_again(hold_s)
    else:
        return model
    if train:
        folder.keep_copies(path)
        model.save(path)
    return model
