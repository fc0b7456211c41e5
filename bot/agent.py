"""What every agent is to the loops that drive it, live or in the simulator."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

from bot.q.table import Situation
from vision.picture import Image
from vision.scene import Phase, Scene

# Makes the scene's small grey frame. Only agents that look at pixels pay for it.
Picture = Callable[[], Image]


class Glance(NamedTuple):
    """What a pixel agent took in at one decision."""

    frame: Image
    presses: Image
    # Whether it began a new stack.
    first: bool


class Decision(NamedTuple):
    flap: bool = False
    # Whether the agent weighed this frame. It may skip some to keep a steady rate.
    made: bool = False
    # The best estimate of the bird's present y.
    y: float | None = None
    # What was looked up or looked at, for learning from.
    situation: Situation | None = None
    cell: tuple[int, ...] | None = None
    glance: Glance | None = None
    # The action is a random one, and not what the agent thinks best.
    explored: bool = False
    # The agent's own Q values for gliding and for flapping.
    values: tuple[float, float] | None = None
    # What a teacher makes of gliding and of flapping here.
    lesson: tuple[float, float] = math.nan, math.nan


class Moment(NamedTuple):
    """What there is to learn from one pass of the play loop."""

    scene: Scene
    decision: Decision
    # When a flap was sent, if one was.
    pressed_s: float | None


class Agent(Protocol):
    """Gets `decide` with each scene, `pressed` if a flap was then sent, and at last `study`."""

    def decide(self, scene: Scene, picture: Picture, /) -> Decision: ...

    def pressed(self, scene: Scene) -> None:
        """The flap may also be one that starts a life."""

    def study(self, scene: Scene) -> None:
        """For work that can wait until the press is sent. Only here is every ending shown."""


def stride_for(decisions_hz: float, frame_s: float) -> int:
    """Frames to a decision."""
    return max(1, round(1 / (decisions_hz * frame_s)))


class Beat:
    """Picks distinct frames of a life, `stride` ticks apart or as soon after as one comes."""

    def __init__(self, decisions_hz: float, frame_s: float) -> None:
        self.stride = stride_for(decisions_hz, frame_s)
        self._due = 0

    def strikes(self, scene: Scene) -> bool:
        if scene.phase is not Phase.PLAYING:
            self._due = 0
        elif scene.fresh and scene.tick >= self._due:
            self._due = scene.tick + self.stride
            return True
        return False
