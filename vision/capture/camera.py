"""Turns a screen that can be grabbed at any moment into distinct, timestamped frames."""

import math
import re
import time
from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import cv2

from vision.errors import UserError
from vision.picture import Image, Rect

POLL_S = 0.0005
SLOW_POLL_S = 0.002
# Polling starts this long before the next frame is due.
LEAD_S = 0.003
# It never sleeps for longer, since a menu that seldom changes may give way to play at any moment.
LONGEST_SLEEP_S = 0.015
# Faster games are sampled, which bounds the work per second.
SHORTEST_FRAME_S = 0.004
# Where no grab is quicker than this, each waits for the display, and two a frame are too many.
SLOWEST_STRIP_S = 0.002
# A field is polled by itself where that takes at most this share of the time that its window does.
CHEAPER = 0.6
# Until the field is known, this share of each side of the window may be off the screen.
SPARE = 0.15
# After work that has taken this long, the screen may show something else.
STALE_S = 0.03


class Clock(Protocol):
    def now(self) -> float: ...

    def sleep(self, seconds: float) -> None: ...


class WallClock:
    def now(self) -> float:
        return time.perf_counter()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class Closure(StrEnum):
    """Why a game that is being started again has no window. Some quit when the bird dies."""

    QUIT = "quit"
    CRASHED = "crashed"


class Resized(UserError):
    """The screen, and the camera on it, have taken on the new size."""

    sign = "The game's window was resized"

    def __init__(self) -> None:
        super().__init__(f"{self.sign}. Run the command again to go on at the new size.")


class Screen(Protocol):
    closed: Closure | None
    # Whether a small message box of the window's own has the keyboard.
    message_is_up: bool

    def title(self) -> str: ...

    @property
    def size(self) -> tuple[int, int]:
        """Width and height of every grab."""

    @property
    def obstacle(self) -> str:
        """Why the game cannot be played now, and what the user can do; or nothing."""

    def keep_up(self, watched: Rect, essential: Rect) -> None:
        """Called between frames, for checks that must not delay a grab."""

    def grab(self, part: Rect | None = None) -> Image | None:
        """The game as it looks now, or a watched part of it; None while it is out of sight."""

    def vouches(self) -> bool:
        """Whether the last grab surely showed nothing but the game."""


class Gate(Protocol):
    """Judges by its pixels whether a picture of the window is one of the game."""

    @property
    def obstacle(self) -> str: ...

    @property
    def shows_the_game(self) -> bool: ...

    @property
    def is_due(self) -> bool:
        """Whether it wants a picture, even if the watched part has not changed."""

    def keep_up(self) -> None: ...

    def admits(self, image: Image) -> bool: ...

    def reconsider(self, image: Image) -> None:
        """Takes a picture that is no frame, since an input is about to be sent."""


def same_title(first: str, second: str) -> bool:
    """Many games keep the score or the frame rate in their title."""
    return re.sub(r"[\d.]+", "0", first) == re.sub(r"[\d.]+", "0", second)


@dataclass(frozen=True, slots=True)
class Frame:
    """One look at the game, stamped at the start of the grab."""

    time_s: float
    # None when the picture has not changed, or is hidden.
    image: Image | None = None
    hidden: bool = False
    closed: Closure | None = None
    # Why it is hidden. Recordings do not keep this.
    obstacle: str = ""
    # In place of the image, until the camera completes it: the one part that was asked for.
    strip: Image | None = None

    @property
    def is_new(self) -> bool:
        return self.image is not None or self.strip is not None


class Camera:
    def __init__(self, screen: Screen, clock: Clock, gate: Gate) -> None:
        self.screen, self.clock, self._gate = screen, clock, gate
        self._fit()
        self._latest_s = self._polled_s = clock.now()
        self._intervals_s = deque([0.0], maxlen=9)
        self._strip_costs_s = deque([0.0], maxlen=50)
        self._field_costs_s = deque([0.0], maxlen=50)
        self._whole_costs_s = deque([math.inf], maxlen=50)
        self._strip = self.bounds
        self._frame = Frame(self._latest_s)

    def _fit(self) -> None:
        self.bounds = Rect(0, 0, *self.screen.size)
        self.latest: Image | None = None
        self.watch(self.bounds)

    def watch(self, area: Rect, essential: Rect | None = None) -> None:
        """Only a change in `area` makes a new frame. `essential` must be on the screen."""
        self.watched, self._essential = area, essential or area.inset(SPARE, SPARE)

    def next(self, until_s: float, strip: Rect | None = None) -> Frame:
        """The next distinct frame, or an empty one if none has come by `until_s`.

        A `strip` that is expected to change is polled alone, and may be all that the frame has.
        """
        self._frame = self._await(until_s, strip)
        return self._frame

    def complete(self) -> Frame:
        """The last frame with its whole picture; or the one after, if the game has moved on."""
        time_s, strip = self._frame.time_s, self._frame.strip
        if strip is not None:
            now_s, image = self.clock.now(), self.screen.grab()
            self._frame = Frame(time_s)
            if image is not None and self._is_of_the_game(image):
                moved_on = self._differ(self._strip.crop(image), strip)
                self._frame = self._take(now_s if moved_on else time_s, image)
        return self._frame

    def look_again(self) -> None:
        """Shows the gate the screen as it is now, unless it has only just been polled."""
        if self.clock.now() - self._polled_s > STALE_S:
            self._polled_s, image = self.clock.now(), self.screen.grab()
            if image is not None and self.screen.vouches():
                self._gate.reconsider(image)

    def _await(self, until_s: float, strip: Rect | None) -> Frame:
        try:
            self.screen.keep_up(self.watched, self._essential)
        except Resized:
            self._fit()
            raise
        self._gate.keep_up()
        period_s = sorted(self._intervals_s)[len(self._intervals_s) // 4]
        due_s = self._latest_s + period_s
        pause_s = max(due_s - LEAD_S, self._latest_s + SHORTEST_FRAME_S) - self.clock.now()
        if min(self._strip_costs_s) > SLOWEST_STRIP_S:
            strip = None
        while True:
            self.clock.sleep(max(0.0, min(pause_s, LONGEST_SLEEP_S, until_s - self.clock.now())))
            now_s = self._polled_s = self.clock.now()
            # A new frame may leave the strip as it was.
            strip = strip if now_s < due_s + LEAD_S else None
            if frame := self._peek(strip, now_s) if strip else self._grab_whole(now_s):
                return frame
            if now_s >= until_s:
                closed = self.screen.closed
                obstacle = "" if closed else self.screen.obstacle or self._gate.obstacle
                return Frame(now_s, None, bool(obstacle), closed, obstacle)
            pause_s = POLL_S if now_s < due_s + 3 * LEAD_S else SLOW_POLL_S
            pause_s = max(pause_s, due_s - LEAD_S - self.clock.now())

    def _peek(self, strip: Rect, now_s: float) -> Frame | None:
        pixels, self._strip = self._timed_grab(strip, self._strip_costs_s), strip
        if pixels is None or self.latest is None or not self._gate.shows_the_game:
            return None
        return Frame(now_s, strip=pixels) if self._differ(pixels, strip.crop(self.latest)) else None

    def _is_unchanged(self) -> bool:
        """Whether a look at the field alone spares one at a much larger window."""
        is_small = self.watched.pixels < CHEAPER * self.bounds.pixels
        is_cheaper = min(self._field_costs_s) <= CHEAPER * min(self._whole_costs_s)
        if self.latest is None or self._gate.is_due or not (is_small and is_cheaper):
            return False
        pixels = self._timed_grab(self.watched, self._field_costs_s)
        return pixels is None or not self._differ(pixels, self.watched.crop(self.latest))

    def _timed_grab(self, part: Rect | None, costs_s: deque[float]) -> Image | None:
        started_s, pixels = self.clock.now(), self.screen.grab(part)
        if pixels is not None:
            costs_s.append(self.clock.now() - started_s)
        return pixels

    def _grab_whole(self, now_s: float) -> Frame | None:
        if self._is_unchanged():
            return None
        image = self._timed_grab(None, self._whole_costs_s)
        latest, crop = self.latest, self.watched.crop
        if image is None:
            return None
        is_new = latest is None or (image is not latest and self._differ(crop(image), crop(latest)))
        admitted = (is_new or self._gate.is_due) and self._is_of_the_game(image)
        return self._take(now_s, image) if is_new and admitted else None

    def _is_of_the_game(self, image: Image) -> bool:
        return self.screen.vouches() and self._gate.admits(image)

    def _take(self, time_s: float, image: Image) -> Frame:
        self._intervals_s.append(min(time_s - self._latest_s, 0.1))
        self.latest, self._latest_s = image, time_s
        return Frame(time_s, image)

    def _differ(self, first: Image, second: Image) -> bool:
        step = 2 * self.watched.thinning
        return cv2.norm(first[::step], second[::step], cv2.NORM_INF) > 0
