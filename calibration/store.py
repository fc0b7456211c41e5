"""Where profiles are kept: a folder each, which also holds its picture and models."""

import ntpath
import os
import shutil
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

import cv2
import filelock
import platformdirs
import tomli_w
from pydantic import BaseModel
from slugify import slugify

from calibration.control.inputs import Step
from calibration.measuring.procedure import Calibration
from calibration.model.physics import Offset
from calibration.profile import Profile, WindowIdentity
from vision.errors import UserError
from vision.files import read_toml, read_versioned, remove_leftovers, replacing
from vision.picture import Image

PROFILE_NAME, PICTURE_NAME, FLAPS_NAME = "profile.toml", "calibration.png", "flaps.json"
FAILURE_NAME = "failure.png"
ADVICE = "Correct it, or run `flappybot calibrate` to measure the game again"
HEADING = "# What flappybot measured. Lengths are window pixels; y grows downward.\n"


class LastUsed(BaseModel):
    format: Literal[1]
    profile: str


class SeenFlaps(BaseModel):
    format: Literal[1]
    drops_px: list[list[Offset]]


def home() -> Path:
    chosen = os.environ.get("FLAPPYBOT_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("flappybot")


def read_profile(path: Path) -> Profile:
    return read_versioned(Profile, read_toml(path, ADVICE), path, ADVICE)


def write_profile(profile: Profile, path: Path) -> None:
    with replacing(path) as file:
        file.write((HEADING + tomli_w.dumps(profile.model_dump(mode="json"))).encode())


def write_picture(picture: Image, path: Path) -> None:
    with replacing(path) as file:
        file.write(cv2.imencode(".png", picture)[1].tobytes())


@dataclass(frozen=True)
class ProfileFolder:
    path: Path

    @classmethod
    def named(cls, name: str) -> ProfileFolder:
        slug = slugify(name, allow_unicode=True, max_length=60)
        if not slug:
            raise UserError(f"{name!r} cannot name a profile. Use some letters or digits.")
        if sys.platform == "win32" and ntpath.isreserved(slug):
            slug += "-game"
        return cls(home() / "profiles" / slug)

    @classmethod
    def all(cls) -> list[ProfileFolder]:
        """The most recently calibrated first."""
        files = (home() / "profiles").glob(f"*/{PROFILE_NAME}")
        return [cls(f.parent) for f in sorted(files, key=lambda f: f.stat().st_mtime, reverse=True)]

    @classmethod
    def last_used(cls) -> ProfileFolder | None:
        path = home() / "last-used.json"
        if not path.exists():
            return None
        folder = cls.named(read_versioned(LastUsed, path.read_bytes(), path, "Remove it").profile)
        return folder if folder.exists else None

    @classmethod
    def chosen(cls, name: str | None) -> ProfileFolder:
        """The one named, or else the last used or calibrated."""
        if name is not None:
            return cls.named(name)
        if folder := cls.last_used() or next(iter(cls.all()), None):
            return folder
        raise UserError("There is no profile yet. Open the game and run `flappybot calibrate`.")

    @classmethod
    def for_window(cls, window: WindowIdentity) -> ProfileFolder:
        """The folder that holds this window's profile, or a free one named after its title."""
        last = cls.last_used()
        taken = set()
        for folder in ([last] if last else []) + cls.all():
            # A damaged profile under this window's name is taken for its own, and so reported.
            with suppress(UserError):
                if folder.load().window.is_same_window(window):
                    return folder
                taken.add(folder)
        name = slugify(window.title, allow_unicode=True, max_length=50) or "untitled"
        folders = (cls.named(name if number == 1 else f"{name}-{number}") for number in count(1))
        return next(folder for folder in folders if folder not in taken)

    @classmethod
    def titled_like(cls, window: WindowIdentity) -> list[ProfileFolder]:
        """Those of this window at any size."""
        folders = []
        for folder in cls.all():
            with suppress(UserError):
                folders += [folder] * folder.load().window.is_titled_like(window)
        return folders

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def exists(self) -> bool:
        return (self.path / PROFILE_NAME).exists()

    def load(self) -> Profile:
        self.require_stored()
        return read_profile(self.path / PROFILE_NAME)

    def require_stored(self) -> None:
        if not self.exists:
            known = ", ".join(folder.name for folder in self.all()) or "none"
            raise UserError(
                f"There is no profile named {self.name!r} (stored: {known}). "
                "Run `flappybot calibrate` to make one."
            )

    def require_free(self) -> None:
        if self.path.exists():
            raise UserError(f"There is already a profile named {self.name!r}. Give another name.")

    def save(self, calibration: Calibration, kept: Sequence[Path] = ()) -> None:
        """All that was stored is copied to `earlier`, and only what is `kept` also stays."""
        stored = [path for path in self.path.glob("[!.]*") if path.is_file()]
        self.keep_copies(*stored)
        # Both are whole before either takes its place.
        with replacing(self.path / PICTURE_NAME) as file:
            file.write(cv2.imencode(".png", calibration.picture)[1].tobytes())
            file.flush()
            write_profile(calibration.profile, self.path / PROFILE_NAME)
        for path in stored:
            if path.name not in (PROFILE_NAME, PICTURE_NAME) and path not in kept:
                path.unlink()
        with replacing(self.path / FLAPS_NAME) as file:
            file.write(
                SeenFlaps(format=1, drops_px=list(calibration.flaps)).model_dump_json().encode()
            )

    def save_way_back(self, steps: tuple[Step, ...]) -> None:
        profile = self.load()
        if steps != profile.controls.restart:
            controls = dict(profile.controls, restart=steps)
            self.keep_copies(self.path / PROFILE_NAME)
            changed = Profile.model_validate(dict(profile, controls=controls))
            write_profile(changed, self.path / PROFILE_NAME)

    def flaps(self) -> list[list[float]]:
        """Those that calibration saw, if they were kept."""
        if not (path := self.path / FLAPS_NAME).exists():
            return []
        return read_versioned(SeenFlaps, path.read_bytes(), path, "Remove it").drops_px

    def keep_copies(self, *paths: Path) -> None:
        stamp, earlier = time.strftime("%Y-%m-%d_%H-%M-%S"), self.path / "earlier"
        shelves = (earlier / (stamp if n == 1 else f"{stamp}_{n}") for n in count(1))
        shelf = next(shelf for shelf in shelves if not shelf.exists())
        for path in paths:
            with path.open("rb") as original, replacing(shelf / path.name) as copy:
                shutil.copyfileobj(original, copy)

    def mark_used(self) -> None:
        with replacing(home() / "last-used.json") as file:
            file.write(LastUsed(format=1, profile=self.name).model_dump_json().encode())

    @contextmanager
    def locked(self) -> Iterator[None]:
        lock = filelock.FileLock(home() / "locks" / self.name, blocking=False)
        try:
            lock.acquire()
        except filelock.Timeout as busy:
            raise UserError(
                f"Another flappybot is using the profile {self.name!r}. "
                "Stop it, or choose another --profile."
            ) from busy
        try:
            remove_leftovers(self.path)
            yield
        finally:
            lock.release()
