"""Which games that are already open start unaided, and which after one flap by the user."""

import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import cv2
import typer
from Xlib import XK, X
from Xlib.ext import xtest

from benchmarks import variety
from benchmarks.arena import Arena
from benchmarks.bystander import Bystander
from benchmarks.clones import LOG_NAME, Clone, clones_in, names_in, opened, read_calls
from benchmarks.command import print_heading
from benchmarks.truth import in_play, lives_between
from benchmarks.virtual import calibrate_on
from benchmarks.workbench import Workbench
from bundled_game.cabinet import Page
from bundled_game.design import BIRD, BUTTON, FLAP, NOTHING, Death
from bundled_game.world import Stage
from calibration.control.guard import PROBING
from calibration.control.inputs import Control
from vision.desktop import WindowClosed
from vision.errors import UserError
from vision.picture import Rect

app = typer.Typer(help=__doc__, add_completion=False)
# The user waits this long for the bot to try something, and then for it to take over.
WAIT_S = 5.0
# Where the games site has its frame in the window.
FRAME_AT = 29, 167
UNAIDED, AIDED, NEVER = "unaided", "after one flap", "not started"
EXITS = "exits or never restarts, so needs --launch"


def start_a_life(bench: Workbench) -> None:
    """As a user would: through the menus, and then one flap."""
    cabinet, world, rig = bench.cabinet, bench.world, bench.rig()
    flap, middle = Control(cabinet.design.wiring.flaps[0]), cabinet.field.center
    plain = cabinet.field.right - 12, middle[1]

    def press(control: Control, point: tuple[int, int] = plain) -> None:
        bench.user_press(control, point if control is Control.CLICK else None)

    def wait(seconds: float) -> None:
        until_s = bench.now() + seconds
        while bench.now() < until_s:
            rig.next_frame()

    if cabinet.design.wiring.needs_focus:
        press(Control.CLICK)
        wait(0.3)
    for _ in range(200):
        waiting = world.stage is Stage.READY and cabinet.design.cycle.start.name == "FLAP"
        airborne = world.stage is Stage.FLYING and world.motion.step >= 0 and world.bird_y < 300
        if cabinet.page is Page.GAME and (waiting or (airborne and cabinet.stage_s > 0.15)):
            press(flap)
            return
        if (way := cabinet.way_on) == BUTTON:
            press(Control.CLICK, cabinet.buttons[cabinet.design.cycle.way_on].center)
        elif way == BIRD:
            press(Control.CLICK, cabinet.bird.center)
        elif way:
            press(flap if way == FLAP else Control(way))
        wait(0.2 if way else 0.05)


def is_found_within(bench: Workbench, seconds: float) -> bool:
    rig, until_s = bench.rig(), bench.now() + seconds
    while bench.now() < until_s and not rig.guard.found:
        rig.next_frame()
    return rig.guard.found


def starts_unaided(bench: Workbench) -> bool:
    rig = bench.rig()
    is_found_within(bench, WAIT_S)
    while rig.guard.obstacle == PROBING:
        rig.next_frame()
    return rig.guard.found


def start_of(seed: int) -> tuple[str, bool]:
    """How the bot came to take over, and whether it then calibrated."""
    cv2.setNumThreads(1)
    bench, how = variety.draw(seed, launched=False), UNAIDED
    if (cycle := bench.cabinet.design.cycle).death is Death.EXIT or cycle.restart == NOTHING:
        return EXITS, False
    if not starts_unaided(bench):
        start_a_life(bench)
        how = AIDED if is_found_within(bench, WAIT_S) else NEVER
    with suppress(UserError):
        return how, how != NEVER and bool(calibrate_on(bench))
    return how, False


@app.command()
def random(first_seed: int = 8000, count: int = 100, jobs: int = 2) -> None:
    """Games of `flappybot game --random`, on the virtual clock."""
    seeds = range(first_seed, first_seed + count)
    with ProcessPoolExecutor(jobs) as pool:
        results = dict(zip(seeds, pool.map(start_of, seeds), strict=True))
    print_heading("Start | Games | Of those, calibrated | Seeds that were not")
    for how, games in sorted(Counter(how for how, _ in results.values()).items()):
        failed = [seed for seed, result in results.items() if result == (how, False)]
        print(f"| {how} | {games} | {games - len(failed)} | {' '.join(map(str, failed))} |")


def _start_live(place: Arena, clone: Clone, play_s: float) -> str:
    said, log = place.folder / "said.txt", place.folder / LOG_NAME

    def says(text: str, seconds: float) -> bool:
        limit_s = time.perf_counter() + seconds
        while text not in said.read_text() and time.perf_counter() < limit_s:
            time.sleep(0.05)
        return text in said.read_text()

    title = place.desktop.title(place.window)
    with (
        closing(Bystander(place.environment["DISPLAY"])) as user,
        said.open("w") as messages,
        place.start("run", "--window", title, "--train", messages=messages) as bot,
    ):
        says("Paused", 20)
        says("Taking over", WAIT_S)
        while said.read_text().rstrip().endswith(PROBING) and bot.poll() is None:
            time.sleep(0.05)
        how = UNAIDED
        if not says("Taking over", 0):
            window = place.desktop.bounds(place.window)
            game = Rect(*FRAME_AT, *clone.frame).moved(*window[:2]) if clone.frame else window
            user.move_pointer(game.point(*clone.middle))
            _await_a_new_life(log)
            for step in clone.way_in:
                # A frame hears no key until it has been clicked.
                if clone.frame and step in {"space", "Return"}:
                    _press(user, "click")
                _press(user, step)
            how = AIDED if says("Taking over", WAIT_S) else NEVER
        playing = how != NEVER and play_s and says("Playing", 90)
        began_s = time.perf_counter()
        time.sleep(play_s if playing else 0)
        bot.terminate()
    lives = in_play(
        lives_between(read_calls(log), 0, began_s + play_s), [(began_s, began_s + play_s)]
    )
    scores = " ".join(str(life.score) for life in lives)
    if play_s and not playing:
        scores = said.read_text().splitlines()[-1][:90]
    return f"{how} | {scores}"


def _await_a_new_life(log: Path) -> None:
    """In a game that keeps starting over by itself, a user flaps early in a life."""
    limit_s, calls = time.perf_counter() + 3, read_calls(log)
    while calls and calls[-1].alive and time.perf_counter() < limit_s:
        if (now := read_calls(log)) != calls and now[-1].alive:
            time.sleep(0.35)
            return
        time.sleep(0.02)


def _press(user: Bystander, step: str | float) -> None:
    if not isinstance(step, str):
        time.sleep(step)
        return
    clicks = step == "click"
    detail = X.Button1 if clicks else user.display.keysym_to_keycode(XK.string_to_keysym(step))
    # Held, for the games that poll.
    for event in (X.ButtonPress, X.ButtonRelease) if clicks else (X.KeyPress, X.KeyRelease):
        xtest.fake_input(user.display, event, detail)
        user.display.sync()
        time.sleep(0.06)


@app.command()
def folder(
    clones: Annotated[Path, typer.Argument(exists=True, help="Holds a folder for each clone.")],
    names: Annotated[list[str] | None, typer.Argument(help="Only these.")] = None,
    play_s: Annotated[float, typer.Option(help="Then calibrate, and play for this long.")] = 0,
    framed: Annotated[bool, typer.Option(help="Pages lie within a games site.")] = False,
) -> None:
    """Clones, live, by `--window`. Pages are in a browser with tabs."""
    print_heading("Game | Start | Lives, by the referee")
    for name, (clone, path) in clones_in(clones, names or names_in(clones)).items():
        cells, shown = f"{EXITS} |", clone.in_a_tab(framed)
        with (
            suppress(WindowClosed),
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            opened(shown, path, Path(scratch)) as place,
        ):
            cells = _start_live(place, shown, play_s)
        print(f"| {name} | {cells} |", flush=True)


if __name__ == "__main__":
    app()
