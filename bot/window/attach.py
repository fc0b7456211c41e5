"""Finds or starts the game, builds a rig on its window, and takes it all down again."""

import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

import cv2
from rich.prompt import IntPrompt

from bot import terminal
from bot.window.buttons import STOP_KEY, LiveButtons
from bot.window.launch import LaunchedGame, RelaunchingScreen
from bot.window.pauses import Pauses
from bot.window.processes import private_display, running
from bot.window.signals import handle_stop_signals
from calibration.control.rig import Rig
from calibration.profile import Profile, WindowIdentity
from vision.capture import selection
from vision.capture.camera import WallClock
from vision.capture.grabber import Grabber, require_capture
from vision.capture.live_screen import LiveScreen
from vision.capture.selection import Target
from vision.desktop import Desktop, open_desktop
from vision.errors import UserError
from vision.picture import Rect

# A frame gives up the interpreter at dozens of library calls. Beside a busy thread it waits this
# long to get it back at each, and the usual 5 ms would add up to several frames.
SWITCH_S = 0.0002


@dataclass(frozen=True)
class Where:
    """How to get at the game."""

    title: str | None = None
    region: Rect | None = None
    # A shell command that starts it.
    launch: str | None = None
    # On a display of its own, which is invisible unless it is nested.
    private: bool = False
    nested: bool = False
    # From inside another program, whose handling of signals is left alone.
    in_program: bool = False


def identity_of(target: Target) -> WindowIdentity:
    names = {"title": target.window.title, "application": target.window.application}
    return WindowIdentity(**names, size_px=target.size, region_px=target.region)


@dataclass(frozen=True)
class Game:
    desktop: Desktop
    target: Target
    launched: LaunchedGame | None
    where: Where

    @property
    def how_to_stop(self) -> str:
        # The user's keys do not reach a private display.
        return "Ctrl-C stops." if self.where.private else f"{STOP_KEY} or Ctrl-C stops."

    @property
    def identity(self) -> WindowIdentity:
        return identity_of(self.target)

    def fitted_to(self, profile: Profile) -> Game | None:
        """Cut to the profile's region, unless that was measured at another size."""
        if profile.window.size_px != self.target.size:
            return None
        return replace(self, target=replace(self.target, region=profile.window.region_px))


@contextmanager
def opened(
    where: Where, usual: Callable[[], WindowIdentity | None] = lambda: None
) -> Iterator[Game]:
    """With nothing else to go by, the window is the usual one, or the user picks it."""
    with ExitStack() as stack:
        # Exit through the context managers, which end the game and the display.
        if not where.in_program:
            handle_stop_signals(stack, lambda number: sys.exit(128 + number))
        if where.private:
            stack.enter_context(private_display(where.nested))
        desktop, launched = stack.enter_context(closing(open_desktop())), None
        desktop.require_permissions()
        if not where.launch:
            require_capture(desktop)
        if where.launch:
            launched = stack.enter_context(
                closing(LaunchedGame(desktop, where.launch, where.title))
            )
            target = launched.first_window()
            require_capture(desktop)
        elif where.region:
            target = selection.by_region(desktop, where.region)
        elif where.title is not None:
            target = selection.by_title(desktop, where.title)
        elif stored := usual():
            target = selection.by_title(desktop, stored.title, stored.application)
        else:
            target = _offer_windows(desktop)
        yield Game(desktop, target, launched, where)


@contextmanager
def attached(game: Game) -> Iterator[Rig]:
    """Bring the game to the front, once. Ctrl-C, SIGTERM and the stop key all stop the rig."""
    # Waking a thread pool costs more than these small images do, and takes a core from the game.
    cv2.setNumThreads(1)
    stop = threading.Event()
    with ExitStack() as stack:
        stack.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(SWITCH_S)
        if not game.where.in_program:
            handle_stop_signals(stack, lambda _: stop.set())
        capture = stack.enter_context(closing(Grabber()))
        screen = (
            RelaunchingScreen(game.desktop, game.target, capture, game.launched)
            if game.launched
            else LiveScreen(game.desktop, game.target, capture)
        )
        buttons = stack.enter_context(closing(LiveButtons(game.desktop, screen, stop.set)))
        screen.bring_to_front()
        pauses = Pauses(attended=game.where.nested or not game.where.private)
        launched, whole = bool(game.where.launch), game.target.region[2:] == game.target.size
        # A window that is found by its title may belong to a program that was running already.
        is_own = not game.where.title
        relaunch = screen.relaunch if isinstance(screen, RelaunchingScreen) and is_own else None
        ownership = {"launched": launched, "whole_window": whole}
        yield stack.enter_context(
            Rig(screen, WallClock(), buttons, stop, pauses, relaunch=relaunch, **ownership)
        )


def dragged_region() -> Rect:
    with closing(open_desktop()) as desktop:
        desktop.require_permissions()
        still = require_capture(desktop)
    with closing(Grabber()) as capture:
        command = [sys.executable, "-P", "-m", "bot.window.drag", *map(str, capture.screen)]
    terminal.say("Drag a box round the game. Esc cancels.")
    with running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as dragging:
        answer, _ = dragging.communicate(still.tobytes())
    if not answer:
        raise UserError("No box was dragged. Try again, or give --region X,Y,W,H.")
    terminal.say(f"That is --region {answer.decode().strip()}")
    return Rect(*map(int, answer.split(b",")))


def _offer_windows(desktop: Desktop) -> Target:
    windows = selection.candidates(desktop)
    if not windows:
        raise UserError("No window is open. Open the game, or run `flappybot game`, and try again.")
    for number, window in enumerate(windows, 1):
        terminal.say(f"{number:3}  {window.title!r}")
    numbers = [str(number + 1) for number in range(len(windows))]
    try:
        chosen = IntPrompt.ask(
            "Which is the game?", choices=numbers, show_choices=False, console=terminal.console()
        )
    except EOFError:
        print(file=sys.stderr)
        raise UserError("No window was chosen. Name one with --window TITLE.") from None
    return selection.whole(desktop, windows[chosen - 1])
