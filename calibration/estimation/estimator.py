"""Keeps fitting the game's model to live play, whichever agent flies."""

from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from calibration.estimation.corrections import (
    Changes,
    flap_corrections,
    pipe_corrections,
    shorter_cooldown,
)
from calibration.estimation.fitting import Press, Trace
from calibration.estimation.flap_fit import fit_flaps
from calibration.estimation.hitbox import Evidence, HitboxBelief, Sighting
from calibration.estimation.pipe_fit import fit_pipes
from calibration.estimation.segments import SegmentBuffer
from calibration.model.flight_filter import FlightFilter
from calibration.profile import Profile
from vision.scene import Ending, Phase, Scene

# The model may rest on a few flaps, so the first reviews come sooner.
FIRST_REVIEW_S, SLOWING, REVIEW_S = 1.5, 1.2, 5.0
TRACE_S = 60.0
# So many deaths within the trace make a cooldown that play has added worth doubting.
DEATHS_FOR_DOUBT = 3


class _Flown(NamedTuple):
    scene: Scene
    # The filter's estimate.
    y: float | None


class Estimator:
    """`profile` is `calibrated` with the corrections so far."""

    def __init__(
        self, calibrated: Profile, profile: Profile | None = None, evidence: Evidence | None = None
    ) -> None:
        self.calibrated, self.profile = calibrated, profile or calibrated
        self._hitbox = HitboxBelief(calibrated.physics.hitbox, calibrated.physics.gap_px, evidence)
        self._filter = FlightFilter(self.profile.physics)
        self._trace, self._segments = Trace(), SegmentBuffer[_Flown]()
        self._reviewed_s: float | None = None
        self._review_s = FIRST_REVIEW_S
        self._death_ticks: list[int] = []

    @property
    def hitbox_evidence(self) -> Evidence:
        return self._hitbox.evidence

    def add(self, scene: Scene, pressed_s: float | None) -> None:
        """Each scene in turn, and when a flap was sent in answer to it."""
        alive, y = scene.phase is Phase.PLAYING, self._filter.follow(scene)
        self._trace.add(scene, alive)
        if alive and pressed_s is not None:
            self._trace.presses.append(Press(scene.tick, pressed_s))
            self._filter.pressed(scene.tick)
        if segment := self._segments.add(_Flown(scene, y)):
            if segment.death:
                self._learn_death(segment.moments, segment.death)
            else:
                self._hitbox.survived(self._sightings(segment.moments))
        if self._reviewed_s is None:
            self._reviewed_s = scene.time_s
        if scene.ending or scene.time_s - self._reviewed_s > self._review_s:
            self._reviewed_s = scene.time_s
            self._review_s = min(SLOWING * self._review_s, REVIEW_S)
            self._review(scene.tick)

    def _learn_death(self, flown: list[_Flown], ending: Ending) -> None:
        physics = self.profile.physics
        self._death_ticks.append(ending.latest_tick)
        # Games differ by a frame in when they stop the world.
        first, last = ending.earliest_tick - 1, ending.latest_tick
        alive = self._sightings(at for at in flown if at.scene.tick < first)
        fatal = self._sightings(at for at in flown if first <= at.scene.tick <= last)
        # Some never draw the frame of contact, in which the pipes were a step nearer.
        fatal += [(x + physics.scroll_per_frame, y, gaps) for x, y, gaps in fatal[-1:]]
        # A pipe that happens to be near is not to blame for the floor.
        landed_y = self.profile.layout.floor_px - 1.5 * physics.hitbox.down_px
        if all(y < landed_y for _, y, _ in fatal):
            self._hitbox.died(alive, fatal)

    def _sightings(self, flown: Iterable[_Flown]) -> list[Sighting]:
        x = self.profile.layout.bird_x_px
        return [(x + scene.column_offset, y, scene.gaps) for scene, y in flown if y is not None]

    def _review(self, tick: int) -> None:
        old, layout = self.profile.physics, self.profile.layout
        first_tick = tick - TRACE_S / old.frame_s
        self._trace.keep(first_tick, tick)
        self._death_ticks = [died for died in self._death_ticks if died >= first_tick]
        hitbox, error = self._hitbox.estimate()
        self._correct({"hitbox": hitbox}, {"hitbox": error})
        if flaps := fit_flaps(self._trace, old.frame_s, layout.bird_height_px):
            if not (flaps.cooldown.frames or flaps.cooldown.has_overshot):
                shorter = shorter_cooldown(old, self._trace, layout.bird_height_px)
                self._correct(shorter, flaps.errors(old.frame_s))
                # No press is sent within the cooldown, so play cannot show that it is too long.
                if len(self._death_ticks) >= DEATHS_FOR_DOUBT:
                    least_s = min(p.physics.cooldown_s for p in (self.profile, self.calibrated))
                    self._correct({"cooldown_s": least_s}, flaps.errors(old.frame_s))
            self._correct(flap_corrections(old, flaps), flaps.errors(old.frame_s))
        if pipes := fit_pipes(self._trace, layout.bird_x_px, layout.field_px.right):
            self._correct(pipe_corrections(old, pipes), pipes.errors(old.frame_s))
        if self.profile.physics != old:
            self._filter.use(self.profile.physics)

    def _correct(self, changes: Changes, errors: dict[str, float]) -> None:
        """A fit that no profile could hold was of something seen wrongly, and is left out."""
        profile = self.profile
        with suppress(ValidationError):
            physics = dict(profile.physics) | changes
            uncertainty = profile.uncertainty | {
                name: errors[name] for name in changes if name in errors
            }
            content = dict(profile, physics=physics, uncertainty=uncertainty)
            self.profile = Profile.model_validate(content)
