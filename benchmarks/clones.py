"""Plays clones live, each from a cold start with only its command or title, under a referee."""

import json
import os
import re
import shlex
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from pydantic import BaseModel, ConfigDict

from benchmarks.arena import ROOT, Arena, opened_on_a_display
from benchmarks.command import print_heading
from benchmarks.truth import (
    MASTERY_PIPES,
    MASTERY_S,
    Call,
    Life,
    across_crashes,
    in_play,
    lives_between,
    match_deaths,
)

LONGEST_RUN_S = 900.0
LOG_NAME = "truth.jsonl"
# The largest frame that leaves the games site room beside it.
LARGEST_FRAME = 860, 660
REFEREES = Path(__file__).with_suffix(".toml")

app = typer.Typer(help=__doc__, add_completion=False)
# The bot's lines of output, each with its time.
Said = list[tuple[float, str]]
Jobs = Annotated[int, typer.Option(help="Games played at once, each on its own display.")]
Keep = Annotated[Path | None, typer.Option(help="Keep logs and profiles in this new folder.")]


class Clone(BaseModel):
    """An entry of `clones.toml`."""

    model_config = ConfigDict(extra="forbid")

    script: str = ""
    module: str = ""
    tk: str = ""
    love: str = ""
    # The main class, which lies compiled in the folder.
    swing: str = ""
    # A compiled SDL2 program.
    sdl: str = ""
    page: str = ""
    arguments: list[str] = []
    # Made to a page's files as they are served, to lay its state open. See `browser.edited`.
    edits: list[tuple[str, str, str]] = []
    size: tuple[int, int] = (800, 600)
    # A page opens in an ordinary window with tabs and an address bar, instead of a bare one.
    tabbed: bool = False
    # It lies in a frame of this size, within a page that scrolls and has links and a ticker.
    frame: tuple[int, int] | None = None
    # Holds a LÖVE game to this rate, as a monitor would. Xvfb has no vertical sync.
    fps: int = 0
    # How a user starts a life and flaps once: X key names, "click", and seconds to wait.
    way_in: list[str | float] = ["space"]
    # Where those clicks go, in shares of the window.
    middle: tuple[float, float] = (0.5, 0.45)
    alive: str
    score: str
    misclicks: str = "0"

    def in_a_tab(self, framed: bool) -> Clone:
        """A page in an ordinary browser window, and perhaps within a games site."""
        frame = (min(self.size[0], LARGEST_FRAME[0]), min(self.size[1], LARGEST_FRAME[1]))
        tab = {"tabbed": True, "size": (1100, 860), "frame": frame if framed else None}
        return self.model_copy(update=tab) if self.page else self

    def command(self, folder: Path, log: Path) -> str:
        referee = [sys.executable, "-m", "benchmarks.clone_referee"]
        return shlex.join([*referee, str(log), str(folder.resolve()), self.model_dump_json()])


# By name: how to start each, and in which folder.
Games = dict[str, tuple[Clone, Path]]


def bundled_game(*arguments: str) -> Clone:
    return Clone(
        module="bundled_game",
        arguments=list(arguments),
        alive="cabinet.world.stage.value == 'flying'",
        score="cabinet.world.score",
        misclicks="cabinet.misclicks",
    )


def random_game(seed: int) -> Clone:
    return bundled_game("--random", str(seed))


def random_games(first_seed: int = 9200, count: int = 10) -> Games:
    seeds = range(first_seed, first_seed + count)
    return {f"seed-{seed}": (random_game(seed), ROOT) for seed in seeds}


def names_in(clones: Path) -> list[str]:
    return sorted(path.name for path in clones.glob("[!.]*") if path.is_dir())


def clones_in(clones: Path, names: list[str], referees: Path = REFEREES) -> Games:
    known = tomllib.loads(referees.read_text("utf-8-sig"))
    if unknown := [name for name in names if name not in known]:
        raise typer.BadParameter(f"describe {', '.join(unknown)} in {referees}")
    return {name: (Clone(**known[name]), clones / name) for name in names}


@dataclass(frozen=True)
class Result:
    """Times are counted from the start of the command."""

    calibration_s: float | None
    mastery_s: float | None
    # Those that were in progress after calibration.
    lives: list[Life]
    missed_deaths: int
    false_deaths: int
    misclicks: int
    failure: str

    def row(self, name: str) -> str:
        times = (f"{s:.0f} s" if s else "none" for s in (self.calibration_s, self.mastery_s))
        scores, deaths = [life.score for life in self.lives], sum(x.died for x in self.lives)
        counts = sum(scores), max(scores, default=0), deaths, self.missed_deaths, self.false_deaths
        return f"| {' | '.join(map(str, (name, *times, *counts, self.failure)))} |"


def read_calls(log: Path) -> list[Call]:
    *lines, _unfinished = log.read_text().split("\n")
    return [Call(*json.loads(line)) for line in lines]


def _logged(clone: Clone, folder: Path, scratch: Path) -> str:
    """The clone's command, whose log in `scratch` is there to be read from now on."""
    scratch.mkdir(parents=True, exist_ok=True)
    (scratch / LOG_NAME).write_text("")
    return clone.command(folder, scratch / LOG_NAME)


@contextmanager
def _launching(
    clone: Clone, folder: Path, scratch: Path, verb: str
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """The command and environment that put the bot to a clone, with `scratch` as its home."""
    launch = ["--launch", _logged(clone, folder, scratch), "--private"]
    # Chromium needs a short path for its socket.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as litter:
        silent = {"SDL_AUDIODRIVER": "dummy", "ALSOFT_DRIVERS": "null"}
        environment = os.environ | silent | {"FLAPPYBOT_HOME": str(scratch), "TMPDIR": litter}
        yield [sys.executable, "-m", "bot", verb, *launch], environment


@contextmanager
def opened(clone: Clone, folder: Path, scratch: Path) -> Iterator[Arena]:
    """As its user has it before the bot is started."""
    command = shlex.split(_logged(clone, folder, scratch))
    with opened_on_a_display(scratch, command, True, "") as place:
        time.sleep(2 * bool(clone.page))
        yield place


@contextmanager
def _attaching(
    clone: Clone, folder: Path, scratch: Path, verb: str
) -> Iterator[tuple[list[str], dict[str, str]]]:
    """As `_launching`, but the bot is given only the title of a window that is open."""
    with opened(clone, folder, scratch) as place:
        title = place.desktop.title(place.window)
        yield [sys.executable, "-m", "bot", verb, "--window", title], place.environment


def calibrate(clone: Clone, folder: Path, scratch: Path) -> None:
    with _launching(clone, folder, scratch, "calibrate") as (command, environment):
        subprocess.run(command, env=environment, cwd=ROOT, stdout=sys.stderr, check=True)


def attempt(
    clone: Clone,
    folder: Path,
    scratch: Path,
    pipes: float = MASTERY_PIPES,
    options: Sequence[str] = ("--train",),
    begin_by_s: float = MASTERY_S,
    longest_s: float = LONGEST_RUN_S,
) -> Result:
    """Stops at a life of `pipes`, or when none can any longer have begun in time."""
    log = scratch / LOG_NAME
    said: Said = []
    piped: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    starting = _attaching if clone.frame else _launching
    with (
        starting(clone, folder, scratch, "run") as (command, environment),
        subprocess.Popen([*command, *options], env=environment, cwd=ROOT, **piped) as bot,
    ):
        started_s = time.perf_counter()
        lines = ((time.perf_counter(), line.rstrip()) for line in bot.stdout or ())
        listener = threading.Thread(target=said.extend, args=(lines,))
        listener.start()
        while bot.poll() is None and time.perf_counter() - started_s < longest_s:
            if not _worth_going_on(read_calls(log), said, started_s + begin_by_s, pipes):
                break
            time.sleep(0.5)
        ended_s = time.perf_counter()
        bot.send_signal(signal.SIGINT)
        listener.join()
    (scratch / "bot.log").write_text("".join(f"{s - started_s:6.1f} {line}\n" for s, line in said))
    return _judge(read_calls(log), said, started_s, ended_s, pipes)


def _first(said: Said, opening: str) -> float | None:
    return next((time_s for time_s, line in said if line.startswith(opening)), None)


def _lives_in_play(calls: list[Call], said: Said, until_s: float) -> list[Life]:
    turns = [(s, line) for s, line in said if line.startswith(("Playing", "Calibrating"))]
    spells = [
        (start_s, end_s)
        for (start_s, line), (end_s, _) in pairwise([*turns, (until_s, "")])
        if line.startswith("Playing")
    ]
    return across_crashes(in_play(lives_between(calls, 0, until_s), spells))


def _worth_going_on(calls: list[Call], said: Said, deadline_s: float, pipes: float) -> bool:
    now_s = time.perf_counter()
    lives = _lives_in_play(calls, said, now_s)
    if any(life.score >= pipes for life in lives):
        return False
    hopeful = lives and not lives[-1].died and lives[-1].began_s <= deadline_s
    return bool(hopeful) or now_s <= deadline_s


def _judge(calls: list[Call], said: Said, started_s: float, ended_s: float, pipes: float) -> Result:
    calibrated_s = _first(said, "Calibrated in")
    lives = _lives_in_play(calls, said, ended_s)
    mastered = [life.began_s - started_s for life in lives if life.score >= pipes]
    reported_s = [s for s, line in said if re.match(r"Life \d+: died", line) and s < ended_s]
    missed, false = match_deaths(lives, reported_s, ended_s)
    errors = [line for s, line in said if line.startswith("flappybot:")]
    failure = ""
    if not mastered:
        crashed = any(line.startswith("Traceback") for _, line in said)
        failure = said[-1][1] if crashed else "Kept dying."
        failure = failure if calls else "The referee logged nothing."
        failure = errors[0].removeprefix("flappybot: ").split(". ")[0] if errors else failure
    return Result(
        calibrated_s and calibrated_s - started_s,
        min(mastered, default=None),
        lives,
        missed,
        false,
        sum(call.event == "misclick" for call in calls),
        failure,
    )


def attempts(games: Games, jobs: int, keep: Path | None) -> Iterator[tuple[str, Result]]:
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(jobs) as pool:
        home = (keep or Path(scratch)).resolve()
        yield from pool.map(lambda name: (name, attempt(*games[name], home / name)), games)


def _tabulate(games: Games, jobs: int, keep: Path | None) -> None:
    heading = "Game | Calibrated after | 100-pipe life begins | Pipes | Best life | Deaths"
    print_heading(f"{heading} | Deaths missed | False deaths | Cause of failure")
    results = []
    for name, result in attempts(games, jobs, keep):
        results.append(result)
        print(result.row(name), flush=True)
    times_s = [result.calibration_s for result in results if result.calibration_s] or [0.0]
    print(
        f"\nLive: {sum(bool(result.mastery_s) for result in results)} of {len(games)} mastered. "
        f"Calibration: median {statistics.median(times_s):.0f} s, longest {max(times_s):.0f} s. "
        f"Clicks on a link, exit or mode button: {sum(result.misclicks for result in results)}."
    )


@app.command()
def folder(
    clones: Annotated[Path, typer.Argument(exists=True, help="Holds a folder for each clone.")],
    names: Annotated[list[str] | None, typer.Argument(help="Only these.")] = None,
    referees: Annotated[Path, typer.Option(exists=True)] = REFEREES,
    jobs: Jobs = 1,
    keep: Keep = None,
    framed: Annotated[
        list[str] | None, typer.Option(help="This page is open in a games site, for --window.")
    ] = None,
) -> None:
    """Every clone in a folder."""
    games = clones_in(clones, names or names_in(clones), referees)
    for name, (clone, path) in clones_in(clones, framed or [], referees).items():
        games[name] = clone.in_a_tab(framed=True), path
    _tabulate(games, jobs, keep)


@app.command()
def random(first_seed: int = 9200, count: int = 10, jobs: Jobs = 1, keep: Keep = None) -> None:
    """Games of `flappybot game --random`."""
    _tabulate(random_games(first_seed, count), jobs, keep)


if __name__ == "__main__":
    app()
