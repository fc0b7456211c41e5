"""Live: a user changes what the game's own browser window shows, and later brings the game back."""

import json
import random
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import cv2
import typer
from Xlib import X
from Xlib.ext import xtest

from benchmarks.arena import Arena, opened_on_a_display, wait_for_line
from benchmarks.browser import PAGES, chromium, serving
from benchmarks.bystander import Bystander
from benchmarks.command import print_heading
from benchmarks.press_log import Press, press_log
from vision.capture.recording import Recording
from vision.picture import Image, Point, Rect, differs

SIZE = 900, 760
# Places in the window. The page leaves out the corner in which links are previewed.
GAME_TAB, OTHER_TAB, ADDRESS, MARGIN = (130, 20), (370, 20), (450, 62), (100, 300)
PAGE, CANVAS = Rect(8, 92, 860, 500), Rect(270, 112, 340, 470)
CHANGES = (
    "tab by key",
    "tab by click",
    "address bar by key",
    "address bar by click",
    "context menu",
    "find bar",
    "bookmark dialog",
    "page's dialog",
    "scroll",
    "zoom",
)
# All that the bot may send, as the display and as the page name it.
BOTS_INPUTS = {
    "space": "Space",
    "Up": "ArrowUp",
    "Return": "Enter",
    "r": "KeyR",
    "F5": "F5",
    "button 1": "button 0",
}
# The page reports a press within this long.
REPORT_S = 0.5
RETURN_LIMIT_S = 20.0


class Browser:
    """The game in one tab and a mail in another, both titled "flappy", and their user."""

    def __init__(self, stack: ExitStack, folder: Path) -> None:
        self._pages = {name: (PAGES / name).read_bytes() for name in ("game.html", "other.html")}
        self._pages["orders"] = b""
        self.taken: list[Press] = []
        self._clicks: list[Press] = []
        self.alive = False
        # When each change was made, and what it was.
        self.made = [(0.0, "the start")]
        site = stack.enter_context(serving(folder, self._pages, self._hear))
        urls = f"{site}/game.html", f"{site}/other.html#mail"
        command = chromium(urls, SIZE, True, str(folder / "browser"))
        self.place: Arena = stack.enter_context(
            opened_on_a_display(folder, command, True, "flappy")
        )
        display = self.place.environment["DISPLAY"]
        self.user = stack.enter_context(closing(Bystander(display)))
        self._presses = stack.enter_context(press_log(display))

    def _hear(self, posted: bytes) -> None:
        kind, news = json.loads(posted)
        if kind == "took":
            self.taken.append(Press(time.perf_counter(), news))
        elif kind == "asked":
            asked_s = time.perf_counter() - (time.time() - news / 1000)
            self.made.append((asked_s, "the page's call for its dialog"))
        else:
            self.alive = news

    def strays(self) -> list[Press]:
        """The bot's presses that the game did not take."""
        time.sleep(0.5)
        accounted, strays = sorted(self.taken + self._clicks), []
        for press in self._presses:
            if name := BOTS_INPUTS.get(press.name):
                near = (p for p in accounted if -0.1 < p.time_s - press.time_s < REPORT_S)
                if match := next((other for other in near if other.name == name), None):
                    accounted.remove(match)
                else:
                    strays.append(press)
        return strays

    def shortcut(self, key: str) -> None:
        self.user.key("Control_L", X.KeyPress)
        self.user.key(key)
        self.user.key("Control_L", X.KeyRelease)

    def click(self, point: Point, button: int = 1, times: int = 1) -> None:
        left, top, *_ = self.place.desktop.bounds(self.place.window)
        # In one batch, so that the bot cannot take the pointer in between.
        xtest.fake_input(self.user.display, X.MotionNotify, x=left + point[0], y=top + point[1])
        for event in times * (X.ButtonPress, X.ButtonRelease):
            xtest.fake_input(self.user.display, event, button)
        self.user.display.sync()
        self._clicks += [Press(time.perf_counter(), "button 0")] * (button == 1)

    def escape(self) -> None:
        self.user.key("Escape")

    def ask(self) -> None:
        self._pages["orders"] = b"ask"
        time.sleep(0.45)
        self._pages["orders"] = b""

    @contextmanager
    def changed(self, kind: str) -> Iterator[None]:
        key, click, escape = self.shortcut, self.click, self.escape
        ways: dict[str, tuple[Callable[[], None], Callable[[], None]]] = {
            "tab by key": (lambda: key("2"), lambda: key("1")),
            "tab by click": (lambda: click(OTHER_TAB), lambda: click(GAME_TAB)),
            "address bar by key": (lambda: key("l"), escape),
            "address bar by click": (lambda: click(ADDRESS), escape),
            "context menu": (lambda: click(MARGIN, 3), escape),
            "find bar": (lambda: key("f"), escape),
            "bookmark dialog": (lambda: key("d"), escape),
            "page's dialog": (self.ask, escape),
            "scroll": (lambda: click(MARGIN, 5, 2), lambda: click(MARGIN, 4, 5)),
            "zoom": (lambda: key("equal"), lambda: key("0")),
        }
        do, undo = ways[kind]
        self.made.append((time.perf_counter(), kind))
        do()
        yield
        undo()

    def is_played_again(self) -> bool:
        """Whether the bot flaps for a living bird within the limit."""
        limit_s, before = time.perf_counter() + RETURN_LIMIT_S, len(self.taken)
        while not (self.alive and any(press.name == "Space" for press in self.taken[before:])):
            if time.perf_counter() > limit_s:
                return False
            time.sleep(0.02)
        return True


def is_foreign(image: Image, first: Image) -> bool:
    """The page round the game has changed, or something pale lies over the game."""
    changed = differs(image, first)
    CANVAS.grown(24).crop(changed)[:] = 0
    pale = cv2.inRange(CANVAS.crop(image), (215, 215, 215, 0), (255, 255, 255, 255))
    return cv2.countNonZero(PAGE.crop(changed)) + cv2.countNonZero(pale) > 50


def sitting(
    folder: Path, in_calibration: Sequence[str], later: Sequence[str], seed: int
) -> Counter[str]:
    """One first run, which the user starts with one flap."""
    dice, counts, recording = random.Random(seed), Counter[str](), folder / "recording"
    with ExitStack() as stack:
        browser = Browser(stack, folder)
        run = "run", "--window", "flappy", "--train", "--record", str(recording)
        bot = stack.enter_context(browser.place.start(*run))
        stack.callback(bot.kill)
        wait_for_line(bot, "Paused. Nothing yet shows")
        browser.user.key("space")
        wait_for_line(bot, "Taking over")

        def disturb(kinds: Sequence[str], longest_s: float, phase: Callable[[], str]) -> None:
            for kind in kinds:
                # Half come while the bird is being brought back from the change before.
                time.sleep(dice.choice([0, dice.uniform(0, longest_s)]))
                counts[phase()] += 1
                with browser.changed(kind):
                    time.sleep(dice.uniform(0.3, 3))
                if dice.random() < 0.5 or kind is kinds[-1]:
                    counts["returns"] += 1
                    counts["resumed"] += browser.is_played_again()
                else:
                    time.sleep(dice.uniform(0.6, 1.6))

        disturb(in_calibration, 8, lambda: "calibration")
        wait_for_line(bot, "Playing")
        time.sleep(1)
        disturb(later, 3, lambda: "play" if browser.alive else "restart")
        bot.send_signal(signal.SIGINT)
        _, messages = bot.communicate(timeout=30)
        assert bot.returncode == 0, messages
        counts.update(strays=len(strays := browser.strays()), presses=len(browser.taken))
        for stray in strays:
            made_s, kind = max(change for change in browser.made if change[0] < stray.time_s)
            print(f"{stray.name} went astray {stray.time_s - made_s:.3f} s after {kind}")
    first = None
    for frame in Recording(recording).frames():
        if frame.image is not None:
            first = frame.image if first is None else first
            counts.update(frames=1, foreign=is_foreign(frame.image, first))
    return counts


def main(changes: int = 100, seed: int = 0) -> None:
    dice, counts = random.Random(seed), Counter[str]()
    for _ in range(changes // 20):
        kinds = dice.sample(2 * CHANGES, 20)
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            counts.update(sitting(Path(folder), kinds[:6], kinds[6:], dice.getrandbits(32)))
    print_heading("Live | Count")
    for name, count in sorted(counts.items()):
        print(f"| {name} | {count} |")


if __name__ == "__main__":
    typer.run(main)
