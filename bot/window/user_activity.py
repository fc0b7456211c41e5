"""Keeps out of the way of a user who takes the mouse, or begins a shortcut."""

import math

from vision.desktop import Hands
from vision.picture import Point, Rect

# The pointer may be this far from where it was put, through rounding on a scaled display.
SLACK_PX = 3
# It is taken back once it has rested on the game for this long.
REST_S = 1.0

POINTER_TAKEN = "You have moved the pointer. Leave it on the game to go on."
MODIFIER_HELD = "Ctrl, Alt or the system key is held. Let go of it to go on."


class UserActivity:
    def __init__(self) -> None:
        self._pointer: Point | None = None
        self._taken_s: float | None = None

    def placed(self, pointer: Point) -> None:
        self._pointer = pointer

    def objection(self, hands: Hands, game: Rect, now_s: float, clicking: bool) -> str:
        """Why nothing should be pressed, if so. Only a click has any need of the pointer."""
        if self._pointer and (clicking or self._taken_s is not None):
            if math.dist(hands.pointer, self._pointer) > SLACK_PX:
                self._pointer, self._taken_s = hands.pointer, now_s
        if self._taken_s is not None:
            if now_s - self._taken_s < REST_S or not game.contains(hands.pointer):
                return POINTER_TAKEN
            self._taken_s = None
        return MODIFIER_HELD if hands.modifier else ""
