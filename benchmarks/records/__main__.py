"""Prints the table of records."""

import math
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import clones
from benchmarks.command import print_heading
from benchmarks.records import growth, reflexes, stamina
from benchmarks.records.rows import HEADING, Row


def cold_starts(folder: Path | None, full: bool, keep: Path | None) -> Iterator[Row]:
    """With no clones, on random games. A game that is not mastered counts as taking for ever."""
    games = clones.clones_in(folder, clones.names_in(folder)) if folder else clones.random_games()
    games = games if full else dict(list(games.items())[:2])
    results = dict(clones.attempts(games, 2, keep and keep / "clones"))
    times_s = [result.mastery_s or math.inf for result in results.values()]
    median_s, mastered = statistics.median(times_s), sum(map(math.isfinite, times_s))
    yield Row(
        f"Cold start to a 100-pipe life, {'clones' if folder else 'random games'} (live)",
        "median 10 s",
        f"{median_s:.0f} s; {mastered} of {len(games)} mastered",
        median_s <= 10,
    )


def main(
    parts: Annotated[list[str] | None, typer.Argument(help="Only these.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Some 5 hours, and not 10 minutes.")] = False,
    folder: Annotated[
        Path | None, typer.Option("--clones", exists=True, help="Holds a folder for each clone.")
    ] = None,
    fps: Annotated[int, typer.Option(help="Of the game in `fastest`.")] = 120,
    minutes: Annotated[float | None, typer.Option(help="For `lives` and `fastest`.")] = None,
    keep: clones.Keep = None,
) -> None:
    """Reaction time, endurance and time to mastery. Quick runs are too short for some targets."""
    heat_s, keep = 40 if full else 10, keep and keep.resolve()
    lives_s = 60 * (minutes or (67 if full else 0.5))
    record_s = 1.02 * stamina.RECORD_LIFE * stamina.FRAMES_A_PIPE / fps
    fastest_s = record_s if full and not minutes else lives_s

    def virtual() -> Iterator[Row]:
        setup = stamina.as_live(reflexes.heat_at(reflexes.SMALL, 30, heat_s))
        return stamina.virtual_life(setup, 30_000 if full else 300, keep)

    measures: dict[str, Callable[[], Iterator[Row]]] = {
        "reaction": lambda: reflexes.reaction(heat_s),
        "start": lambda: reflexes.start_up(heat_s),
        "frames": lambda: reflexes.frames_seen(heat_s),
        "busy": lambda: reflexes.beside_a_busy_process(600 if full else 15),
        "speed": lambda: stamina.virtual_speed(3 * heat_s),
        "replay": lambda: growth.recordings(heat_s / 2),
        "history": lambda: growth.histories(10_000 if full else 1000),
        "exact": lambda: stamina.exact_state(*((10**8, 1) if full else (2 * 10**7, 4))),
        "late": lambda: stamina.late_presses(*((300, 2000) if full else (10, 250))),
        "virtual": virtual,
        "mastery": lambda: cold_starts(folder, full, keep),
        "lives": lambda: stamina.long_lives(lives_s, folder and folder / "sourabhv", keep),
        "fastest": lambda: stamina.fastest_life(fastest_s, fps, keep),
    }
    if unknown := set(parts or []) - measures.keys():
        raise typer.BadParameter(f"{unknown.pop()} is not one of: {', '.join(measures)}")
    print_heading(HEADING)
    for part in parts or measures:
        for row in measures[part]():
            print(row, flush=True)


if __name__ == "__main__":
    typer.run(main)
