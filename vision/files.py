"""Reading stored files that carry a format version, and writing them atomically."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError

from vision.errors import UserError

LARGEST_TOML_BYTES = 1_000_000


def read_versioned[Stored: BaseModel](
    kind: type[Stored], content: bytes | dict[str, Any], path: Path, advice: str
) -> Stored:
    """Validate JSON text or parsed data; what is wrong becomes one message naming the file."""
    try:
        if isinstance(content, bytes):
            return kind.model_validate_json(content)
        return kind.model_validate(content)
    except ValidationError as error:
        if any(f["loc"] == ("format",) and isinstance(f["input"], int) for f in error.errors()):
            raise UserError(
                f"{path} is in a format that this release does not know. Upgrade flappybot."
            ) from error
        raise UserError(f"{path} cannot be used ({faults_of(error)}). {advice}.") from error


def faults_of(error: ValidationError) -> str:
    faults = {".".join(map(str, fault["loc"])): fault["msg"] for fault in error.errors()}
    text = "; ".join(f"{at}: {fault}".lstrip(": ") for at, fault in list(faults.items())[:4])
    # The names come from the file, and could hold commands for the terminal.
    return text if text.isprintable() else ascii(text)


def read_toml(path: Path, advice: str) -> dict[str, Any]:
    """Names are read in any letter case."""
    if path.stat().st_size > LARGEST_TOML_BYTES:
        raise UserError(f"{path} is over the limit of {LARGEST_TOML_BYTES:,} bytes. {advice}.")
    try:
        return dict(_in_lower_case(tomllib.loads(path.read_text("utf-8-sig"))))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8 ({error}). {advice}.") from error


def _in_lower_case(content: Any) -> Any:
    if isinstance(content, list):
        return [_in_lower_case(item) for item in content]
    if not isinstance(content, dict):
        return content
    table: dict[str, Any] = {}
    for name, value in content.items():
        _merge(table, name.lower(), _in_lower_case(value))
    return table


def _merge(table: dict[str, Any], name: str, value: Any) -> None:
    if name not in table:
        table[name] = value
    elif isinstance(value, dict) and isinstance(table[name], dict):
        for entry in value.items():
            _merge(table[name], *entry)
    else:
        raise ValueError(f"{name!r} is given twice")


def remove_leftovers(folder: Path) -> None:
    """Of saves that were killed half way. Nothing else may be writing in the folder."""
    for partial in folder.rglob(".*.partial"):
        partial.unlink()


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
