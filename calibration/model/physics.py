"""The figures of a game's model. Lengths are window pixels; y grows downward."""

from functools import lru_cache
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

# A gap with less than this share of it to spare is tight.
TIGHT = 0.15
# A climb is all but over at the first of these shares of its height. A steady one is within the
# second of half way at half time, where a parabola is at two thirds.
CLIMBED, STEADY = 0.95, 0.06

Length = Annotated[float, Field(gt=0, le=10_000)]
Offset = Annotated[float, Field(ge=-10_000, le=10_000)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Hitbox(Section):
    """How far the bird reaches from the centre of its drawn outline."""

    up_px: Length
    down_px: Length
    front_px: Length
    back_px: Length


class Physics(Section):
    frame_s: float = Field(ge=0.002, le=0.2)
    # From a press to the first frame that shows it, and how often it takes a frame longer.
    delay_s: float = Field(ge=0, le=1)
    late_share: float = Field(ge=0, le=1)
    # How often a flap comes two frames or more after it was wanted, since the press was held up
    # or a frame was missed; and by how long, on average.
    stall_share: float = Field(default=0, ge=0, le=1)
    stall_s: float = Field(default=0, ge=0, le=1)
    # The change in y after 1, 2, ... frames of a flap. The last step repeats for ever.
    flight_px: tuple[Offset, ...] = Field(min_length=3, max_length=1000)
    # The term for the speed at the flap: what a flap adds to the curve when it comes 0, 1, ...
    # frames after the last one. The last entry repeats for ever.
    carry_px: tuple[Offset, ...] = Field(min_length=1, max_length=1000)
    # The standard deviation of how high a flap goes.
    rise_spread_px: float = Field(default=0, ge=0, le=10_000)
    # If above 0, a flap does not start the curve over: it adds this much upward speed, in
    # pixels a frame, and the bird goes on from the part of the curve that has that speed.
    boost_px: float = Field(default=0, ge=0, le=10_000)
    # Whether such a flap first stops a fall, so that it only ever adds to a climb.
    stops_fall: bool = False
    # A flap this soon after the last is ignored, or does more than the model can say.
    cooldown_s: float = Field(default=0, ge=0, le=1)
    scroll_px_s: float = Field(ge=5, le=10_000)
    pipe_width_px: Length
    # Where spacing and gap vary, these are the smallest.
    spacing_px: Length
    gap_px: float = Field(ge=10, le=10_000)
    # The middles of the gaps lie in a band of this centre and height.
    gap_middle_px: Length
    gap_spread_px: Length
    hitbox: Hitbox

    @property
    def delay_frames(self) -> int:
        return max(1, round(self.delay_s / self.frame_s))

    def late_by(self, frames: int) -> float:
        """The share of flaps that come at least this late."""
        if frames < 2:
            return max(self.late_share, self.stall_share) if frames > 0 else 1
        return self.stall_share * self.stall_lasting ** (frames - 2)

    @property
    def stall_lasting(self) -> float:
        """The chance that a stall goes on for another frame."""
        further = max(self.stall_s / self.frame_s - 2, 0)
        return further / (1 + further)

    @property
    def scroll_per_frame(self) -> float:
        return self.scroll_px_s * self.frame_s

    def drop(self, frames: int) -> float:
        """The change in y this many frames into a flap."""
        curve = self.flight_px
        if frames <= len(curve):
            return curve[frames - 1] if frames > 0 else 0.0
        return curve[-1] + (frames - len(curve)) * (curve[-1] - curve[-2])

    def carry(self, frames: int) -> float:
        return self.carry_px[min(max(frames, 0), len(self.carry_px) - 1)]

    def resume(self, frames: int) -> int:
        """Where on the curve a flap puts a bird that is this many frames along it."""
        if not self.boost_px:
            return 0
        places = _resumptions(self.flight_px, self.boost_px, self.stops_fall)
        return places[min(max(frames, 0), len(places) - 1)]

    def rise(self, frames: int) -> float:
        """How far a flap lifts a bird that is this many frames along the curve."""
        return self.drop(self.resume(frames)) - min(self.flight_px)

    @property
    def rest_frames(self) -> int:
        """How long after a flap another would be ignored, or would not speed the climb.

        Putting off an eased climb holds the bird level, which is the way through a gap that a flap
        fills. A steady one is often a timer's work, and a second timer would double it.
        """
        run_up = _run_up(self.flight_px) if self.spare_px > TIGHT * self.gap_px else 0
        return max(run_up, _steady_climb(self.flight_px), round(self.cooldown_s / self.frame_s))

    @property
    def spare_px(self) -> float:
        """What is left of a gap by the bird and a flap from rest."""
        return self.gap_px - self.hitbox.up_px - self.hitbox.down_px + min(self.leap)

    @property
    def leap(self) -> tuple[float, ...]:
        """The curve of a flap from rest."""
        start = self.resume(int(np.argmin(self.flight_px)))
        return tuple(drop - self.drop(start) for drop in self.flight_px[start:])

    @property
    def free_frames(self) -> int:
        """From leaving one pipe to meeting the next."""
        free_px = self.spacing_px - self.pipe_width_px - self.hitbox.front_px - self.hitbox.back_px
        return round(free_px / self.scroll_per_frame)

    @property
    def longest_dive(self) -> float:
        """How far the bird falls between two pipes, from the top of a flap."""
        return self.drop(self.apex_frames + self.free_frames) - self.drop(self.apex_frames)

    @property
    def apex_frames(self) -> int:
        return self.flight_px.index(min(self.flight_px)) + 1

    @property
    def flight_frames(self) -> int:
        """From this many frames into a flap on, every frame is like the last."""
        return max(len(self.flight_px), len(self.carry_px), self.rest_frames)


@lru_cache(8)
def _run_up(flight: tuple[float, ...]) -> int:
    """Frames until a flap has climbed at half its best mean speed. An eased one takes many."""
    speeds = np.divide(flight, np.arange(1, len(flight) + 1))
    return int(np.argmax(speeds <= speeds.min() / 2)) + 1


@lru_cache(8)
def _steady_climb(flight: tuple[float, ...]) -> int:
    """How many frames it lasts, or 0 if it changes speed."""
    frames = int(np.argmax(np.less_equal(flight, CLIMBED * min(flight)))) + 1
    half_way = np.interp(frames / 2, range(frames + 1), (0, *flight[:frames]))
    return frames * bool(abs(half_way - flight[frames - 1] / 2) < STEADY * -flight[frames - 1])


@lru_cache(8)
def _resumptions(flight: tuple[float, ...], boost: float, stops_fall: bool) -> list[int]:
    steps = np.diff(flight, prepend=0)
    kept = np.minimum(steps, 0) if stops_fall else steps
    return [int(np.abs(steps - (step - boost)).argmin()) for step in kept]


def opening_climb(flight: tuple[float, ...]) -> tuple[float, ...]:
    """The first part of a flap, by which vision knows it from a bird bobbing in a menu."""
    frames = next(i for i, drop in enumerate(flight, 1) if drop <= 0.6 * min(flight))
    return flight[: max(2, frames)]


def _of_physics(errors: dict[str, float]) -> dict[str, float]:
    if unknown := sorted(errors.keys() - Physics.model_fields.keys()):
        raise ValueError(f"uncertainty.{unknown[0]} is not a field of physics")
    return errors


# The standard error of each figure, under its name.
Uncertainty = Annotated[
    dict[str, Annotated[float, Field(ge=0, le=10_000)]], AfterValidator(_of_physics)
]
