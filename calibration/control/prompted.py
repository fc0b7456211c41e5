"""Answers a screen that shows too little of a game for probes, but asks to be played."""

import math
from collections import deque
from collections.abc import Callable

import cv2
import numpy as np

from calibration.control.evidence import DOWN_S, EFFECT_S, HANDS_OFF_S, WATCH_S, Evidence
from calibration.control.inputs import Control, Spot, Step
from calibration.control.recognition import NEW_SCREEN
from vision.perception.landmarks import Grid, changed
from vision.perception.prompts import Prompt, find_prompt
from vision.picture import Image, Rect, vertical_edges

# Reading is slow, so it is done this seldom. A prompt that blinks is back within that long.
READ_S, BLINK_S = 0.7, 2.0
# A prompt is still there while this share of its edges are.
KEPT = 0.6


class Prompted:
    """A click on the prompt, since the keyboard may be the address bar's, and then its key."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._read_s = now, -math.inf
        self._seen: tuple[Prompt, Image] | None = None
        self._steps = deque[Step]()
        self._answered: set[str] = set()
        # When the window was first watched, and when a bird last fell in it.
        self._first_s, self._fell_s = math.inf, -math.inf

    @property
    def _has_more(self) -> bool:
        return bool(self._steps) and self._now() - self._read_s < BLINK_S

    def watch(self, evidence: Evidence) -> None:
        self._first_s = min(self._first_s, self._now())
        if evidence.is_falling:
            self._fell_s = self._now()
            # A bird has flown, so the same prompt is worth another answer.
            self._answered.clear()

    def next(self, image: Image, sent_s: float) -> Step | None:
        """Nothing while the input that was sent then may be taking effect, or a bird falls."""
        wait_s = EFFECT_S if self._has_more else HANDS_OFF_S
        if self._now() < max(self._first_s + WATCH_S, sent_s + wait_s, self._fell_s + DOWN_S):
            return None
        if not self._has_more and self._now() - self._read_s > READ_S:
            self._read(image)
        return self._steps[0] if self._has_more and self.still_sees(image) else None

    def sent(self) -> None:
        assert self._seen
        self._answered.add(self._seen[0].control)
        self._steps.popleft()
        self._read_s = self._now()

    def still_sees(self, image: Image) -> bool:
        assert self._seen
        (prompt, before), grid = self._seen, Grid(Rect(0, 0, *image.shape[1::-1]))
        changes = changed(grid.sample(before), grid.sample(image))
        letters, now = (vertical_edges(prompt.box.crop(seen)) > 0 for seen in (before, image))
        is_there = np.count_nonzero(letters & now) > KEPT * np.count_nonzero(letters)
        return bool(is_there) and cv2.countNonZero(changes) < NEW_SCREEN * changes.size

    def _read(self, image: Image) -> None:
        prompt, self._read_s = find_prompt(image), self._now()
        self._steps.clear()
        if prompt and prompt.control not in self._answered:
            self._seen, named = (prompt, image), Control(prompt.control)
            self._steps.append(Spot.at(prompt.box.point(0.5, 0.5)))
            self._steps += [named] * (named is not Control.CLICK)
