"""Every input that may ever be sent."""

from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from vision.picture import Point


class Control(StrEnum):
    SPACE = "space"
    UP = "up"
    CLICK = "click"
    ENTER = "enter"
    R = "r"
    F5 = "f5"
    # Probing never tries the rest. They are sent only where a person or the game has named them.
    DOWN, LEFT, RIGHT = "down", "left", "right"
    A, B, C, D, E, F, G, H, I = "a", "b", "c", "d", "e", "f", "g", "h", "i"  # noqa: E741
    J, K, L, M, N, O, P, Q = "j", "k", "l", "m", "n", "o", "p", "q"  # noqa: E741
    S, T, U, V, W, X, Y, Z = "s", "t", "u", "v", "w", "x", "y", "z"

    @classmethod
    def _missing_(cls, value: object) -> Control | None:
        """People write key names in any letter case."""
        return cls.__members__.get(str(value).upper())


class Spot(BaseModel):
    """A click on one place, such as a button."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    x_px: int = Field(ge=0)
    y_px: int = Field(ge=0)
    # A thumbnail of the place. If given, the click is sent only while the place looks like it.
    looks: str = Field(default="", pattern="^([0-9a-f]{96})?$")

    @classmethod
    def at(cls, point: Point, looks: str = "") -> Spot:
        return cls(x_px=point[0], y_px=point[1], looks=looks)

    @property
    def point(self) -> Point:
        return self.x_px, self.y_px

    def __str__(self) -> str:
        return f"click at {self.x_px},{self.y_px}"


class UserInput(NamedTuple):
    """A key, click or turn of the wheel that the user aimed at the game's window."""

    time_s: float
    # None for all that the bot never sends: other keys and buttons, shortcuts, and the wheel.
    control: Control | None
    # Only a click has one.
    point: Point | None = None


Step = Control | Spot
# Keys come first, as a blind click can do more harm.
FLAP_CONTROLS = (Control.SPACE, Control.UP, Control.CLICK)


def control_of(step: Step) -> Control:
    return Control.CLICK if isinstance(step, Spot) else step
