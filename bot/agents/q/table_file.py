"""The file that keeps the default agent's table."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bot.agents.q.table import SHAPE, Step, Table, cell_of
from bot.agents.settings import PlannedSettings
from bot.storage.game_model import move_out_of_old_table
from bot.storage.old_table import read_old_table
from calibration.archive import ADVICE, read_archive, write_archive
from calibration.store import ProfileFolder
from vision.errors import UserError


class _Record(BaseModel):
    format: Literal[3]
    updates: int = Field(ge=0)
    deaths: int = Field(ge=0)


def read_table(path: Path) -> Table:
    """An empty one, if there is no file."""
    if not path.exists():
        return Table()
    if old := read_old_table(path):
        memory, table = old[0], Table()
        gap_px, climb = memory.physics.gap_px, memory.physics.apex_frames
        for flight in memory.fatal_flights:
            steps = [
                Step(tick, cell_of(distance / gap_px, height / gap_px, phase / climb), (0, 0), flap)
                for tick, (distance, height, phase, _), flap in flight
            ]
            table.learn(steps, 1, PlannedSettings())
        return Table(table.q, memory.updates, memory.deaths)
    record, arrays = read_archive(path, _Record, ["q"])
    if arrays["q"].shape != SHAPE or not abs(arrays["q"]).max() <= 1:
        raise UserError(f"The table in {path} has the wrong shape or values. {ADVICE}.")
    return Table(arrays["q"], record.updates, record.deaths)


def write_table(table: Table, path: Path) -> None:
    move_out_of_old_table(ProfileFolder(path.parent))
    write_archive(
        path, _Record(format=3, updates=table.updates, deaths=table.deaths), {"q": table.q}
    )
