"""What vision needs to be told about a game, and what it reports. Lengths are window pixels."""

from dataclasses import dataclass
from enum import StrEnum

from vision.picture import Rect

# In field heights a second.
BRISKEST = 0.5


@dataclass(frozen=True)
class Geometry:
    """Where and how things move; nothing about their art. None means not yet measured."""

    field: Rect
    frame_s: float
    bird_x: float
    bird_width: float
    bird_height: float
    # The bird's change in y over the first frames of a flap. Empty: no life ever begins.
    climb: tuple[float, ...] = ()
    # A flap that adds to the bird's speed can climb much faster than that.
    additive: bool = False
    floor: float | None = None
    pipe_width: float | None = None
    scroll_per_frame: float | None = None

    @property
    def tempo(self) -> float:
        """How many times too fast for a person it scrolls, or else 1."""
        speed = (self.scroll_per_frame or 0) / self.frame_s
        return max(1, speed / (BRISKEST * self.field.height))


class Phase(StrEnum):
    WAITING = "waiting"
    PLAYING = "playing"
    DEAD = "dead"
    SIGHT_LOST = "sight lost"


@dataclass(frozen=True, slots=True)
class Bird:
    """The centre and size of the drawn outline."""

    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Gap:
    """The opening in a pair of pipes. Pipes are numbered as they enter."""

    number: int
    left: float
    right: float
    top: float
    bottom: float
    # False if there is pipe on one side only, or it may yet prove to be scenery.
    paired: bool = True

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def scrolled(self, shift: float) -> Gap:
        left, right = self.left - shift, self.right - shift
        return Gap(self.number, left, right, self.top, self.bottom, self.paired)


@dataclass(frozen=True, slots=True)
class Ending:
    """The end of a life, which is always noticed some frames after the fact."""

    score: int
    # False when the life ended out of sight.
    died: bool
    # The fatal contact lies between these ticks, both included.
    earliest_tick: int
    latest_tick: int


@dataclass(frozen=True, slots=True)
class Scene:
    time_s: float
    # Game frames so far, missed ones included.
    tick: int
    phase: Phase
    bird: Bird | None
    gaps: tuple[Gap, ...]
    score: int
    # False when there was no new picture, so that bird and gaps are the last ones seen.
    fresh: bool = True
    ending: Ending | None = None
    # Pixels a tick, lately; None until the scroll has been measured.
    scroll: float | None = None
    # How far pipes that move in jumps are behind an even scroll: now, and at the most.
    arrears: tuple[float, float] = (0, 0)
    # How far right of its measured column the bird has lately flown.
    column_offset: float = 0.0
    # No ending that is yet to be noticed will be dated more than this many ticks before now.
    unsure_ticks: int = 0
    # Whether the bird has been seen to flap in a world that does not move, as a dead one may.
    is_stuck: bool = False
