"""A long `run --train`, live, with forced deaths and stalls between two undisturbed spells."""

import random
import signal
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import psutil
import typer

from benchmarks.arena import Arena, arena, bundled
from benchmarks.command import print_heading
from benchmarks.truth import lives_between

# A death is forced this often, and the bot or the game is stalled once in between.
ROUND_S = 13.0
CALM_SHARE = 1 / 12


def _usage(bot: psutil.Process) -> tuple[float, int, int]:
    """Megabytes, open handles and threads, with the learner's."""
    tree = [bot, *bot.children(recursive=True)]
    megabytes = sum(process.memory_info().rss for process in tree) / 1e6
    return megabytes, sum(p.num_fds() for p in tree), sum(p.num_threads() for p in tree)


def _play(place: Arena, from_s: float, to_s: float) -> str:
    """A life that was in progress at the start counts from there."""
    before, after = (lives_between(place.truths(), 0, time_s) for time_s in (from_s, to_s))
    pipes = sum(life.score for life in after) - sum(life.score for life in before)
    return f"{pipes} / {sum(life.died for life in after) - sum(life.died for life in before)}"


def main(duration: float = 3600, seed: int = 0, log: Path | None = None) -> None:
    dice, calm_s = random.Random(seed), CALM_SHARE * duration
    with tempfile.TemporaryDirectory() as folder, arena(Path(folder), bundled(), True) as place:
        messages = log or Path(folder) / "bot.log"
        with (
            messages.open("w") as file,
            place.start("run", "--window", "flappy", "--train", messages=file) as bot,
        ):
            while "Playing" not in messages.read_text():
                assert bot.poll() is None, messages.read_text()
                time.sleep(0.2)
            started_s, process = time.perf_counter(), psutil.Process(bot.pid)
            time.sleep(calm_s)
            usages, rounds = [_usage(process)], 0
            while time.perf_counter() - started_s < duration - calm_s - 2 * ROUND_S:
                victim = psutil.Process(dice.choice([bot.pid, place.game.pid]))
                time.sleep(pause_s := dice.uniform(0, ROUND_S))
                victim.suspend()
                time.sleep(dice.uniform(0.1, 0.5))
                victim.resume()
                time.sleep(ROUND_S - pause_s)
                place.game.send_signal(signal.SIGUSR1)
                usages.append(_usage(process))
                rounds += 1
            time.sleep(started_s + duration - time.perf_counter())
            usages.append(_usage(process))
            bot.send_signal(signal.SIGINT)
            assert bot.wait() == 0, messages.read_text()
        ended_s = started_s + duration
        lives = lives_between(place.truths(), started_s, ended_s)
        waits_s = [new.began_s - (old.died_s or 0) for old, new in pairwise(lives)]
        megabytes, handles, threads = zip(*usages, strict=True)
        print_heading("Measure | Result")
        for measure, result in {
            "Deaths asked for, and stalls": f"{rounds} each",
            "Deaths": sum(life.died for life in lives),
            "Longest wait for a new life": f"{max(waits_s):.1f} s",
            "Calibrations after the first": messages.read_text().count("measured again"),
            "Memory after warm-up, and at the end": f"{megabytes[0]:.0f}, {megabytes[-1]:.0f} MB",
            "Handles, least and most": f"{min(handles)}, {max(handles)}",
            "Threads, least and most": f"{min(threads)}, {max(threads)}",
            "First calm spell: pipes / deaths": _play(place, started_s, started_s + calm_s),
            "Last calm spell: pipes / deaths": _play(place, ended_s - calm_s, ended_s),
        }.items():
            print(f"| {measure} | {result} |")


if __name__ == "__main__":
    typer.run(main)
