"""What each pass of the play loop gives, and what they add up to."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from bot.interface import Decision, Moment
from bot.play.scoreboard import Scoreboard
from calibration.control.inputs import Step
from calibration.control.rig import Stopped
from vision.capture.camera import Frame
from vision.errors import UserError
from vision.scene import Scene


class Turn(NamedTuple):
    """One pass of the loop."""

    frame: Frame
    scene: Scene
    # Any input that was sent, to flap or to restart.
    sent: Step | None = None
    decision: Decision = Decision()
    # When the flying bird was sent a flap, if it was.
    pressed_s: float | None = None
    # From the start of the grab to the decision carried out.
    reaction_s: float = 0

    @property
    def moment(self) -> Moment:
        return Moment(self.scene, self.decision, self.pressed_s)


# Called once each frame has been acted on.
Watcher = Callable[[Turn], None]


class Limits(NamedTuple):
    duration_s: float = math.inf
    lives: float = math.inf


UNLIMITED = Limits()


@dataclass
class Outcome:
    started_s: float
    ended_s: float
    # Spent on calibrating again, and on practice after that.
    paused_s: float = 0.0
    # Up to the last frame, without those pauses.
    played_s: float = 0.0
    scoreboard: Scoreboard = field(default_factory=Scoreboard)
    frames: int = 0
    reactions_s: array[float] = field(default_factory=lambda: array("f"))
    # What cut play short, if anything did. The scores up to there still stand.
    failure: UserError | None = None

    def goes_on(self, now_s: float, limits: Limits) -> bool:
        in_time = now_s - self.started_s - self.paused_s < limits.duration_s
        return in_time and len(self.scoreboard.lives) < limits.lives

    def reach(self, time_s: float) -> None:
        self.ended_s, self.played_s = time_s, time_s - self.started_s - self.paused_s

    def add(self, turn: Turn) -> None:
        self.scoreboard.add(turn.scene)
        self.reach(turn.frame.time_s)
        self.frames += turn.frame.is_new
        if turn.decision.made:
            self.reactions_s.append(turn.reaction_s)

    def reactions_ms(self, percentiles: Sequence[float]) -> list[float]:
        """Empty if no life began."""
        if not self.reactions_s:
            return []
        found = np.percentile(self.reactions_s, percentiles)
        return [round(1000 * float(seconds), 3) for seconds in found]

    @contextmanager
    def kept(self) -> Iterator[None]:
        """A stop or a failure ends play and the life in progress, but the scores stand."""
        self.failure = None
        try:
            yield
        except Stopped:
            pass
        except UserError as failure:
            self.failure = failure
        finally:
            self.scoreboard.cut()
