"""Live figures: real windows, real capture and input, the real command, and a referee."""

import json
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import tomli_w
import typer

from benchmarks.accuracy import compare, replayed
from benchmarks.arena import Arena, arena, bundled
from benchmarks.truth import MASTERY_PIPES, Life

app = typer.Typer(help=__doc__, add_completion=False)
Games = dict[str, list[str]]
Sourabhv = Annotated[Path | None, typer.Option(help="A checkout of sourabhv/FlapPyBird.")]
Jobs = Annotated[int, typer.Option(help="Games played at once, each on its own display.")]


def _clones(sourabhv: Path | None) -> Games:
    return {"gym": ["gym"]} | ({"sourabhv": ["sourabhv", str(sourabhv)]} if sourabhv else {})


def _tabulate(
    heading: str, games: Games, jobs: int, measure: Callable[[str, Arena], Iterable[object]]
) -> None:
    def row(name: str) -> str:
        with tempfile.TemporaryDirectory() as folder, arena(Path(folder), games[name]) as place:
            return " | ".join([name, *map(str, measure(name, place))])

    print(f"| Game | {heading} |\n|{'---|' * (heading.count('|') + 2)}")
    with ThreadPoolExecutor(jobs) as pool:
        for line in pool.map(row, games):
            print(f"| {line} |", flush=True)


def _counts(report: dict[str, Any], lives: list[Life]) -> tuple[str, str]:
    """The referee's scores, and whether the bot counted the same."""
    scores, deaths = [life.score for life in lives], sum(bool(life.died_s) for life in lives)
    agreed = (report["scores"], report["deaths"]) == (scores, deaths)
    return json.dumps(
        scores
    ), "equal" if agreed else f"{report['scores']}, {report['deaths']} deaths"


def _cold_start(place: Arena, duration_s: float) -> Iterable[object]:
    started_s = time.perf_counter()
    report, lives = place.run(duration_s, "--train")
    mastered = [f"{x.began_s - started_s:.0f} s" for x in lives if x.score >= MASTERY_PIPES]
    yield f"{report['clock_s'][0] - started_s:.0f} s"
    yield mastered[0] if mastered else "none"
    yield from _counts(report, lives)
    yield "{p50:.2f} / {p99:.2f} ms".format(**report["reaction_ms"])


COLD_START = "Calibrated after | 100-pipe life begins | Scores | Bot's counts | Reaction p50 / p99"


@app.command()
def mastery(sourabhv: Sourabhv = None, duration: float = 150, jobs: Jobs = 1) -> None:
    """`run --train` from a cold start, with only the title given."""
    games = {
        f"bundled, {theme}, scale {scale}": bundled(theme, scale)
        for theme in ("day", "dusk", "night")
        for scale in (1, 2)
    }
    _tabulate(COLD_START, games | _clones(sourabhv), jobs, lambda _, p: _cold_start(p, duration))


@app.command()
def accuracy(sourabhv: Sourabhv = None, duration: float = 60, jobs: Jobs = 1) -> None:
    """How far the bird and the next gap are seen from where they are."""

    def measure(_: str, place: Arena) -> Iterable[object]:
        recording = place.folder / "recording"
        place.run(duration, "--record", str(recording))
        errors = compare(
            replayed(recording), place.truths(), place.desktop.bounds(place.window).width
        )
        yield len(errors.bird)
        for values in (errors.bird, errors.gap):
            yield "{:.1f} / {:.1f} px".format(*np.percentile(values, [50, 99]))

    games = {f"bundled, {theme}": bundled(theme) for theme in ("day", "dusk", "night")}
    heading = "Frames | Bird p50 / p99 | Gap p50 / p99"
    _tabulate(heading, games | _clones(sourabhv), jobs, measure)


@app.command()
def learning(without: float = 45, training: float = 150, jobs: Jobs = 1) -> None:
    """`run` against `run --train`, where the model starts out wrong."""

    def measure(name: str, place: Arena) -> Iterable[object]:
        place.flappybot("calibrate", "--window", "flappy")
        if "delay" in name:
            (path,) = place.folder.glob("home/profiles/*/profile.toml")
            profile = tomllib.loads(path.read_text())
            profile["physics"]["delay_s"] += 0.1
            path.write_text(tomli_w.dumps(profile))
        yield from _counts(*place.run(without))
        # Let the unfinished life end, so that the next run starts with a new one.
        time.sleep(3)
        yield from _counts(*place.run(training, "--train"))

    games = {
        "hitbox 38 px above the bird, gap 130": bundled(gap=130, reach_up=50),
        "hitbox 43 px below the bird, gap 130": bundled(gap=130, reach_down=55),
        "hitbox 43 px ahead of the bird, spacing 200": bundled(spacing=200, reach_front=60),
        "delay planted 100 ms too long": bundled(),
    }
    _tabulate("`run` | Bot's counts | `run --train` | Bot's counts", games, jobs, measure)


if __name__ == "__main__":
    app()
