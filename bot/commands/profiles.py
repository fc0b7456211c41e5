"""Lists, shows, renames and removes profiles."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from rich.table import Table

from bot import terminal
from bot.display.results import measurements
from bot.storage.game_model import MODEL_NAME, corrected
from bot.storage.runs import runs_of
from bot.storage.screens import SCREENS_NAME
from calibration.store import ProfileFolder, home
from vision.errors import UserError

SUMMARY = "Game", "Size", "Models", "Lives", "Best"


def _summary(folder: ProfileFolder) -> dict[str, str]:
    window = folder.load().window
    scores = [score for run in runs_of(folder) for score in run.scores + run.unfinished]
    files = (
        path
        for path in folder.path.glob("[!.]*.npz")
        if path.name not in (SCREENS_NAME, MODEL_NAME)
    )
    models = sorted(path.stem.removesuffix("-table") for path in files)
    # A title's quotes also keep its control characters from the terminal.
    game = repr(window.title), "{}x{}".format(*window.size_px), ", ".join(models) or "none"
    return dict(zip(SUMMARY, (*game, str(len(scores)), str(max(scores, default="-"))), strict=True))


def print_all() -> None:
    if not (folders := ProfileFolder.all()):
        print("There is no profile yet. Open a game and run `flappybot run`.")
        return
    table = Table("Name", *SUMMARY, box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    table.columns[0].no_wrap = True
    for folder in sorted(folders, key=lambda folder: folder.name):
        try:
            table.add_row(folder.name, *_summary(folder).values())
        except UserError:
            table.add_row(folder.name, "damaged; `profiles show` says how")
    terminal.console(stderr=False).print(table)


def print_one(name: str) -> None:
    folder, output = ProfileFolder.named(name), terminal.console(stderr=False)
    output.print(
        terminal.two_columns(_summary(folder) | measurements(corrected(folder, folder.load())))
    )
    output.print(f"Kept in {folder.path}", soft_wrap=True)


def rename(name: str, new_name: str) -> None:
    folder, new = ProfileFolder.named(name), ProfileFolder.named(new_name)
    folder.require_stored()
    new.require_free()
    was_last = ProfileFolder.last_used() == folder
    with folder.locked(), new.locked():
        folder.path.rename(new.path)
        if was_last:
            new.mark_used()
    print(f"Renamed {folder.name!r} to {new.name!r}.")


def remove(name: str, confirm: Callable[[str], bool]) -> None:
    folder = ProfileFolder.named(name)
    folder.require_stored()
    with folder.locked():
        if confirm(f"Delete {folder.name!r} with its models, runs and clips?"):
            # Moved away first, so that an interruption leaves no half of a profile.
            with tempfile.TemporaryDirectory(prefix=".removed-", dir=home()) as bin_:
                shutil.move(folder.path, Path(bin_))
            print(f"Removed {folder.name!r}.")
