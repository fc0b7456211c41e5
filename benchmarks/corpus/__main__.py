"""Records clones with their truth, and scores perception on the recordings."""

from pathlib import Path
from typing import Annotated

import typer

from benchmarks.clones import names_in
from benchmarks.command import print_heading
from benchmarks.corpus import recorder
from benchmarks.corpus.distortion import Distortion
from benchmarks.corpus.footage import games_in
from benchmarks.corpus.recipe import recipes
from benchmarks.corpus.scoring import HEADING, Tally, score_game
from benchmarks.corpus.stills import write_stills

app = typer.Typer(help=__doc__, add_completion=False)
Names = Annotated[list[str] | None, typer.Argument(help="Only these.")]


@app.command()
def record(
    clones: Annotated[Path, typer.Argument(exists=True, help="Holds a folder for each clone.")],
    corpus: Annotated[Path, typer.Argument(help="Gets a folder for each clone.")],
    names: Names = None,
    seconds: Annotated[float, typer.Option(min=1, help="The least game time for each.")] = 40,
    lives: Annotated[int, typer.Option(min=1, help="The fewest deaths for each.")] = 3,
) -> None:
    """Let an autopilot play each clone on a fake clock."""
    chosen = recipes(names or names_in(clones))
    print_heading("Game | Seconds | Pipes in each life")
    for name, recipe in chosen.items():
        truth = recorder.record(recipe, clones / name, corpus / name, seconds, lives)
        write_stills(corpus / name)
        scores = ", ".join(str(life.score) for life in truth.lives)
        print(f"| {name} | {truth.moments[-1].time_s:.0f} | {scores} |", flush=True)


@app.command()
def score(
    corpus: Annotated[Path, typer.Argument(exists=True, help="Made by `record`.")],
    names: Names = None,
    size: Annotated[float, typer.Option(min=0.25, max=3, help="Scale each frame by this.")] = 1,
    h264: Annotated[bool, typer.Option("--h264", help="Compress at ordinary quality.")] = False,
    tint: Annotated[bool, typer.Option("--tint", help="Shift gamma and tint.")] = False,
) -> None:
    """Run perception over each recording, and compare it with the truth."""
    recorded = games_in(corpus)
    if not recorded or not set(names or ()) <= set(recorded):
        raise typer.BadParameter(f"{corpus} holds {', '.join(recorded) or 'no recorded game'}")
    print_heading(HEADING)
    total = Tally()
    for name in names or recorded:
        tally = score_game(corpus / name, Distortion(size, h264, tint))
        print(tally.row(name), flush=True)
        total += tally
    print(total.row("All"))


if __name__ == "__main__":
    app()
