"""The bundled game stepped off screen on a virtual clock.

It is the screen, the buttons and the clock of a rig, so calibration and play run on it unchanged:
deterministic, and as fast as the processor allows. Its results never stand in for live ones.
"""

import math
import random
import threading
from dataclasses import dataclass, field

import numpy as np
import pygame

from benchmarks.truth import Truth, bundled_truth
from bundled_game.cabinet import Cabinet, Page
from bundled_game.design import FLAP, Design, LifeCycle, Style, Wiring
from bundled_game.rules import Rules
from bundled_game.screens import Screens
from bundled_game.themes import THEMES, ThemeName
from calibration.control.guard import PROBING
from calibration.control.inputs import Control, UserInput
from calibration.control.rig import HOLD_S, Rig
from calibration.profile import WindowIdentity
from vision.capture.camera import Closure, Frame
from vision.errors import UserError
from vision.picture import Image, Point, Rect

# How long a game that has exited takes to be started again.
RELAUNCH_S = 0.7
PATIENCE_S = 18.0


@dataclass(frozen=True)
class Setup:
    """A variation on the classic game, or any `design`, and the way from the bot to it."""

    rules: Rules = field(default_factory=Rules)
    theme: ThemeName = ThemeName.DAY
    scale: float = 1
    fps: float = 30
    flap: Control = Control.SPACE
    # The input that leaves the death screen, if it is not the flap.
    restart: Control | None = None
    # A still border round the game, as a web page would have.
    margin_px: int = 0
    design: Design | None = None
    seed: int = 0
    # A press reaches the game after `delay_s`, plus up to `jitter_s`, and acts on the next tick.
    delay_s: float = 0.002
    jitter_s: float = 0.002
    # The share of presses that take a frame longer.
    late: float = 0
    # The share of frames that are never shown.
    dropped: float = 0
    # If given, the picture changes only at this rate, as in a browser whose game has its own timer.
    display_hz: float = 0
    # The share by which the wait for each such picture varies, as when drawing is slow.
    display_jitter: float = 0
    # Shorter presses are ignored; with this set, input acts once it has been held so long.
    shortest_hold_s: float = 0
    # If not, the bot has only the picture to tell it that this is a game.
    launched: bool = True

    def classic(self) -> Design:
        margin = self.margin_px
        style = Style((THEMES[self.theme],), scale=self.scale, margins=(margin,) * 4)
        cycle = LifeCycle(restart=self.restart or FLAP)
        return Design(self.rules, Wiring((self.flap,)), cycle, style, self.fps)


class Workbench:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.cabinet = Cabinet(setup.design or setup.classic(), setup.seed)
        self.world, self.size = self.cabinet.world, self.cabinet.size
        self._window = pygame.Surface(self.size, 0, 32)
        self.screens = Screens(self.cabinet, self._window)
        self.truths: list[Truth] = []
        self.sent: list[tuple[float, Control]] = []
        # Set these to cover the window, hang the game, or make it ignore presses.
        self.hidden = self.stalled = self.deaf = self.message_is_up = False
        self.closed: Closure | None = None
        self._random = random.Random(setup.seed)
        self._now_s = self._tick_s = self._held_since_s = self._latency_s = self._closed_s = 0.0
        # When each reaches the game. A release has no point.
        self._events: list[tuple[float, Control, Point | None]] = []
        self._clear_s = 0.0
        self._image: Image | None = None
        self._shown: Image | None = None
        self._refresh_s = 0.0 if setup.display_hz else math.inf
        self._user_inputs: list[UserInput] = []
        self._rig: Rig | None = None

    @property
    def identity(self) -> WindowIdentity:
        region = Rect(0, 0, *self.size)
        return WindowIdentity(
            title="workbench", application="", size_px=self.size, region_px=region
        )

    def rig(self) -> Rig:
        """The same each time, as within one command."""
        launched = self.setup.launched
        relaunch = self._relaunch if launched else None
        self._rig = self._rig or Rig(
            self, self, self, threading.Event(), self._wait, launched=launched, relaunch=relaunch
        )
        return self._rig

    def _relaunch(self) -> None:
        self.closed, self._closed_s = Closure.CRASHED, self._now_s

    def _wait(self, frame: Frame) -> None:
        """On a virtual clock, a pause that nobody ends would never be over."""
        if frame.obstacle in ("", PROBING):
            self._clear_s = frame.time_s
        elif frame.time_s - self._clear_s > PATIENCE_S:
            raise UserError(frame.obstacle)

    def user_press(self, control: Control | None, point: Point | None = None) -> None:
        """None is for a shortcut or the wheel, which the game ignores."""
        self._user_inputs.append(UserInput(self._now_s, control, point))
        if control:
            self._events.append((self._now_s, control, point or (0, 0)))
            self._events.append((self._now_s + HOLD_S, control, None))
            self._events.sort(key=lambda event: event[0])

    def user_inputs(self) -> list[UserInput]:
        inputs, self._user_inputs = self._user_inputs, []
        return inputs

    def now(self) -> float:
        return self._now_s

    def sleep(self, seconds: float) -> None:
        # Even the shortest real sleep takes time, and loops rely on that to end.
        self._now_s += max(seconds, 1e-5)
        while min(self._tick_s, self._refresh_s) <= self._now_s:
            if self._refresh_s < self._tick_s:
                self._shown = self._painted()
                jitter = self.setup.display_jitter
                wait = self._random.uniform(1 - jitter, 1 + jitter) if jitter else 1
                self._refresh_s += wait / self.setup.display_hz
                continue
            if not self.stalled:
                self._tick()
            self._tick_s += self.cabinet.frame_s

    def title(self) -> str:
        return self.cabinet.title

    @property
    def obstacle(self) -> str:
        return "The game is covered." if self.hidden else ""

    def keep_up(self, watched: Rect, essential: Rect) -> None:
        pass

    def vouches(self) -> bool:
        return True

    def grab(self, part: Rect | None = None) -> Image | None:
        if self.hidden or self.closed:
            return None
        image = self._painted() if self._shown is None else self._shown
        return part.crop(image) if part else image

    def _painted(self) -> Image:
        if self._image is None:
            self.screens.paint()
            pixels = np.frombuffer(self._window.get_buffer().raw, np.uint8)
            self._image = pixels.reshape(*self.cabinet.size[::-1], 4)
        return self._image

    def down(self, control: Control, point: Point) -> bool:
        if self.hidden or self.closed:
            return False
        setup, self._held_since_s = self.setup, self._now_s
        self._latency_s = setup.delay_s + self._random.uniform(0, setup.jitter_s)
        if setup.late and self._random.random() < setup.late:
            self._latency_s += self.cabinet.frame_s
        self._events.append((self._now_s + setup.shortest_hold_s + self._latency_s, control, point))
        self.sent.append((self._now_s, control))
        return True

    def up(self, control: Control, swallow: bool = False) -> None:
        if self._now_s - self._held_since_s < self.setup.shortest_hold_s:
            self._events.pop()
        else:
            self._events.append((self._now_s + self._latency_s, control, None))

    def _tick(self) -> None:
        cabinet = self.cabinet
        if self.closed and self._tick_s - self._closed_s < RELAUNCH_S:
            return
        if self.closed:
            self.closed = None
            cabinet.boot()
        while self._events and self._events[0][0] <= self._tick_s:
            _, control, point = self._events.pop(0)
            if point and not self.deaf:
                cabinet.down(control, point)
            else:
                cabinet.up(control)
        cabinet.tick()
        self.truths.append(bundled_truth(cabinet, self._tick_s))
        if cabinet.page is Page.EXITED:
            self.closed, self._closed_s = Closure.QUIT, self._tick_s
        if self._random.random() >= self.setup.dropped:
            self._image = None
