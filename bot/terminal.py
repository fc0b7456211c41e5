"""What the user reads. Results go to stdout, and everything else to stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import Progress
from rich.table import Table


@cache
def console(stderr: bool = True) -> Console:
    # Titles and paths are the user's text, not markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    console().print(text, soft_wrap=True)


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that moves a bar to a share of the whole."""
    output = console()
    with Progress(console=output, transient=True, disable=not output.is_terminal) as bar:
        task = bar.add_task(what, total=1)
        yield lambda share: bar.update(task, completed=share)


def two_columns(rows: dict[str, str]) -> Table:
    table = Table(show_header=False, box=None)
    sign = "+/-" if console(stderr=False).options.ascii_only else "±"
    for name, value in rows.items():
        table.add_row(name, value.replace(" ± ", f" {sign} "))
    return table
