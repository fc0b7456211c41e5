"""The pixel observation: a stack of frames at a steady rate, and the recent presses."""

from collections import deque
from typing import NamedTuple

import numpy as np

from bot.agents.rate import DecisionRate
from bot.interface import Picture
from vision.perception.stack import FrameStack
from vision.picture import Image
from vision.scene import Phase, Scene

# Decisions for which a press is remembered. The newest are still in flight; the older ones tell
# how fast the bird moves, which four small frames show only roughly.
PRESSES = 24


class PixelObservation(NamedTuple):
    """What is new at one decision."""

    frame: Image
    presses: Image
    # Whether it began a new stack.
    first: bool


class PixelObserver:
    def __init__(self, decisions_hz: float, frame_s: float) -> None:
        self._rate = DecisionRate(decisions_hz, frame_s)
        self._stack = FrameStack()
        self._sent: deque[int] = deque(maxlen=PRESSES)

    def pressed(self, scene: Scene) -> None:
        self._sent.append(scene.tick)

    def observe(self, scene: Scene, picture: Picture) -> tuple[Image, PixelObservation] | None:
        """The stack and what is new in it, if this is a frame to decide on."""
        if scene.phase is not Phase.PLAYING:
            self._stack.clear()
        if not self._rate.is_due(scene):
            return None
        presses = np.zeros(PRESSES, np.uint8)
        for tick in self._sent:
            if 0 <= (ago := (scene.tick - tick - 1) // self._rate.stride) < PRESSES:
                presses[ago] = 1
        pixels = PixelObservation(picture(), presses, first=not self._stack)
        return self._stack.push(pixels.frame), pixels
