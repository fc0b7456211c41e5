"""The command line of `flappybot profiles`."""

from pathlib import Path
from typing import Annotated

import typer

lazy from bot.commands import export, profiles
lazy from calibration.store import ProfileFolder

app = typer.Typer(help="List, show, rename, remove, export and import profiles.")


def stored_names(incomplete: str) -> list[str]:
    return [folder.name for folder in ProfileFolder.all() if folder.name.startswith(incomplete)]


Name = Annotated[str, typer.Argument(help="A stored profile.", autocompletion=stored_names)]


@app.callback(invoke_without_command=True)
def _list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_()


@app.command("list")
def list_() -> None:
    """Each profile with its game, models and best life."""
    profiles.print_all()


@app.command()
def show(name: Name) -> None:
    """What was measured and learned, and where it is kept."""
    profiles.print_one(name)


@app.command()
def rename(name: Name, new_name: str) -> None:
    """Give a profile a name that is free."""
    profiles.rename(name, new_name)


@app.command()
def remove(
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", "-y", metavar="", help="Do not ask.")] = False,
) -> None:
    """Delete a profile with its models, runs and clips."""
    profiles.remove(name, lambda question: yes or typer.confirm(question, abort=True, err=True))


@app.command("export")
def export_(
    name: Name,
    file: Annotated[Path | None, typer.Argument(help="A new file. By default, NAME.zip.")] = None,
) -> None:
    """Pack a profile with its models, runs and clips into one file."""
    export.pack(name, file)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(help="Made by `profiles export`.")],
    name: Annotated[str | None, typer.Argument(help="By default, the name that it had.")] = None,
) -> None:
    """Add a profile that was exported."""
    export.unpack(file, name)
