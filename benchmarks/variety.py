"""Calibrates and plays many variations of the bundled game, on the virtual clock."""

import random
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import cv2
import typer

from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.model import Model
from bundled_game.themes import ThemeName
from bundled_game.world import Rules
from calibration.failure import CalibrationFailed
from calibration.rig import Control

PLAY_S = 60


class Result(NamedTuple):
    calibration_s: float | None
    fault: str
    times_real_time: float


def draw(seed: int) -> Workbench:
    """A game that is on its start screen, in flight, or over."""
    dice = random.Random(seed)
    fps = dice.choice([24, 30, 30, 60, 60, 120])
    pace = min(1, 30 / fps) * dice.uniform(0.85, 1.25)
    rules = Rules(
        gravity=pace**2 * dice.uniform(0.85, 1.15),
        flap=-9 * pace * dice.uniform(0.85, 1.05),
        fall_cap=pace * dice.choice([10, 13, 99]),
        scroll=pace * dice.uniform(3, 6),
        gap=dice.randint(110, 150),
        spacing=dice.randint(180, 300),
    )
    setup = Setup(
        rules=rules,
        theme=dice.choice(list(ThemeName)),
        scale=dice.choice([0.75, 1, 1, 1.25, 1.5, 2]),
        fps=fps,
        seed=seed,
        delay_s=dice.choice([0.002, 0.02, 0.05, 0.09]),
        dropped=dice.choice([0, 0, 0.03]),
        flap=dice.choice([Control.SPACE, Control.SPACE, Control.UP, Control.CLICK]),
        restart=dice.choice([None, None, Control.ENTER, Control.R]),
        shortest_hold_s=dice.choice([0, 0, 0, 0.05]),
        margin_px=dice.choice([0, 0, 40, 120]),
    )
    bench = Workbench(setup)
    if dice.random() < 0.5:
        bench.down(setup.flap)
        bench.sleep(dice.uniform(0.2, 3))
    return bench


def attempt(seed: int) -> Result:
    cv2.setNumThreads(1)
    bench, wall_s = draw(seed), time.perf_counter()
    started_s = bench.now()
    try:
        profile = calibrate_on(bench)
    except CalibrationFailed as failure:
        return Result(None, str(failure), bench.now() / (time.perf_counter() - wall_s))
    calibration_s = bench.now() - started_s
    run = play_on(bench, profile, Model.solved(profile), PLAY_S, train=True)
    tally = run.outcome.tally
    flawless = len(run.scores) == 1 and not run.deaths and tally.scores == run.scores
    fault = "" if flawless else f"scores {run.scores}, counted as {tally.scores}"
    return Result(calibration_s, fault, bench.now() / (time.perf_counter() - wall_s))


def main(first_seed: int = 1000, count: int = 100, jobs: int = 2) -> None:
    seeds = range(first_seed, first_seed + count)
    with ProcessPoolExecutor(jobs) as pool:
        results = list(pool.map(attempt, seeds))
    for seed, result in zip(seeds, results, strict=True):
        if result.fault:
            print(f"seed {seed}: {result.fault}")
    times_s = [result.calibration_s for result in results if result.calibration_s]
    print(
        f"Virtual clock: {len(times_s)} of {count} calibrated (median "
        f"{statistics.median(times_s):.0f} s, longest {max(times_s):.0f} s); "
        f"{sum(not result.fault for result in results)} then flew {PLAY_S} s with no death and "
        f"an exact count; median {statistics.median(r.times_real_time for r in results):.0f} "
        "times real time."
    )


if __name__ == "__main__":
    typer.run(main)
