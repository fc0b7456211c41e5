"""Model files: NumPy arrays beside a versioned JSON record. Nothing in them is pickled."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray
from pydantic import BaseModel

from vision.errors import UserError
from vision.files import read_versioned, replacing

ADVICE = "Move it away, and it will be made afresh"
# Unpacked. It is twice the largest table.
LARGEST_BYTES = 100_000_000
Arrays = dict[str, NDArray[Any]]


def write_archive(path: Path, memory: BaseModel, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez(file, memory=np.frombuffer(memory.model_dump_json().encode(), np.uint8), **arrays)


def read_archive[Stored: BaseModel](
    path: Path, kind: type[Stored], names: Iterable[str]
) -> tuple[Stored, Arrays]:
    with path.open("rb") as file:
        try:
            with ZipFile(file) as packed, NpzFile(file, allow_pickle=False) as archive:
                if sum(member.file_size for member in packed.infolist()) > LARGEST_BYTES:
                    raise UserError(
                        f"{path} is over the limit of {LARGEST_BYTES:,} bytes. {ADVICE}."
                    )
                memory = read_versioned(kind, archive["memory"].tobytes(), path, ADVICE)
                arrays = {name: archive[name].astype(np.float32, copy=False) for name in names}
        except UserError:
            raise
        # Between them, the readers of ZIP and of NumPy's headers raise a dozen kinds.
        except Exception as error:
            raise UserError(f"{path} is damaged or is not a model. {ADVICE}.") from error
    if any(np.isnan(array).any() for array in arrays.values()):
        raise UserError(f"{path} holds values that are not numbers. {ADVICE}.")
    return memory, arrays
