"""Online learning: real flights update the table and correct the physics behind it."""

from collections.abc import Iterable
from contextlib import suppress

from pydantic import ValidationError

from bot.agent import Moment
from bot.hindsight import Hindsight, Stretch
from bot.q.corrections import Changes, flap_corrections, pipe_corrections, shorter_cooldown
from bot.q.hitbox import HitboxBelief, Sighting
from bot.q.model import Model
from bot.q.updates import DEFAULTS, learn_stretch
from bot.settings import SolvedSettings
from calibration.fitting import Press, Trace
from calibration.flap_fit import fit_flaps
from calibration.pipe_fit import fit_pipes
from calibration.profile import Profile
from vision.scene import Ending, Phase

REVIEW_S = 5.0
TRACE_S = 60.0
FATAL_FLIGHTS_KEPT = 200
# So many deaths within the trace make a cooldown that play has added worth doubting.
DEATHS_FOR_DOUBT = 3


class Learner:
    def __init__(self, model: Model, profile: Profile, rates: SolvedSettings = DEFAULTS) -> None:
        self.model, self._profile, self._rates = model, profile, rates
        calibrated = model.memory.calibrated
        self._hitbox = HitboxBelief(calibrated.hitbox, calibrated.gap_px, model.hitbox_evidence)
        self._trace, self._hindsight = Trace(), Hindsight()
        self._reviewed_s: float | None = None
        self._death_ticks: list[int] = []

    def learn(self, moments: Iterable[Moment]) -> None:
        """Updates change the table in place; corrected physics replace `model.table`."""
        for moment in moments:
            scene = moment.scene
            alive = scene.phase is Phase.PLAYING
            self._trace.add(scene, alive)
            if alive and moment.pressed_s is not None:
                self._trace.presses.append(Press(scene.tick, moment.pressed_s))
            if stretch := self._hindsight.add(moment):
                self._learn_stretch(stretch)
            if self._reviewed_s is None:
                self._reviewed_s = scene.time_s
            if scene.ending or scene.time_s - self._reviewed_s > REVIEW_S:
                self._reviewed_s = scene.time_s
                self._review(scene.tick)

    def _learn_stretch(self, stretch: Stretch) -> None:
        memory = self.model.memory
        updates, fatal = learn_stretch(self.model.table, stretch, self._rates)
        memory.updates += updates
        if fatal:
            memory.fatal_flights = [*memory.fatal_flights, fatal][-FATAL_FLIGHTS_KEPT:]
        if stretch.death:
            self._learn_death(stretch.moments, stretch.death)
        else:
            self._hitbox.survived(self._sightings(stretch.moments))

    def _learn_death(self, moments: list[Moment], ending: Ending) -> None:
        memory = self.model.memory
        memory.deaths += 1
        self._death_ticks.append(ending.latest_tick)
        # Games differ by a frame in when they stop the world.
        first, last = ending.earliest_tick - 1, ending.latest_tick
        alive = self._sightings(m for m in moments if m.scene.tick < first)
        fatal = self._sightings(m for m in moments if first <= m.scene.tick <= last)
        # Some never draw the frame of contact, in which the pipes were a step nearer.
        fatal += [(x + memory.physics.scroll_per_frame, y, gaps) for x, y, gaps in fatal[-1:]]
        # A pipe that happens to be near is not to blame for the floor.
        landed_y = self._profile.layout.floor_px - 1.5 * memory.physics.hitbox.down_px
        if all(y < landed_y for _, y, _ in fatal):
            self._hitbox.died(alive, fatal)

    def _sightings(self, moments: Iterable[Moment]) -> list[Sighting]:
        x = self._profile.layout.bird_x_px
        return [
            (x + scene.column_offset, decision.y, scene.gaps)
            for scene, decision, _ in moments
            if decision.y is not None
        ]

    def _review(self, tick: int) -> None:
        memory, layout = self.model.memory, self._profile.layout
        old = memory.physics
        first_tick = tick - TRACE_S / old.frame_s
        self._trace.keep(first_tick, tick)
        self._death_ticks = [died for died in self._death_ticks if died >= first_tick]
        self.model.hitbox_evidence = self._hitbox.evidence
        self._correct({"hitbox": self._hitbox.estimate()})
        flaps = fit_flaps(self._trace, old.frame_s, layout.bird_height_px)
        if flaps and not flaps.cooldown:
            self._correct(shorter_cooldown(old, self._trace, layout.bird_height_px))
            # The table never presses within its cooldown, so it cannot see that one is too long.
            if len(self._death_ticks) >= DEATHS_FOR_DOUBT:
                cooldown_s = min(memory.physics.cooldown_s, memory.calibrated.cooldown_s)
                self._correct({"cooldown_s": cooldown_s})
        if flaps:
            self._correct(flap_corrections(old, flaps))
        if pipes := fit_pipes(self._trace, layout.bird_x_px, layout.field_px.right):
            self._correct(pipe_corrections(old, pipes))
        if memory.physics == old:
            return
        if memory.physics.delay_frames != old.delay_frames:
            # Those situations were foreseen over the wrong delay, so they never came about.
            memory.fatal_flights = []
        self.model.solve_again(self._profile.controls.hold_s, self._rates)

    def _correct(self, changes: Changes) -> None:
        """A fit that no profile could hold was of something seen wrongly, and is left out."""
        memory = self.model.memory
        with suppress(ValidationError):
            profile = dict(self._profile, physics=dict(memory.physics) | changes)
            memory.physics = Profile.model_validate(profile).physics
