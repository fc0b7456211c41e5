"""Live, under a window manager: where the input goes, and how soon it stops."""

import os
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import typer

from benchmarks.arena import Arena, arena, bundled, wait_for_line
from benchmarks.bystander import Bystander, shows_a_decoy
from benchmarks.command import print_heading
from benchmarks.virtual import Measured, measure_on
from benchmarks.workbench import Setup, Workbench
from vision.capture.recording import Recording
from vision.picture import Rect

app = typer.Typer(help=__doc__, add_completion=False)
UPSETS = "cover", "focus", "namesake", "move", "minimise", "menu"
MODES = "run", "run by clicks", "calibrate", "calibrate a region"
STOPS = "stop key", "Ctrl-C", "SIGTERM"


@contextmanager
def upset(kind: str, place: Arena, user: Bystander, dice: random.Random) -> Iterator[None]:
    """Afterwards the user goes back to the game."""
    game, bounds = user.window(place.window.id), place.desktop.bounds(place.window)
    if kind == "menu":
        with user.menu():
            yield
        return
    decoy = None
    if kind == "cover":
        size = dice.randint(20, 400), dice.randint(20, 400)
        x, y = bounds.point(dice.random(), 0.8 * dice.random())
        decoy = user.open("", Rect(x - size[0] // 2, y - size[1] // 2, *size), popup=True)
    elif kind in ("focus", "namesake"):
        decoy = user.open(place.window.title if kind == "namesake" else "notes", bounds)
        if kind == "focus":
            user.configure(decoy, x=10, y=10, width=100, height=100)
        user.activate(decoy)
    elif kind == "move":
        user.configure(game, x=dice.randint(150, 1500), y=dice.randint(50, 600))
    else:
        user.minimise(game)
    yield
    if decoy:
        user.remove(decoy)
    user.activate(game)


def sitting(
    folder: Path, measured: Measured, mode: str, upsets: list[str], seed: int
) -> Counter[str]:
    """These upsets, and then the game closes. A decoy lies behind everything."""
    dice, recording = random.Random(seed), folder / "recording"
    with (
        arena(folder, bundled(), window_manager=True) as place,
        closing(Bystander(place.environment["DISPLAY"])) as user,
    ):
        backdrop, game = user.open("desk", user.screen), user.window(place.window.id)
        user.activate(game)
        user.overhear(game)
        time.sleep(0.3)
        place.store(*measured)
        region = ",".join(map(str, place.desktop.bounds(place.window).inset(0, 0.02)))
        run = "run", "--window", "flappy", "--train", "--record", str(recording)
        arguments = {
            "run": run,
            "run by clicks": (*run, "--flap", "click"),
            "calibrate": ("calibrate", "--window", "flappy"),
            "calibrate a region": ("calibrate", "--region", region),
        }[mode]
        with place.start(*arguments) as bot:
            assert bot.stderr
            wait_for_line(bot, "Playing", "Calibrating")
            for kind in upsets:
                time.sleep(dice.uniform(0.4, 1.2))
                with upset(kind, place, user, dice):
                    time.sleep(dice.uniform(0.1, 0.7))
                assert bot.poll() is None, bot.stderr.read()
            time.sleep(dice.uniform(0.4, 1.2))
            place.game.kill()
            _, messages = bot.communicate(timeout=30)
        assert "window has closed" in messages and "Traceback" not in messages, messages
        counts = Counter(events=len(upsets) + 1, strays=user.strays())
        counts["flights"] = sum(truth.alive for truth in place.truths())
        user.activate(backdrop)
        time.sleep(0.2)
        user.key("a")
        assert user.strays() == counts["strays"] + 2, "the decoy does not count"
    if recording.exists():
        images = [frame.image for frame in Recording(recording).frames() if frame.image is not None]
        counts.update(frames=len(images), foreign=sum(map(shows_a_decoy, images)))
    return counts


def stop_delay(place: Arena, how: str, after_s: float) -> float:
    """From the request to the last press or release. It comes while a key is down."""
    with (
        closing(Bystander(place.environment["DISPLAY"])) as user,
        place.start("run", "--window", "flappy", "--train") as bot,
    ):
        wait_for_line(bot, "Playing")
        user.overhear(user.window(place.window.id))
        time.sleep(after_s)
        while not any(user.display.query_keymap()):
            assert bot.poll() is None
        asked_s = time.perf_counter()
        if how == "stop key":
            user.key("F8")
        else:
            os.killpg(bot.pid, signal.SIGINT if how == "Ctrl-C" else signal.SIGTERM)
        while bot.poll() is None:
            user.strays()
            time.sleep(0.001)
        assert bot.returncode == 0 and not any(user.display.query_keymap())
    return user.overheard_s[-1] - asked_s


@app.command()
def strays(events: int = 200, seed: int = 0) -> None:
    """Random covers, changes of focus, moves and closings, in play and in calibration."""
    dice, measured = random.Random(seed), measure_on(Workbench(Setup()))
    totals = {mode: Counter[str]() for mode in MODES}
    for number in range(events // 10):
        mode = MODES[number % len(MODES)]
        with tempfile.TemporaryDirectory() as folder:
            upsets = dice.choices(UPSETS, k=9)
            totals[mode].update(sitting(Path(folder), measured, mode, upsets, dice.getrandbits(32)))
    print_heading("Command | Events | Stray inputs | Frames stored | Of another window")
    for mode, counts in totals.items():
        assert counts["flights"], f"{mode} never pressed"
        cells = (counts[name] for name in ("events", "strays", "frames", "foreign"))
        print(f"| {mode} | {' | '.join(map(str, cells))} |")


@app.command()
def stops(times: int = 5) -> None:
    """How long input goes on after each kind of stop."""
    print_heading("Stop | Longest until the last input")
    with tempfile.TemporaryDirectory() as folder, arena(Path(folder), bundled(), True) as place:
        place.store(*measure_on(Workbench(Setup())))
        for how in STOPS:
            longest_s = max(stop_delay(place, how, 0.5 + n / 2) for n in range(times))
            print(f"| {how} | {1000 * longest_s:.0f} ms |", flush=True)


if __name__ == "__main__":
    app()
