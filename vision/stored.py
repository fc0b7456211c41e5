"""Reading stored files that carry a format version, and writing them atomically."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from pydantic import BaseModel, ValidationError

from vision.errors import UserError

Stored = TypeVar("Stored", bound=BaseModel)


def read_versioned(
    kind: type[Stored], content: bytes | dict[str, Any], path: Path, advice: str
) -> Stored:
    """Validate JSON text or parsed data; what is wrong becomes one message naming the file."""
    try:
        if isinstance(content, bytes):
            return kind.model_validate_json(content)
        return kind.model_validate(content)
    except ValidationError as error:
        faults = {".".join(map(str, fault["loc"])): fault["msg"] for fault in error.errors()}
        if faults.get("format", "").startswith("Input should be"):
            raise UserError(
                f"{path} is in a format that this release does not know. Upgrade flappybot."
            ) from error
        listed = "; ".join(f"{at}: {fault}".lstrip(": ") for at, fault in list(faults.items())[:4])
        raise UserError(f"{path} cannot be used ({listed}). {advice}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and on disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
