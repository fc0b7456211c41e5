"""How quick and how cheap play is, live."""

import math
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import cache

import numpy as np

from benchmarks.arena import ROOT, bundled
from benchmarks.records.heat import PLAIN, Heat, run_heat
from benchmarks.records.rows import Row
from benchmarks.virtual import Measured, measure_on
from benchmarks.workbench import Setup, Workbench
from bot.window.processes import running
from bundled_game.rules import HEIGHT, Rules

SMALL, LARGE = (288, 512), ((1280, 720), (1920, 1080))


@cache
def measured_at(size: tuple[int, int] = SMALL, fps: int = 30) -> Measured:
    scale = size[1] / HEIGHT
    return measure_on(Workbench(Setup(Rules(width=round(size[0] / scale)), scale=scale, fps=fps)))


@cache
def heat_at(size: tuple[int, int], fps: int, duration_s: float, *options: str) -> Heat:
    scale = size[1] / HEIGHT
    game = bundled(scale=scale, fps=fps, width=round(size[0] / scale))
    return run_heat(game, measured_at(size, fps), duration_s, *options)


def _to_key(heat: Heat) -> str:
    return "{:.1f} / {:.1f} ms".format(*np.percentile(heat.to_key_ms, [50, 99]))


def reaction(duration_s: float) -> Iterator[Row]:
    for size in (SMALL, *LARGE):
        own, plain = heat_at(size, 30, duration_s), heat_at(size, 30, duration_s, PLAIN)
        name, times_ms = "{}x{}".format(*size), own.report["reaction_ms"]
        ratio = times_ms["p50"] / plain.report["reaction_ms"]["p50"]
        result = f"{own.reaction}; plain bot {plain.reaction}; ratio {ratio:.2f}"
        if size == SMALL:
            target, met = "1 / 3 ms", times_ms["p50"] <= 1 and times_ms["p99"] <= 3
        else:
            target, met = "ratio 0.5, p50 3 ms", ratio <= 0.5 and times_ms["p50"] <= 3
        yield Row(f"Reaction p50 / p99 at {name} (live)", target, result, met)
        yield Row(
            f"Frame to key at {name} (live)", "", f"{_to_key(own)}; plain bot {_to_key(plain)}"
        )
        scores = f"{own.pipes}, {own.deaths}; plain bot {plain.pipes}, {plain.deaths}"
        yield Row(f"Pipes in {duration_s:.0f} s at {name} (live)", "", scores)
    small, large = heat_at(SMALL, 30, duration_s), heat_at(LARGE[-1], 30, duration_s)
    yield Row(
        "Cost of tabular play at 30 fps (live)",
        "15% of a core, 300 MB",
        f"{small.core_share:.1%}, {small.peak_mb:.0f} MB",
        small.core_share <= 0.15 and small.peak_mb <= 300,
    )
    work, cost = math.prod(LARGE[-1]) / math.prod(SMALL), large.core_share / small.core_share
    result = f"{cost:.1f} times the processor, {large.peak_mb:.0f} MB"
    yield Row(
        f"A window of {work:.0f} times the pixels (live)", f"{work:.0f} times", result, cost <= work
    )


def frames_seen(duration_s: float) -> Iterator[Row]:
    for fps in (60, 120):
        heat = heat_at(SMALL, fps, duration_s)
        result = f"{heat.seen_share:.2%} of {heat.frames_shown:,}"
        yield Row(f"Frames seen at {fps} fps (live)", "99.5%", result, heat.seen_share >= 0.995)


def beside_a_busy_process(duration_s: float) -> Iterator[Row]:
    with running([sys.executable, "-c", "while True: pass"]):
        heat = heat_at(SMALL, 60, duration_s, "--train")
    yield Row(
        f"{duration_s:.0f} s of `--train` at 60 fps beside a busy process (live)",
        "p99 5 ms, no death",
        f"{heat.reaction}; {heat.pipes:,} pipes, {heat.deaths}",
        heat.report["reaction_ms"]["p99"] <= 5 and not any(life.died for life in heat.lives),
    )


def start_up(duration_s: float) -> Iterator[Row]:
    times_s = []
    for _ in range(5):
        started_s = time.perf_counter()
        subprocess.check_output([sys.executable, "-m", "bot", "--help"], cwd=ROOT)
        times_s.append(time.perf_counter() - started_s)
    help_s, first_s = statistics.median(times_s), heat_at(SMALL, 30, duration_s).first_key_s
    yield Row("`--help`", "0.3 s", f"{help_s:.2f} s", help_s <= 0.3)
    yield Row("`run` to first key, with a profile (live)", "2 s", f"{first_s:.2f} s", first_s <= 2)
