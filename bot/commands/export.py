"""A profile and its models as one ZIP file, to carry to another machine."""

import re
import shutil
import tempfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Literal
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from pydantic import BaseModel

from bot.agents.q.table_file import read_table
from bot.agents.recipes import RECIPES
from bot.agents.tabular import LearnedTable
from bot.display import clips
from bot.storage.game_model import MODEL_NAME, corrected
from bot.storage.old_table import TABLE_NAME
from bot.storage.runs import runs_of
from bot.storage.screens import SCREENS_NAME, read_screens
from calibration.archive import read_archive
from calibration.store import FLAPS_NAME, PICTURE_NAME, PROFILE_NAME, ProfileFolder, home
from vision.errors import UserError
from vision.files import read_versioned, replacing

LABEL_NAME = "flappybot.json"
LARGEST_BYTES, LARGEST_LABEL_BYTES, MOST_FILES = 1_000_000_000, 10_000, 100_000
ADVICE = "Export the profile again"
FIXED_NAMES = {
    PROFILE_NAME,
    PICTURE_NAME,
    FLAPS_NAME,
    SCREENS_NAME,
    MODEL_NAME,
    TABLE_NAME,
    *(f"{n}.npz" for n in RECIPES),
}
DATED_NAMES = re.compile(rf"(runs|{clips.FOLDER_NAME})/\d[\w-]{{1,100}}\.(json|mp4)", re.ASCII)


class Label(BaseModel):
    format: Literal[1]
    name: str


class _Network(BaseModel):
    """Its weights are checked when it is used, since that takes torch."""

    format: Literal[1]


def _belongs(name: str) -> bool:
    """Nothing else is packed or unpacked, so no path can lead out of the folder."""
    return name in FIXED_NAMES or bool(DATED_NAMES.fullmatch(name))


def pack(name: str, path: Path | None) -> None:
    folder = ProfileFolder.named(name)
    folder.load()
    if (path := path or Path(f"{folder.name}.zip")).exists():
        raise UserError(f"{path} already exists. Choose another name, or remove it.")
    with (
        folder.locked(),
        replacing(path) as file,
        ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive,
    ):
        archive.writestr(LABEL_NAME, Label(format=1, name=folder.name).model_dump_json())
        for member in sorted(folder.path.rglob("*")):
            if _belongs(inside := member.relative_to(folder.path).as_posix()):
                archive.write(member, inside)
        _require_within_limits(archive, folder.path)
    print(f"Saved {path}")


def unpack(path: Path, name: str | None) -> None:
    """Nothing is added unless all of it opens."""
    (home() / "profiles").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".imported-", dir=home()) as scratch:
        staged = ProfileFolder(Path(scratch) / "profile")
        try:
            with ZipFile(path) as archive:
                _require_within_limits(archive, path)
                label, members = _contents(archive, path)
                folder = ProfileFolder.named(label.name if name is None else name)
                folder.require_free()
                for inside, member in members.items():
                    (staged.path / inside).parent.mkdir(parents=True, exist_ok=True)
                    with archive.open(member) as source, (staged.path / inside).open("wb") as copy:
                        shutil.copyfileobj(source, copy)
        except (BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
            raise UserError(
                f"{path} is damaged, or is not an exported profile. {ADVICE}."
            ) from error
        try:
            _open_everything(staged)
        except UserError as error:
            fault = str(error).replace(str(staged.path), str(path)).rsplit(". ", 1)
            advice = fault[-1] if "Upgrade" in fault[-1] else f"{ADVICE}."
            raise UserError(f"{fault[0]}. Nothing was imported. {advice}") from error
        with folder.locked():
            staged.path.rename(folder.path)
    print(f"Imported {folder.name!r}.")


def _require_within_limits(archive: ZipFile, path: Path) -> None:
    members = archive.infolist()
    if len(members) > MOST_FILES or sum(member.file_size for member in members) > LARGEST_BYTES:
        raise UserError(
            f"{path} is over the limit of {MOST_FILES:,} files and {LARGEST_BYTES:,} bytes. "
            "Remove some of the profile's models or runs, and export it again."
        )


def _contents(archive: ZipFile, path: Path) -> tuple[Label, dict[str, ZipInfo]]:
    """An export that was unpacked and packed again has them inside a folder."""
    files = {PurePosixPath(member.filename): member for member in archive.infolist()}
    labelled = next((inside for inside in files if inside.name == LABEL_NAME), None)
    if labelled is None or labelled.with_name(PROFILE_NAME) not in files:
        raise UserError(
            f"{path} holds no profile. Give a file made by `flappybot profiles export`."
        )
    with archive.open(files[labelled]) as file:
        label = read_versioned(Label, file.read(LARGEST_LABEL_BYTES), path, ADVICE)
    members = {
        inside.relative_to(labelled.parent).as_posix(): member
        for inside, member in files.items()
        if inside.is_relative_to(labelled.parent)
    }
    return label, {inside: member for inside, member in members.items() if _belongs(inside)}


def _open_everything(folder: ProfileFolder) -> None:
    corrected(folder, folder.load())
    folder.flaps()
    runs_of(folder)
    clips.stored_clips(folder)
    for path in folder.path.glob("*.npz"):
        if path.name == SCREENS_NAME:
            read_screens(path)
        elif path.name == TABLE_NAME:
            read_table(path)
        elif path.name.startswith("q-"):
            LearnedTable.load(path)
        elif path.name != MODEL_NAME:
            read_archive(path, _Network, ["best"])
