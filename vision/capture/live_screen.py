"""Captures a real window, for as long as it is in front and focused, and never another."""

import math
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from vision.capture.camera import Closure, Resized
from vision.capture.grabber import Grabber
from vision.capture.selection import Target
from vision.desktop import Desktop, Window, WindowClosed
from vision.picture import Image, Point, Rect

# All is checked this often, even if the desktop reports no change.
RECHECK_S = 0.5
# What a cover leaves behind stays on the screen until the game has drawn itself again.
REDRAW_S = 0.15
# While it is being polled, a window is asked this often to show what it has drawn.
ASK_S = 0.002
# A new size counts once it has lasted this long.
RESIZE_S = 1.0
RAISE_LIMIT_S, RAISE_POLL_S = 3.0, 0.02

GONE = "The game's window has closed."
MINIMISED = "The game is minimised or on another workspace. Bring it back."
RESIZING = "The game's window is changing size. Let go of it."
OFF_SCREEN = "Too much of the game is off the screen. Move it into view."
COVERED = "The game is covered. Move what lies over it."
UNFOCUSED = "The game does not have the keyboard focus. Click on it."


class View(NamedTuple):
    # Where the captured region is on the screen.
    place: Rect
    # Its parts that other windows cover, outside the field. They are blacked out.
    blanks: list[Rect]


class LiveScreen:
    def __init__(self, desktop: Desktop, target: Target, capture: Grabber) -> None:
        self._desktop, self.target, self._capture = desktop, target, capture
        self.closed: Closure | None = None
        self._watched = self._essential = Rect(0, 0, *self.size)
        self._view = View(self._watched, [])
        self._obstacle, self.message_is_up = UNFOCUSED, False
        self._objection: Callable[[], str] = str
        self._surveyed_s = self._blocked_s = self._asked_s = -math.inf
        self._size, self._sized_s = target.size, 0.0

    @property
    def window(self) -> Window:
        return self.target.window

    @property
    def size(self) -> tuple[int, int]:
        return self.target.region.width, self.target.region.height

    @property
    def obstacle(self) -> str:
        return self._obstacle

    @property
    def place(self) -> Rect:
        return self._view.place

    def surroundings(self) -> tuple[Rect, Rect]:
        """The whole screen, and the game's place on it."""
        return self._capture.screen, self.place

    def title(self) -> str:
        with suppress(WindowClosed):
            return self._desktop.title(self.window)
        return self.window.title

    def takes_keys(self) -> bool:
        desktop = self._desktop
        with suppress(WindowClosed):
            return desktop.has_focus(self.window) or bool(desktop.focused_message(self.window))
        return False

    def is_clear(self) -> bool:
        """Whether the game can be played at this very moment."""
        self._review()
        return not self._obstacle

    def click_target(self, point: Point) -> Point | None:
        """Where this point of the region is on the screen, if the game would get a click there."""
        target = self.place.left + point[0], self.place.top + point[1]
        if self.place.overlap(self._capture.screen).contains(target) and not self.message_is_up:
            with suppress(WindowClosed):
                return target if self._desktop.is_on_top([self.window], target) else None
        return None

    def pause_while(self, objection: Callable[[], str]) -> None:
        self._objection = objection
        self._review(at_once=True)

    def bring_to_front(self) -> None:
        self._desktop.bring_to_front(self.window)
        limit_s = time.perf_counter() + RAISE_LIMIT_S
        while time.perf_counter() < limit_s and not self.takes_keys():
            time.sleep(RAISE_POLL_S)
        self._blocked_s = time.perf_counter()
        # The first frame is not to be one of the wait for a redraw.
        time.sleep(REDRAW_S)
        self._review(at_once=True)

    def keep_up(self, watched: Rect, essential: Rect) -> None:
        now_s = time.perf_counter()
        aimed = (watched, essential) != (self._watched, self._essential)
        if aimed or self._obstacle or now_s - self._surveyed_s > RECHECK_S:
            self._watched, self._essential = watched, essential
            self._review(at_once=True)
        if self._obstacle == GONE:
            raise WindowClosed
        if self._obstacle == RESIZING and self._size != self.target.size:
            if now_s - self._sized_s > RESIZE_S:
                self.target = self.target.resized(self._size)
                raise Resized

    def grab(self, part: Rect | None = None) -> Image | None:
        if self._obstacle:
            return None
        if (now_s := time.perf_counter()) - self._asked_s > ASK_S:
            self._asked_s = now_s
            with suppress(WindowClosed):
                self._desktop.ask_to_show(self.window)
        if part:
            return self._capture.grab(part.moved(*self.place[:2]))
        image = self._capture.grab(self.place)
        for blank in self._view.blanks:
            blank.crop(image)[:] = 0
        return image

    def vouches(self) -> bool:
        view = self._view
        return self.is_clear() and self._view == view

    def _review(self, at_once: bool = False) -> None:
        now_s = time.perf_counter()
        try:
            # The focus can leave a message box with no word to the game's own window.
            if not (self._desktop.stirred(self.window) or at_once or self.message_is_up):
                return
            found, self._surveyed_s = self._survey() or self._objection(), now_s
        except WindowClosed:
            found = self._after_a_closing()
        if found:
            self._obstacle, self._blocked_s = found, now_s
        elif now_s - self._blocked_s >= REDRAW_S:
            self._obstacle, self._objection = "", str

    def _after_a_closing(self) -> str:
        """It may have been only a message box."""
        with suppress(WindowClosed):
            self._desktop.bounds(self.window)
            return UNFOCUSED
        return GONE

    def _survey(self) -> str:
        desktop, window, screen = self._desktop, self.window, self._capture.screen
        if not desktop.is_shown(window):
            return MINIMISED
        bounds = desktop.bounds(window)
        if bounds[2:] != self._size:
            self._size, self._sized_s = (bounds.width, bounds.height), time.perf_counter()
        if self._size != self.target.size:
            return RESIZING
        place = self.target.region.moved(bounds.left, bounds.top)
        watched, essential = (a.moved(*place[:2]) for a in (self._watched, self._essential))
        if not screen.holds(essential):
            return OFF_SCREEN
        focused = desktop.has_focus(window)
        message = None if focused else desktop.focused_message(window)
        own, self.message_is_up = [window, message] if message else [window], bool(message)
        covers = desktop.covered_parts(own, place.overlap(screen))
        self._view = View(place, [cover.moved(-place.left, -place.top) for cover in covers])
        over_field = any(not cover.overlap(watched).is_empty for cover in covers)
        if over_field or not desktop.shows(own, watched.overlap(screen)):
            return COVERED
        return "" if focused or message else UNFOCUSED
