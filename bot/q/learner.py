"""Online learning: real flights update the table and correct the physics behind it."""

from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from bot.agent import Moment
from bot.hindsight import Hindsight, Stretch
from bot.q.hitbox import HitboxBelief, Sighting
from bot.q.model import Model
from bot.q.solver import solve
from bot.q.updates import DEFAULTS, learn_from, learn_stretch
from bot.settings import SolvedSettings
from calibration.fitting import Press, Trace
from calibration.flap_fit import FlapFit, fit_flaps
from calibration.pipe_fit import PipeFit, fit_pipes
from calibration.profile import Physics, Profile
from vision.scene import Ending, Phase

REVIEW_S = 5.0
TRACE_S = 60.0
FATAL_FLIGHTS_KEPT = 200
FLAPS_FOR_DELAY, FLAPS_FOR_FLIGHT, FEWEST_PIPES = 4, 20, 5
# Changes smaller than this share of the gap, or of a speed, are not worth solving for.
TOLERANCE = 0.015


class Learner:
    def __init__(self, model: Model, profile: Profile, rates: SolvedSettings = DEFAULTS) -> None:
        self.model, self._profile, self._rates = model, profile, rates
        calibrated = model.memory.calibrated
        self._hitbox = HitboxBelief(calibrated.hitbox, calibrated.gap_px, model.hitbox_evidence)
        self._trace, self._hindsight = Trace(), Hindsight()
        self._reviewed_s: float | None = None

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
        self._trace.keep(tick - TRACE_S / old.frame_s, tick)
        self.model.hitbox_evidence = self._hitbox.evidence
        changes: dict[str, object] = {}
        box = self._hitbox.estimate()
        if box != old.hitbox:
            changes["hitbox"] = box
        if flaps := fit_flaps(self._trace, old.frame_s, layout.bird_height_px):
            changes |= _flap_corrections(old, flaps)
        if pipes := fit_pipes(self._trace, layout.bird_x_px, layout.field_px.right):
            changes |= _pipe_corrections(old, pipes)
        if not changes:
            return
        memory.physics = Physics.model_validate(dict(old) | changes)
        if memory.physics.delay_frames != old.delay_frames:
            # Those situations were foreseen over the wrong delay, so they never came about.
            memory.fatal_flights = []
        self.model.table = solve(memory.physics, self._profile.controls.hold_s)
        for steps in memory.fatal_flights:
            learn_from(self.model.table, steps, True, self._rates)


def _flap_corrections(old: Physics, fit: FlapFit) -> dict[str, object]:
    changes: dict[str, object] = {}
    if fit.answered < max(FLAPS_FOR_DELAY, 0.5 * fit.checked):
        return changes
    retimed = old.model_copy(update={"delay_s": fit.delay_s.value})
    delay_moved = retimed.delay_frames != old.delay_frames
    if delay_moved or abs(fit.late_share - old.late_share) > 0.03 + 1 / fit.answered:
        changes |= {"delay_s": round(fit.delay_s.value, 4), "late_share": round(fit.late_share, 3)}
    if fit.additive and not old.boost_px:
        additive = {"flight_px": fit.additive.flight, "boost_px": fit.additive.boost}
        return changes | additive | {"carry_px": (0.0,), "cooldown_s": 0}
    if fit.cooldown > round(old.cooldown_s / old.frame_s) and not old.boost_px:
        changes["cooldown_s"] = round(fit.cooldown * old.frame_s, 4)
    if fit.answered < FLAPS_FOR_FLIGHT or old.boost_px:
        return changes
    steps = np.diff(old.flight_px, prepend=0)
    for frame, step in enumerate(fit.steps[: len(steps)]):
        if step.samples >= FLAPS_FOR_FLIGHT / 4:
            steps[frame] = step.value
    further = [step.value for step in takewhile(lambda s: s.samples > 1, fit.steps[len(steps) :])]
    if abs(sum(further) - len(further) * steps[-1]) > 3 * TOLERANCE * old.gap_px:
        # The fall was still gathering speed where calibration lost sight of it.
        steps = np.append(steps, [*further, np.mean(further[-3:])])
    flight = tuple(steps.cumsum().round(2).tolist())
    refitted = {"flight_px": flight, "carry_px": fit.carry}
    new = old.model_copy(update=refitted)
    frames = range(new.flight_frames + 1)
    moved = max(abs(new.drop(k) - old.drop(k)) + abs(new.carry(k) - old.carry(k)) for k in frames)
    if moved > 1.5 * TOLERANCE * old.gap_px:
        changes |= refitted
    return changes


def _pipe_corrections(old: Physics, fit: PipeFit) -> dict[str, object]:
    if min(fit.gap.samples, fit.spacing.samples) < FEWEST_PIPES:
        return {}
    changes: dict[str, object] = {}
    for name, value in (
        ("scroll_px_s", fit.scroll_per_frame.value / old.frame_s),
        ("spacing_px", fit.spacing.value),
        ("gap_px", fit.gap.value),
        ("pipe_width_px", fit.width.value),
    ):
        if abs(value - getattr(old, name)) > max(TOLERANCE * value, 1.5):
            changes[name] = round(value, 2)
    if fit.spread > 1.15 * old.gap_spread_px:
        changes |= {"gap_spread_px": round(fit.spread, 1), "gap_middle_px": round(fit.middle, 1)}
    return changes
