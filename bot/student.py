"""What every agent that learns is to the loops that train it, simulated or live."""

from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

from pydantic import BaseModel

from bot.agent import Moment
from bot.exam import Grade
from bot.q.table import Values

# How often a model is saved while it is trained.
SAVE_S = 20.0


class Mark(BaseModel):
    """A point on a learning curve."""

    updates: int
    grade: Grade
    # Whether these are now the values that play.
    kept: bool = True
    # The mean TD loss since the last mark, and the share of random actions.
    loss: float | None = None
    epsilon: float = 0
    # Into the run.
    seconds: float = 0


class Student(Protocol):
    @property
    def updates(self) -> int: ...

    @property
    def progress(self) -> str:
        """What live play is teaching it, in a few words."""

    def practise(self) -> None:
        """A fraction of a second of training in the simulator."""

    def examine(self) -> Mark: ...

    def learn(self, moments: Iterable[Moment]) -> None:
        """Take in live play."""

    def rehearse(self) -> bool:
        """Use a little spare time in live training. False if there is nothing to do."""

    def publish(self, spare: Values) -> object:
        """If there are new values to play by, put them in `spare` and describe them; else None."""

    def save(self) -> None: ...


@runtime_checkable
class Adopter(Protocol):
    """An agent that can take what its student has published."""

    def adopt(self, values: Values, description: Any, /) -> None: ...
