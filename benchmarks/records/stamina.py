"""How long it lives: live, on the virtual clock, and in simulators."""

import math
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks.arena import bundled
from benchmarks.command import flappybot
from benchmarks.records import exact
from benchmarks.records.heat import Heat, run_heat
from benchmarks.records.reflexes import measured_at
from benchmarks.records.rows import Row
from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.display.death_log import DeathLog
from bot.planning.solver import Solver
from bot.play.outcome import Outcome
from bot.play.scoreboard import Scoreboard
from bot.training.evaluation import poisson_interval
from bundled_game.rules import Rules
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile

LONG_LIFE, RECORD_LIFE = 3000, 28_884
FRAMES_A_PIPE = Rules.spacing / Rules.scroll
# The referee keeps every frame, so a long run is flown in legs of this many pipes.
LEG_PIPES = 5000


def _rate(pipes: int, deaths: int) -> str:
    least = pipes / poisson_interval(deaths)[1]
    return f"{pipes:,} pipes, {deaths} deaths; over {least:,.0f} a death with 97.5% confidence"


def _life_row(name: str, heat: Heat, target: int) -> Row:
    best, minutes = max(life.score for life in heat.lives), heat.frames_shown / heat.fps / 60
    result = f"{best:,}; {heat.pipes:,} pipes in {minutes:.0f} min, {heat.deaths}"
    result += f"; {heat.seen_share:.2%} of frames seen"
    return Row(f"Longest life, {name} (live)", f"{target:,}", result, best >= target)


def long_lives(duration_s: float, sourabhv: Path | None, keep: Path | None) -> Iterator[Row]:
    """Both at once, each from a cold start."""
    games = {"bundled": bundled()} | ({"sourabhv": ["sourabhv", str(sourabhv)]} if sourabhv else {})

    def row(name: str) -> Row:
        heat = run_heat(games[name], None, duration_s, "--train", keep=keep and keep / name)
        return _life_row(name, heat, LONG_LIFE)

    with ThreadPoolExecutor() as pool:
        yield from pool.map(row, games)


def sped_up(stock: Profile, fps: int) -> Profile:
    """The bundled game's speeds are per frame, so at another rate only its times change."""
    faster = fps * stock.physics.frame_s
    times = {
        "frame_s": 1 / fps,
        "delay_s": 1 / fps,
        "scroll_px_s": faster * stock.physics.scroll_px_s,
    }
    controls = stock.controls.model_copy(update={"hold_s": stock.controls.hold_s / faster})
    physics = stock.physics.model_copy(update=times)
    return stock.model_copy(update={"physics": physics, "controls": controls})


def fastest_life(duration_s: float, fps: int, keep: Path | None) -> Iterator[Row]:
    fast = measured_at()._replace(profile=sped_up(measured_at().profile, fps))
    heat = run_heat(bundled(fps=fps), fast, duration_s, keep=keep and keep / "fastest")
    yield _life_row(f"bundled at {heat.fps:.0f} fps", heat, RECORD_LIFE)


def as_live(heat: Heat) -> Setup:
    """The virtual clock with the timing that this run had."""
    usual_ms, worst_ms = np.percentile(heat.to_key_ms, [50, 99])
    return Setup(
        delay_s=usual_ms / 1000,
        jitter_s=(worst_ms - usual_ms) / 1000,
        late=heat.late_share,
        dropped=1 - heat.seen_share,
    )


def virtual_life(setup: Setup, pipes: int, keep: Path | None) -> Iterator[Row]:
    cv2.setNumThreads(1)
    profile, scoreboard = calibrate_on(Workbench(setup)), Scoreboard()
    passed, deaths, legs = 0, 0, math.ceil(pipes / LEG_PIPES)
    leg_s = (pipes / legs + 10) * FRAMES_A_PIPE / setup.fps
    with tempfile.TemporaryDirectory() as scratch:
        folder = ProfileFolder((keep or Path(scratch)) / "virtual")
        death_log = DeathLog(scoreboard, folder, "q", profile, lambda: profile.physics)
        with closing(death_log):
            for leg in range(legs):
                bench = Workbench(replace(setup, seed=setup.seed + 1 + leg))
                outcome = Outcome(bench.now(), bench.now(), scoreboard=scoreboard)
                run = play_on(bench, profile, leg_s, watchers=(death_log,), resumed=outcome)
                passed, deaths = passed + sum(run.scores), deaths + run.deaths
    causes = Counter(life.cause for life in scoreboard.lives if life.cause).most_common()
    timing = (
        f"delay {1000 * setup.delay_s:.1f} ms, jitter {1000 * setup.jitter_s:.1f} ms, "
        f"{setup.late:.1%} late, {setup.dropped:.2%} dropped"
    )
    result = "; ".join([_rate(passed, deaths), *(f"{n} {cause}" for cause, n in causes), timing])
    yield Row("Pipes a death (virtual clock)", "30,000", result, passed / max(deaths, 1) >= 30_000)


def virtual_speed(duration_s: float) -> Iterator[Row]:
    cv2.setNumThreads(1)
    profile, bench = measured_at().profile, Workbench(Setup())
    started_s = time.process_time()
    play_on(bench, profile, duration_s)
    speed = duration_s / (time.process_time() - started_s)
    yield Row("The virtual clock against real time", "20 times", f"{speed:.1f} times", speed >= 20)


def exact_state(pipes: int, every_px: int) -> Iterator[Row]:
    started_s = time.perf_counter()
    solver = Solver(exact.exact_profile())
    solving_s = time.perf_counter() - started_s
    passed, deaths = exact.fly(solver, pipes, seed=0, every_px=every_px)
    yield Row(
        "Pipes a death, exact state (simulator)",
        "20 million, after 10 s",
        f"{_rate(passed, deaths)}; ready in {solving_s:.2f} s",
        passed / max(deaths, 1) >= 20e6 and solving_s <= 10,
    )


def late_presses(training_s: float, cap: int) -> Iterator[Row]:
    stock = measured_at().profile
    physics = stock.physics.model_copy(update={"late_share": 0.1})
    agents = {"q": (), "q-classic": ("--recipe", "classic"), "rule": None}

    def flown(name: str) -> tuple[int, int]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "profiles" / "game" / PROFILE_NAME
            write_profile(stock.model_copy(update={"physics": physics}), path)
            if (options := agents[name]) is not None:
                flappybot(Path(folder), "train", *options, "--duration", training_s)
            limits = "--seeds", 20 if name == "q" else 200, "--cap", cap
            row: dict[str, Any] = flappybot(Path(folder), "evaluate", "--agent", name, *limits)
        (row,) = row["agents"]
        return sum(row["scores"]), len(row["scores"]) - row["capped"]

    with ThreadPoolExecutor(2) as pool:
        counts = list(pool.map(flown, agents))
    own, classic, rule = (pipes / max(deaths, 1) for pipes, deaths in counts)
    yield Row(
        f"Pipes a death after {training_s:.0f} s, a tenth of presses late (simulator)",
        "100 times the classic table",
        f"{own / classic:.0f} times: {_rate(*counts[0])}; classic {classic:.1f}; rule {rule:.1f}",
        own >= 100 * classic,
    )
