"""Keeps the looks of a game's screens beside its profile, so that the next command knows it."""

from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from calibration.archive import ADVICE, read_archive, write_archive
from calibration.control.guard import Guard
from calibration.control.recognition import Screens
from calibration.profile import Area
from calibration.store import ProfileFolder
from vision.errors import UserError
from vision.perception.landmarks import MOST_VIEWS, Grid
from vision.picture import LARGEST_SIDE, SMALLEST_SIDE, Rect

SCREENS_NAME = "screens.npz"


class _Record(BaseModel):
    format: Literal[1]
    size_px: tuple[int, int]
    field_px: Area


def read_screens(path: Path) -> Screens:
    record, arrays = read_archive(path, _Record, ["planes"])
    bounds, field, planes = Rect(0, 0, *record.size_px), record.field_px, arrays["planes"]
    sized = SMALLEST_SIDE <= min(record.size_px) <= max(record.size_px) <= LARGEST_SIDE
    placed = sized and bounds.holds(field) and not field.is_empty
    if not placed or planes.shape[1:] != (3, *Grid(bounds).bounds[:1:-1]):
        raise UserError(f"{path} does not fit the window that it describes. {ADVICE}.")
    return Screens(record.size_px, field, list(planes[:MOST_VIEWS].astype(np.int8)))


def write_screens(folder: ProfileFolder, screens: Screens) -> None:
    record = _Record(format=1, size_px=screens.size, field_px=screens.field)
    write_archive(folder.path / SCREENS_NAME, record, {"planes": np.array(screens.planes)})


def recall_screens(guard: Guard, folder: ProfileFolder) -> None:
    if (path := folder.path / SCREENS_NAME).exists():
        guard.recall(read_screens(path))


def keep_screens(guard: Guard, folder: ProfileFolder) -> None:
    if screens := guard.screens:
        write_screens(folder, screens)
