"""Whether cost grows faster than the work: longer recordings, and longer histories."""

import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.arena import ROOT
from benchmarks.records.reflexes import measured_at
from benchmarks.records.rows import Row
from benchmarks.virtual import play_on
from benchmarks.workbench import Setup, Workbench
from bot.play.recorder import recording_to
from bot.storage.runs import Life, Run
from calibration.store import PROFILE_NAME, ProfileFolder, write_profile

LIVES_A_RUN = 100


def _seconds(home: Path, *arguments: object) -> float:
    started_s, command = time.perf_counter(), [sys.executable, "-m", "bot", *map(str, arguments)]
    subprocess.check_output(command, env=os.environ | {"FLAPPYBOT_HOME": str(home)}, cwd=ROOT)
    return time.perf_counter() - started_s


def _tenfold(measure: str, short_s: float, long_s: float) -> Row:
    result = f"{long_s / short_s:.1f} times ({short_s:.1f} s, then {long_s:.1f} s)"
    return Row(measure, "10 times", result, long_s <= 10 * short_s)


def recordings(duration_s: float) -> Iterator[Row]:
    def replay_s(seconds: float) -> float:
        profile, bench = measured_at().profile, Workbench(Setup())
        with tempfile.TemporaryDirectory() as scratch:
            with recording_to(
                path := Path(scratch) / "recording", bench.rig(), profile
            ) as recorders:
                play_on(bench, profile, seconds, watchers=tuple(recorders))
            return _seconds(Path(scratch), "replay", path)

    short_s, long_s = replay_s(duration_s), replay_s(10 * duration_s)
    speed = 10 * duration_s / long_s
    yield Row(
        "`replay` at 288x512 against real time", "10 times", f"{speed:.1f} times", speed >= 10
    )
    yield _tenfold(f"`replay` of 10 times {duration_s:.0f} s", short_s, long_s)


def histories(lives: int) -> Iterator[Row]:
    def report_s(count: int) -> float:
        dice, start = random.Random(0), datetime(2020, 1, 1, tzinfo=UTC)
        made_up = [
            Life(
                ended=start + timedelta(minutes=n), seconds=60, score=dice.randrange(99), died=True
            )
            for n in range(count)
        ]
        with tempfile.TemporaryDirectory() as scratch:
            folder = ProfileFolder(Path(scratch) / "profiles" / "game")
            write_profile(measured_at().profile, folder.path / PROFILE_NAME)
            for first in range(0, count, LIVES_A_RUN):
                own = made_up[first : first + LIVES_A_RUN]
                scores, ended = [life.score for life in own], own[-1].ended
                Run(ended=ended, agent="q", where="live", seconds=1, scores=scores, lives=own).save(
                    folder
                )
            outputs = "--output", folder.path / "r.html", "--csv", folder.path / "r.csv"
            return _seconds(Path(scratch), "report", *outputs)

    yield _tenfold(f"`report` of 10 times {lives:,} lives", report_s(lives), report_s(10 * lives))
