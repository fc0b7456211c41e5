"""Keeps what was lately seen and pressed, to show while it measures and when it fails."""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from calibration.control.inputs import Control, Spot, Step, control_of
from vision.overlay import FIELD_COLOUR, annotate, caption
from vision.picture import Image, Rect
from vision.scene import Geometry, Phase, Scene

CLICK_COLOUR = 0, 0, 255
KEPT_PRESSES = 60


class Sight(NamedTuple):
    time_s: float
    image: Image
    field: Rect
    # Once something has been taken for the bird.
    scene: Scene | None = None
    geometry: Geometry | None = None

    @property
    def fullness(self) -> tuple[bool, ...]:
        scene = self.scene
        return (bool(scene.bird), bool(scene.gaps), scene.phase is Phase.PLAYING) if scene else ()

    def drawn(self) -> Image:
        if self.scene and self.geometry:
            return annotate(self.image, self.scene, self.geometry)
        canvas = cv2.cvtColor(self.image, cv2.COLOR_BGRA2BGR)
        cv2.rectangle(canvas, self.field, FIELD_COLOUR, self.field.thinning)
        caption(canvas, "no bird yet", self.field.thinning)
        return canvas


class Sights:
    def __init__(self) -> None:
        self.listener: Callable[[Sight], None] | None = None
        self._latest: Sight | None = None
        self._fullest: Sight | None = None
        self._presses: deque[Step] = deque(maxlen=KEPT_PRESSES)

    def note(self, sight: Sight) -> None:
        fullest, self._latest = self._fullest, sight
        is_stale = not fullest or fullest.image.shape != sight.image.shape
        if is_stale or (fullest and sight.fullness >= fullest.fullness):
            self._fullest = sight
        if self.listener:
            self.listener(sight)

    def pressed(self, step: Step) -> None:
        self._presses.append(step)

    def picture(self) -> Image | None:
        """The last frame in which most was made out, and the last of all with the presses."""
        if not (self._latest and self._fullest):
            return None
        last, weight = self._latest.drawn(), self._latest.field.thinning
        for point in {step.point for step in self._presses if isinstance(step, Spot)}:
            cv2.drawMarker(last, point, CLICK_COLOUR, cv2.MARKER_TILTED_CROSS, 14 * weight, 2)
        controls = set(map(control_of, self._presses))
        names = ", ".join(name for name in Control if name in controls) or "nothing"
        caption(last, f"pressed: {names}", weight, across=True)
        return np.hstack([self._fullest.drawn(), last])
