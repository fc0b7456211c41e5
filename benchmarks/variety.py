"""Calibrates and plays games of `flappybot game --random`, on the virtual clock."""

import math
import random
import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Annotated, NamedTuple

import cv2
import typer

from benchmarks.truth import MASTERY_PIPES, MASTERY_S, in_play, lives_between, match_deaths
from benchmarks.virtual import calibrate_on, calibration_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.play.outcome import Outcome, Turn, Watcher
from bot.play.recalibration import play_and_recalibrate
from bundled_game.chance import draw_design, plain_design
from bundled_game.world import Stage
from calibration.control.rig import Stopped
from calibration.profile import Profile
from vision.errors import UserError

LONGEST_RUN_S = 900.0


class Result(NamedTuple):
    calibration_s: float | None
    # When the life that was mastered began.
    mastery_s: float | None
    fault: str
    misclicks: int
    pipes: int = 0
    deaths: int = 0
    missed_deaths: int = 0
    false_deaths: int = 0


def draw(seed: int, launched: bool = True, is_plain: bool = False) -> Workbench:
    """The game, behind some delay and jitter, a moment after it was opened."""
    dice = random.Random(-seed)
    setup = Setup(
        design=plain_design(random.Random(seed)) if is_plain else draw_design(seed),
        seed=seed,
        launched=launched,
        delay_s=dice.choice([0.002, 0.002, 0.02, 0.05]),
        jitter_s=dice.choice([0.002, 0.002, 0.008]),
        dropped=dice.choice([0, 0, 0.02]),
    )
    bench = Workbench(setup)
    bench.sleep(dice.uniform(0, 3))
    return bench


class Umpire:
    """Ends the run once mastery is reached or out of reach, and the deaths asked for are done.

    It brings those about by ignoring the player, at a different point of each life.
    """

    def __init__(self, bench: Workbench, deadline_s: float, pipes: int, deaths: int) -> None:
        self._bench, self._deadline_s, self._pipes, self._deaths = bench, deadline_s, pipes, deaths
        self.mastered = False
        self.reported_s: list[float] = []
        self._dice, self._doom_s = random.Random(0), 0.0
        self._life, self._began_s = -1, 0.0

    def __call__(self, turn: Turn) -> None:
        frame, scene = turn.frame, turn.scene
        bench, world, now_s = self._bench, self._bench.world, frame.time_s
        flying = world.stage is Stage.FLYING
        if scene.ending and scene.ending.died:
            self.reported_s.append(now_s)
        if flying and world.lives != self._life:
            self._life, self._began_s = world.lives, now_s
            self._doom_s = now_s + self._dice.uniform(1, 7)
            self._deaths -= self.mastered
        self.mastered |= world.score >= self._pipes
        bench.deaf = self.mastered and flying and now_s > self._doom_s
        hopeless = (self._began_s if flying else now_s) > self._deadline_s
        if self._deaths <= 0 if self.mastered else hopeless:
            raise Stopped


def attempt(
    seed: int, pipes: int = MASTERY_PIPES, deaths: int = 0, watchers: Sequence[Watcher] = ()
) -> Result:
    cv2.setNumThreads(1)
    bench = draw(seed)
    started_s = bench.now()
    try:
        calibration = calibration_on(bench, is_rough=True)
    except UserError as failure:
        return Result(None, None, str(failure).split(". ")[0], bench.cabinet.misclicks)
    calibration_s = bench.now() - started_s
    umpire = Umpire(bench, started_s + MASTERY_S, pipes, deaths)
    spells: list[tuple[float, float]] = []

    def play_by(profile: Profile, unproven: bool, resumed: Outcome | None) -> Outcome:
        began_s = bench.now()
        run = play_on(
            bench,
            profile,
            LONGEST_RUN_S,
            train=True,
            watchers=(*watchers, umpire),
            resumed=resumed,
            unproven=unproven,
            pilot=None if spells else calibration.pilot,
        )
        spells.append((began_s, run.outcome.ended_s))
        return run.outcome

    outcome = play_and_recalibrate(
        bench.rig(), calibration.profile, True, play_by, lambda sign: calibrate_on(bench)
    )
    lives = in_play(lives_between(bench.truths, 0, outcome.ended_s), spells)
    scores = [life.score for life in lives]
    fault = "" if umpire.mastered else f"scores {scores} {outcome.failure or ''}"
    return Result(
        calibration_s,
        next((life.began_s - started_s for life in lives if life.score >= pipes), None),
        fault,
        bench.cabinet.misclicks,
        sum(life.score for life in lives),
        sum(life.died for life in lives),
        *match_deaths(lives, umpire.reported_s, outcome.ended_s),
    )


def main(
    first_seed: int = 8000,
    count: int = 100,
    pipes: Annotated[int, typer.Option(help="The life that counts as mastery.")] = MASTERY_PIPES,
    deaths: Annotated[int, typer.Option(help="Deaths forced after it, to be detected.")] = 4,
    jobs: int = 2,
) -> None:
    seeds, results = range(first_seed, first_seed + count), []
    with ProcessPoolExecutor(jobs) as pool:
        attempts = pool.map(partial(attempt, pipes=pipes, deaths=deaths), seeds)
        for seed, result in zip(seeds, attempts, strict=True):
            results.append(result)
            if result.fault or result.misclicks or result.missed_deaths or result.false_deaths:
                print(f"seed {seed}: {result}", flush=True)
    times_s = [result.calibration_s for result in results if result.calibration_s]
    misclicks, passed, died, missed, false = map(sum, zip(*(r[3:] for r in results), strict=True))
    mastered_s = [result.mastery_s or math.inf for result in results]
    print(
        f"Virtual clock: {sum(not result.fault for result in results)} of {count} mastered, by a "
        f"life that began after a median of {statistics.median(mastered_s):.0f} s. "
        f"{len(times_s)} calibrated: median {statistics.median(times_s):.0f} s, longest "
        f"{max(times_s):.0f} s. {died - missed} of {died} deaths detected; {false} false in "
        f"{passed} pipes. Clicks on a link, exit or mode button: {misclicks}."
    )


if __name__ == "__main__":
    typer.run(main)
