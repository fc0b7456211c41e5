"""The window of `--show`. It is another process's, which is sent pictures when it is ready."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress

import cv2
import psutil

from bot.display.overlay import Overlay, cut_down, reduced
from bot.display.viewer_protocol import HEADER
from bot.play.outcome import Turn, Watcher
from bot.terminal import say
from bot.window.processes import LOWEST_PRIORITY, running
from calibration.control.sights import Sight
from vision.errors import UserError
from vision.picture import Image, Rect

FPS = 20
# Left between it and the game, for its frame and title bar.
CLEARANCE = 48
SMALLEST_SCALE = 0.35

# The screen, and the game on it.
Surroundings = Callable[[], tuple[Rect, Rect]]


def place_beside(game: Rect, screen: Rect, width: int, height: int) -> Rect | None:
    """The largest place of this shape, up to this size, that is clear of the game."""
    room, keep_off = screen.grown(-CLEARANCE), game.grown(CLEARANCE)
    sides = (
        room._replace(left=keep_off.right),
        room._replace(left=keep_off.left - room.width),
        room._replace(top=keep_off.bottom),
        room._replace(top=keep_off.top - room.height),
    )

    def scale_in(side: Rect) -> float:
        return min(1, side.width / width, side.height / height)

    side = max((side.overlap(room) for side in sides), key=scale_in)
    if (scale := scale_in(side)) < SMALLEST_SCALE:
        return None
    width, height = int(scale * width), int(scale * height)
    left = min(max(game.left, side.left), side.right - width)
    return Rect(left, min(max(game.top, side.top), side.bottom - height), width, height)


class Preview:
    def __init__(self, viewer: subprocess.Popen[bytes], sender: ThreadPoolExecutor) -> None:
        self._viewer, self._sender = viewer, sender
        self._sending: Future[None] | None = None
        self._picture: Image | None = None
        self._due_s, self._cramped = 0.0, False

    def watcher(self, overlay: Overlay, surroundings: Surroundings | None) -> Watcher:
        """With no `surroundings`, the game is on another display, and any place will do."""

        def watch(turn: Turn) -> None:
            overlay.follow(turn)
            if not self._is_due(turn.frame.time_s):
                return
            if turn.frame.image is not None:
                self._picture = overlay.draw(cut_down(turn, overlay.field))
            self._show(overlay.field, surroundings)

        return watch

    def show_sight(self, surroundings: Surroundings | None, sight: Sight) -> None:
        """Of a game that is still being measured."""
        if self._is_due(sight.time_s):
            self._picture = reduced(sight.field.crop(sight.drawn()))
            self._show(sight.field, surroundings)

    def _is_due(self, now_s: float) -> bool:
        busy = self._sending and not self._sending.done()
        if busy or now_s < self._due_s or self._viewer.poll() is not None:
            return False
        self._due_s = max(self._due_s, now_s - 0.5 / FPS) + 1 / FPS
        return True

    def _show(self, field: Rect, surroundings: Surroundings | None) -> None:
        # A game that has been moved under it shows no picture until it gives way.
        if self._picture is not None:
            around = surroundings() if surroundings else None
            self._sending = self._sender.submit(self._send, self._picture, around, field)

    def hide(self) -> None:
        """Until there is play again, lest it lie over a game that has changed its place."""
        self._picture = None
        self._sending = self._sender.submit(self._write, HEADER.pack(False, 0, 0, 0, 0))

    def _send(self, picture: Image, around: tuple[Rect, Rect] | None, field: Rect) -> None:
        height, width, _ = picture.shape
        place: Rect | None = Rect(0, 0, width, height)
        if around:
            screen, window = around
            # A browser may fill the screen, with the game in a small part of it.
            choices = window, field.moved(window.left, window.top)
            places = (place_beside(area, screen, width, height) for area in choices)
            place = next(filter(None, places), None)
        if not place and not self._cramped:
            say("There is no room for the preview beside the game. Make the game smaller.")
        self._cramped = not place
        pixels = cv2.resize(picture, place[2:], interpolation=cv2.INTER_AREA) if place else None
        header = HEADER.pack(bool(around), *(place or (0, 0, 0, 0)))
        self._write(header if pixels is None else header + pixels.tobytes())

    def _write(self, message: bytes) -> None:
        unsent = memoryview(message)
        assert self._viewer.stdin
        # The user may have closed it.
        with suppress(OSError):
            while unsent:
                unsent = unsent[self._viewer.stdin.write(unsent) :]


@contextmanager
def previewing(wanted: bool) -> Iterator[Preview | None]:
    """Enter this before moving to a private display, so that the window is on the user's."""
    if not wanted:
        yield None
        return
    if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
        raise UserError("--show needs a desktop to open its window on. Leave it out.")
    # The viewer ends first, which frees a sender that it has left waiting.
    with (
        ThreadPoolExecutor(1) as sender,
        running(
            [sys.executable, "-P", "-m", "bot.display.viewer"], stdin=subprocess.PIPE, bufsize=0
        ) as viewer,
    ):
        psutil.Process(viewer.pid).nice(LOWEST_PRIORITY)
        yield Preview(viewer, sender)
