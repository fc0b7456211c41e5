"""One try at getting back into play: which steps changed the screen, and into what."""

from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from calibration.inputs import Control, Spot, Step
from calibration.rig import Rig
from vision import menus
from vision.camera import same_title
from vision.errors import UserError
from vision.motion import unscrolled
from vision.picture import Image, Rect, differs

GLANCE = 160, 120
# Of a glance's cells. A line of small text is this many.
SMALLEST_EFFECT = 25
# So large a change is a new screen, even where there was one just before.
NEW_SCREEN = 300
# A size of change that comes this often in that many glances is the screen's own.
RECURRING, HISTORY = 3, 20
# Cells that have changed within this many glances are animated.
MEMORY = 5
# The furthest that anything scrolls between glances.
SCROLL_CELLS = 50
# A picture with less than this share of the game's colours is of something else.
FAMILIAR, FAMILIAR_IF_RETITLED = 0.25, 0.55
STRANGE_LIMIT_S = 3.0


class PageChanged(UserError):
    def __init__(self, step: Step | None) -> None:
        super().__init__(
            f"The window stopped showing the game{f' after {step}' if step else ''}, so nothing "
            "more was pressed. Bring the game back, and show the way into it with "
            "`flappybot calibrate --watch`."
        )


@dataclass
class Try:
    step: Step
    worked: bool = False


class Home(NamedTuple):
    """The window as it was when it last surely showed the game."""

    title: str
    picture: Image


class Attempt:
    def __init__(self, rig: Rig, home: Home, departure: Image, in_play: Image | None) -> None:
        self._rig, self._in_play, self._title = rig, in_play, home.title
        # The window may have gone elsewhere before this began, and so ended the life.
        at_home = same_title(home.title, rig.camera.screen.title())
        self._departure = departure if at_home else home.picture
        self.started_s = self._progress_s = self._motion_s = self._familiar_s = rig.now()
        self.tried: list[Try] = []
        # Whether it has gone beyond the known steps.
        self.searched = False
        # The longest that it has gone without progress.
        self.idle_before_s = 0.0
        self._glance: Image | None = None
        # Whether each glance since the last button has differed from the one before.
        self._moved: deque[bool] = deque(maxlen=MEMORY)
        self._restless: deque[Image] = deque(maxlen=MEMORY)
        # Of each change: the cells that were not animated, and all.
        self._sizes = deque([(0, 0)] * RECURRING, maxlen=HISTORY)

    @property
    def idle_s(self) -> float:
        return self._rig.now() - self._progress_s

    @property
    def frozen_s(self) -> float:
        return self._rig.now() - self._motion_s

    def note(self, step: Step) -> None:
        self.tried.append(Try(step))
        if isinstance(step, Spot):
            self._moved.clear()

    def look(self, image: Image) -> NDArray[np.bool_]:
        """Put down to the last step whatever has changed since, having stood still before.

        Returns which columns of a glance have changed.
        """
        before, self._glance = self._glance, cv2.resize(image, GLANCE, interpolation=cv2.INTER_AREA)
        if before is None:
            return np.zeros(GLANCE[0], bool)
        changed = differs(before, self._glance)
        came = unscrolled(before, self._glance, SCROLL_CELLS, SCROLL_CELLS)
        went = unscrolled(self._glance, before, SCROLL_CELLS, SCROLL_CELLS)
        # Pipes come in at the right and leave at the left, and birds bob on the spot.
        came[:, -SCROLL_CELLS:] = went[:, :SCROLL_CELLS] = 0
        unexplained = came | went
        if self._restless:
            self.idle_before_s = max(self.idle_before_s, self.idle_s)
            if self._is_effect(unexplained) and self.tried:
                self.tried[-1].worked, self._progress_s = True, self._rig.now()
        self._moved.append(bool(changed.any()))
        self._restless.append(unexplained)
        if changed.any():
            self._motion_s = self._rig.now()
        return np.asarray(changed.any(axis=0))

    def _is_effect(self, unexplained: Image) -> bool:
        animated = cv2.dilate(np.max(self._restless, axis=0), np.ones((7, 5), np.uint8))
        sizes = int((unexplained > animated).sum()), int(unexplained.sum())
        # Pipes that keep coming out from behind a card are new each time, yet nobody's doing.
        recurring = np.sort(self._sizes, axis=0)[-RECURRING]
        self._sizes.append(sizes)
        return bool((sizes > np.maximum((SMALLEST_EFFECT, NEW_SCREEN), 2.5 * recurring)).any())

    def is_astray(self, image: Image, field: Rect | None, flap: Control) -> bool:
        """Whether the window shows something else. A reloading page soon shows the game again."""
        step = next((tried.step for tried in reversed(self.tried) if tried.step != flap), None)
        retitled = not same_title(self._title, self._rig.camera.screen.title())
        # Until play has been seen, new colours may well be the game itself.
        clicked = self._in_play is not None and isinstance(step, Spot)
        if not (retitled or clicked) or self._is_familiar(image, field, retitled):
            self._familiar_s = self._rig.now()
            return False
        if self._rig.now() - self._familiar_s > STRANGE_LIMIT_S:
            raise PageChanged(step)
        return True

    def _is_familiar(self, image: Image, field: Rect | None, retitled: bool) -> bool:
        field = field or menus.drawn_area(self._departure)
        now = field.crop(image)
        known = [field.crop(seen) for seen in (self._departure, self._in_play) if seen is not None]
        enough = FAMILIAR_IF_RETITLED if retitled else FAMILIAR
        if any(menus.shared_palette(now, seen) > enough for seen in known):
            return True
        # A new skin keeps the ground where it was, or moves as the game does.
        moving = not retitled and sum(self._moved) > MEMORY / 2
        return moving or any(menus.shared_horizon(now, seen) for seen in known)
