"""What a game on a fake clock gives for each step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from vision.capture.camera import Closure
from vision.picture import Image


class Box(NamedTuple):
    """Edges in window pixels. The first pixel lies between 0 and 1."""

    left: float
    right: float
    top: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top


class Input(NamedTuple):
    # An X key name, or "click".
    name: str
    down: bool
    x: int
    y: int


@dataclass(frozen=True)
class Shot:
    # Game time since the shot before.
    took_s: float
    # BGR. There is none while a game that has exited is started again.
    image: Image | None = None
    closed: Closure | None = None
    alive: bool = False
    score: int = 0
    field: Box | None = None
    # The outline of each stroke that drew a part of the bird, and of an obstacle.
    bird: Sequence[Box] = ()
    obstacles: Sequence[Box] = ()


class Game(Protocol):
    def step(self, inputs: Sequence[Input]) -> Shot:
        """Gives the game these, and lets it run until it has presented a frame."""
