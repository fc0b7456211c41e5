"""Tells the user why the bot has paused, and gives up where nobody will end the pause."""

from bot.terminal import say
from calibration.control.guard import NO_EVIDENCE, PROBING
from vision.capture.camera import Frame
from vision.errors import UserError

PATIENCE_S = 10.0


class Pauses:
    """A window that has been seen on the user's own desktop is awaited for as long as it takes."""

    def __init__(self, attended: bool) -> None:
        self._attended, self._seen = attended, False
        self._obstacle, self._since_s = "", 0.0

    def __call__(self, frame: Frame) -> None:
        self._seen |= frame.image is not None or frame.obstacle in (NO_EVIDENCE, PROBING)
        if frame.obstacle != self._obstacle:
            first = self._obstacle in (NO_EVIDENCE, PROBING)
            ended = "Taking over. Leave the mouse and keys alone." if first else "Resumed."
            news = {"": ended, PROBING: PROBING}
            say(news.get(frame.obstacle, f"Paused. {frame.obstacle}"))
        if self._obstacle in ("", PROBING):
            self._since_s = frame.time_s
        self._obstacle = frame.obstacle
        if frame.time_s - self._since_s > PATIENCE_S and not (self._attended and self._seen):
            raise UserError(f"{frame.obstacle} Then run the command again.")
