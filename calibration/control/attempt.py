"""One try at getting back into play: which steps changed the screen, and into what."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.control.inputs import Step
from vision.perception.motion import unscrolled
from vision.picture import Image, differs

# Longer than any countdown.
PATIENCE_S = 4.2
THUMBNAIL = 160, 120
# Of a thumbnail's cells. A line of small text is this many.
SMALLEST_EFFECT = 25
# So large a change is a new screen, even where there was one just before.
NEW_SCREEN = 300
# A size of change that comes this often in that many thumbnails is the screen's own.
RECURRING, HISTORY = 3, 20
# Cells that have changed within this many thumbnails are animated.
MEMORY = 5
# The furthest that anything scrolls between thumbnails.
SCROLL_CELLS = 50


@dataclass
class Try:
    step: Step
    worked: bool = False
    # Whether it did more than set something small moving.
    renewed: bool = False


class Attempt:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self.started_s = self._progress_s = self._motion_s = now()
        self.tried: list[Try] = []
        # Whether it has gone beyond the known steps.
        self.searched = False
        # The longest that it has gone without progress.
        self.idle_before_s = 0.0
        self._thumbnail: Image | None = None
        self._restless: deque[Image] = deque(maxlen=MEMORY)
        # Of each change: the cells that were not animated, and all.
        self._sizes = deque([(0, 0)] * RECURRING, maxlen=HISTORY)

    @property
    def idle_s(self) -> float:
        return self._now() - self._progress_s

    @property
    def frozen_s(self) -> float:
        return self._now() - self._motion_s

    def note(self, step: Step) -> None:
        self.tried.append(Try(step))

    def observe(self, image: Image) -> NDArray[np.bool_]:
        """Put down to the last step whatever has changed since, having stood still before.

        Returns which columns of a thumbnail have changed.
        """
        before, self._thumbnail = (
            self._thumbnail,
            cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_AREA),
        )
        if before is None:
            return np.zeros(THUMBNAIL[0], bool)
        changed = differs(before, self._thumbnail)
        came = unscrolled(before, self._thumbnail, SCROLL_CELLS, SCROLL_CELLS)
        went = unscrolled(self._thumbnail, before, SCROLL_CELLS, SCROLL_CELLS)
        # Pipes come in at the right and leave at the left, and birds bob on the spot.
        came[:, -SCROLL_CELLS:] = went[:, :SCROLL_CELLS] = 0
        unexplained = came | went
        if self._restless:
            self.idle_before_s = max(self.idle_before_s, self.idle_s)
            if self._is_effect(unexplained) and self.tried:
                self.tried[-1].worked, self._progress_s = True, self._now()
                self.tried[-1].renewed |= bool(unexplained.sum() > NEW_SCREEN)
        self._restless.append(unexplained)
        if changed.any():
            self._motion_s = self._now()
        return np.asarray(changed.any(axis=0))

    def _is_effect(self, unexplained: Image) -> bool:
        animated = cv2.dilate(np.max(self._restless, axis=0), np.ones((7, 5), np.uint8))
        sizes = int((unexplained > animated).sum()), int(unexplained.sum())
        # Pipes that keep coming out from behind a card are new each time, yet nobody's doing.
        recurring = np.sort(self._sizes, axis=0)[-RECURRING]
        self._sizes.append(sizes)
        return bool((sizes > np.maximum((SMALLEST_EFFECT, NEW_SCREEN), 2.5 * recurring)).any())
