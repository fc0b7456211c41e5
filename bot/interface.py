"""All that the rest of the program knows of an agent, and of what trains one."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from calibration.profile import Profile
from vision.picture import Image
from vision.scene import Scene

GLIDE, FLAP = 0, 1
# The most that a learner can hand to its agent.
MOST_VALUES = 12_000_000

Values = NDArray[np.float32]
# Makes the scene's small grey frame. Only agents that look at pixels pay for it.
Picture = Callable[[], Image]
# Whether more work would put off the next frame.
Lateness = Callable[[], bool]


def never_late() -> bool:
    return False


class Decision(NamedTuple):
    flap: bool = False
    # Whether the agent weighed this frame. It may skip some to keep a steady rate.
    made: bool = False
    # Its Q values for gliding and for flapping.
    values: tuple[float, float] | None = None
    # What it went by, in whatever form its own learner needs.
    state: Any = None
    # The action is a random one, and not what the agent thinks best.
    explored: bool = False


class Moment(NamedTuple):
    """What there is to learn from one pass of the play loop."""

    scene: Scene
    decision: Decision
    # When a flap was sent, if one was.
    pressed_s: float | None


class Agent:
    """Gets `decide` with each scene, `pressed` if a flap was then sent, and at last `study`.

    This one never flaps.
    """

    def decide(self, scene: Scene, picture: Picture, /) -> Decision:
        return Decision()

    def pressed(self, scene: Scene) -> None:
        """The flap may also be one that starts a life."""

    def study(self, scene: Scene, is_late: Lateness = never_late, /) -> None:
        """For work that can wait until the press is sent. Only here is every ending shown."""

    def adopt(self, values: Values, description: Any, /) -> None:
        """Play by what the learner has published."""


class Grade(BaseModel):
    pipes: int = 0
    deaths: int = 0
    # Near misses, each counted as a share of one. They rank players that rarely die.
    scares: float = 0

    @property
    def merit(self) -> float:
        return self.pipes / (self.deaths + self.scares + 0.01)


class CurvePoint(BaseModel):
    """An exam on a learning curve."""

    updates: int
    grade: Grade
    # Whether these are now the values that play.
    kept: bool = True
    # The mean TD loss since the last exam, and the share of random actions.
    loss: float | None = None
    epsilon: float = 0
    # Into the run.
    seconds: float = 0


class Learner(Protocol):
    """The half of an agent that learns. In live play it runs in another process."""

    @property
    def updates(self) -> int: ...

    @property
    def progress(self) -> str:
        """What live play is teaching it, in a few words."""

    def practise(self) -> None:
        """A fraction of a second of training in the simulator."""

    def examine(self) -> CurvePoint: ...

    def learn(self, moments: Iterable[Moment], profile: Profile) -> None:
        """Take in live play, and the profile as that has corrected it."""

    def rehearse(self) -> bool:
        """Use a little spare time in live training. False if there is nothing to do."""

    def publish(self, spare: Values) -> object:
        """If there are new values to play by, put them in `spare` and describe them; else None."""

    def save(self) -> None: ...
