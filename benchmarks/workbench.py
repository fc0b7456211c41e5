"""The bundled game stepped off screen on a virtual clock.

It is the screen, the buttons and the clock of a rig, so calibration and play run on it unchanged:
deterministic, and as fast as the processor allows. Its results never stand in for live ones.
"""

import random
import threading
from dataclasses import dataclass, field

import numpy as np
import pygame

from benchmarks.truth import Truth, bundled_truth
from bundled_game.painter import Painter
from bundled_game.themes import THEMES, ThemeName
from bundled_game.world import Rules, Stage, World
from calibration.profile import WindowIdentity
from calibration.rig import Control, Rig
from vision.camera import Camera
from vision.picture import Image, Rect


@dataclass(frozen=True)
class Setup:
    rules: Rules = field(default_factory=Rules)
    theme: ThemeName = ThemeName.DAY
    scale: float = 1
    fps: float = 30
    seed: int = 0
    # A press reaches the game after `delay_s`, plus up to `jitter_s`, and acts on the next tick.
    delay_s: float = 0.002
    jitter_s: float = 0.002
    # The share of frames that are never shown.
    dropped: float = 0
    flap: Control = Control.SPACE
    # The input that leaves the death screen, if it is not the flap.
    restart: Control | None = None
    # Shorter presses are ignored; with this set, input acts once it has been held so long.
    shortest_hold_s: float = 0
    # A still border round the game, as a web page would have.
    margin_px: int = 0


class Workbench:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.world = World(setup.rules, setup.seed)
        self.painter = Painter(THEMES[setup.theme], setup.scale)
        self.truths: list[Truth] = []
        # Set these to cover the window or to hang the game.
        self.hidden = self.stalled = False
        self._random = random.Random(setup.seed)
        self._now_s = self._tick_s = 0.0
        self._arrivals: list[tuple[float, Control]] = []
        self._held_since_s = 0.0
        margin, (width, height) = setup.margin_px, self.painter.size
        self.size = width + 2 * margin, height + 2 * margin
        self._page = pygame.Surface(self.size, 0, 32)
        self._page.fill("gray85")
        self._canvas = self._page.subsurface((margin, margin, width, height))
        self._image: Image | None = None

    @property
    def identity(self) -> WindowIdentity:
        region = Rect(0, 0, *self.size)
        return WindowIdentity(
            title="workbench", application="", size_px=self.size, region_px=region
        )

    def rig(self) -> Rig:
        return Rig(Camera(self, self), self, threading.Event())

    def now(self) -> float:
        return self._now_s

    def sleep(self, seconds: float) -> None:
        # Even the shortest real sleep takes time, and loops rely on that to end.
        self._now_s += max(seconds, 1e-5)
        while self._tick_s <= self._now_s:
            if not self.stalled:
                self._tick()
            self._tick_s += 1 / self._setup.fps

    def keep_up(self) -> None:
        pass

    def grab(self) -> Image | None:
        if self.hidden:
            return None
        if self._image is None:
            self.painter.paint(self.world, self._canvas)
            pixels = np.frombuffer(self._page.get_buffer().raw, np.uint8)
            self._image = pixels.reshape(self.size[1], self.size[0], 4)
        return self._image

    def down(self, control: Control) -> bool:
        if not self.hidden:
            setup, self._held_since_s = self._setup, self._now_s
            delay_s = (
                setup.shortest_hold_s + setup.delay_s + self._random.uniform(0, setup.jitter_s)
            )
            self._arrivals.append((self._now_s + delay_s, control))
        return not self.hidden

    def up(self, control: Control) -> None:
        if self._now_s - self._held_since_s < self._setup.shortest_hold_s:
            self._arrivals.pop()

    def _tick(self) -> None:
        setup = self._setup
        wanted = (self.world.stage is Stage.OVER and setup.restart) or setup.flap
        pressed = any(at_s <= self._tick_s and sent is wanted for at_s, sent in self._arrivals)
        self._arrivals = [arrival for arrival in self._arrivals if arrival[0] > self._tick_s]
        self.world.step(pressed)
        self.truths.append(bundled_truth(self.world, setup.scale, self._tick_s))
        if self._random.random() >= setup.dropped:
            self._image = None
