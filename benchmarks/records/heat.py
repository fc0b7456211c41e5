"""One live run of a bot, timed and scored from outside."""

import json
import select
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from Xlib import X
from Xlib.display import Display

from benchmarks.arena import ROOT, Arena, arena
from benchmarks.truth import Life, Truth, lives_between
from benchmarks.virtual import Measured
from bot.window.processes import running

PLAIN = "plain"


@dataclass(frozen=True)
class Heat:
    # The bot's own JSON. Everything else is the referee's.
    report: dict[str, Any]
    lives: list[Life]
    fps: float
    # A still death screen counts too, though its frames cannot be told apart.
    frames_shown: int
    # From each frame's being handed to the display until a key reached the game.
    to_key_ms: list[float]
    # Of presses whose flap was not in the next frame.
    late_share: float
    first_key_s: float
    core_share: float
    peak_mb: float

    @property
    def reaction(self) -> str:
        return "{p50:.2f} / {p99:.2f} ms".format(**self.report["reaction_ms"])

    @property
    def seen_share(self) -> float:
        return min(1.0, int(self.report["frames"]) / self.frames_shown)

    @property
    def pipes(self) -> int:
        return sum(life.score for life in self.lives)

    @property
    def deaths(self) -> str:
        causes = Counter(self.report.get("causes", [])).most_common()
        named = ", ".join(f"{count} {cause}" for cause, count in causes)
        return f"{sum(life.died for life in self.lives)} deaths" + f" ({named})" * bool(named)


@contextmanager
def _keys_heard(place: Arena) -> Iterator[list[float]]:
    """When each key went down in the game's window."""
    times_s: list[float] = []
    with closing(Display(place.environment["DISPLAY"])) as display:
        window = display.create_resource_object("window", place.window.id)
        window.change_attributes(event_mask=X.KeyPressMask)
        display.sync()
        stop = threading.Event()

        def listen() -> None:
            while not stop.is_set():
                select.select([display], [], [], 0.2)
                now_s = time.perf_counter()
                events = [display.next_event() for _ in range(display.pending_events())]
                times_s.extend(now_s for event in events if event.type == X.KeyPress)

        listener = threading.Thread(target=listen)
        listener.start()
        try:
            yield times_s
        finally:
            stop.set()
            listener.join()


def _cost(bot: subprocess.Popen[bytes], messages: Path) -> tuple[float, float]:
    """Until it ends: the share of a core while it played, and its most megabytes, learner too."""
    process, peak_mb = psutil.Process(bot.pid), 0.0
    spent: list[tuple[float, float]] = []
    while bot.poll() is None:
        with suppress(psutil.Error):
            tree = [process, *process.children(recursive=True)]
            peak_mb = max(peak_mb, sum(member.memory_info().rss for member in tree) / 1e6)
            if spent or "Playing" in messages.read_text():
                used_s = sum(sum(member.cpu_times()[:2]) for member in tree)
                spent.append((time.perf_counter(), used_s))
        time.sleep(0.5)
    assert bot.returncode == 0, messages.read_text()
    # The last samples may be of its ending.
    seconds, used_s = np.subtract(spent[-3], spent[0])
    return used_s / seconds, peak_mb


def _late_share(truths: list[Truth], next_frames: list[int]) -> float:
    falling = [
        truths[i].bird_y >= truths[i - 1].bird_y
        for i in next_frames
        if 1 < i < len(truths) and truths[i].alive and truths[i - 1].bird_y > truths[i - 2].bird_y
    ]
    return sum(falling) / max(len(falling), 1)


def run_heat(
    game: list[str],
    measured: Measured | None,
    duration_s: float,
    *options: str,
    keep: Path | None = None,
) -> Heat:
    """`options` are those of `flappybot run`, or `PLAIN` for the plain bot."""
    with tempfile.TemporaryDirectory() as scratch, arena(keep or Path(scratch), game) as place:
        command = ["bot", "run", "--window", "flappy", "--json", *options, "--duration"]
        if PLAIN in options:
            place.desktop.bring_to_front(place.window)
            command = ["benchmarks.plain_bot", *map(str, place.desktop.bounds(place.window))]
        elif measured:
            place.store(*measured)
        messages, output = place.folder / "bot.log", place.folder / "bot.json"
        with _keys_heard(place) as keys_s, messages.open("w") as log, output.open("w") as result:
            started_s, line = time.perf_counter(), [sys.executable, "-m", *command, str(duration_s)]
            with running(line, env=place.environment, cwd=ROOT, stdout=result, stderr=log) as bot:
                core_share, peak_mb = _cost(bot, messages)
        report, truths = json.loads(output.read_text()), place.truths()
    first_s, last_s = report["clock_s"]
    shown_s = np.array([truth.time_s for truth in truths])
    next_frames = np.searchsorted(shown_s, keys_s).tolist()
    waits = [(i, key_s - shown_s[i - 1]) for i, key_s in zip(next_frames, keys_s, strict=True)]
    return Heat(
        report,
        lives_between(truths, first_s, last_s),
        1 / float(np.median(np.diff(shown_s))),
        sum(first_s <= truth.time_s <= last_s for truth in truths),
        [1000 * wait_s for i, wait_s in waits if truths[i - 1].alive],
        _late_share(truths, next_frames),
        keys_s[0] - started_s,
        core_share,
        peak_mb,
    )
