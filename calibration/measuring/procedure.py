"""Calibration from start to finish: probe, fly some gaps, drop to the floor, and restart."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from pydantic import ValidationError

from calibration.control.inputs import FLAP_CONTROLS, Control, Step
from calibration.control.restart import Restarter
from calibration.control.rig import Rig
from calibration.estimation.flap_fit import FlapFit, fit_flaps
from calibration.estimation.frame_period import fit_tick_period
from calibration.estimation.hitbox import HitboxBelief
from calibration.estimation.pipe_fit import PipeFit, fit_pipes
from calibration.measuring.bird_search import with_measured_bird
from calibration.measuring.failure import CalibrationFailed, Interrupted, Stage
from calibration.measuring.pilot import Pilot
from calibration.measuring.probe import find_flap
from calibration.measuring.trial import HardlyFlown, TrialFlights
from calibration.model.physics import Hitbox, Physics
from calibration.profile import Controls, Layout, Profile, WindowIdentity
from vision.classes import Label
from vision.overlay import annotate
from vision.perception.game_picture import ground_top
from vision.perception.lives import LOW
from vision.perception.menus import CLICK_POINTS
from vision.perception.view import View
from vision.picture import Image, Rect, differs, row_sums
from vision.scene import Geometry, Phase

PIPES_WANTED, FLAPS_WANTED, FEWEST_FLAPS = 4, 10, 6
# With a model from so few, the planner already flies better than the trial's simple rule.
ROUGH_FLAPS = 3
# Of flight. After the first, fewer pipes and flaps will do; after the second, the stage fails.
PIPES_SOFT_LIMIT_S, PIPES_LIMIT_S = 14.0, 30.0
REVIEW_S = 1.0
RESTART_TRIALS = 2
LEAST_ASPECT = 1.3
# A share of the ground.
PIPES_IN_FRONT = 0.03
RETRY_WITHIN_S = 150.0
LONGEST_CLIMB_S, LONGEST_FALL_S = 2.0, 10.0
NARROW_THE_VIEW = "Close busy programs, or narrow the view to the game itself with --region"


@dataclass(frozen=True)
class Calibration:
    profile: Profile
    picture: Image
    # What the flight curve was fitted to.
    flaps: Sequence[list[float]] = ()
    # Given if the bird has been left in the air.
    pilot: Pilot | None = None


@dataclass(frozen=True)
class Hints:
    """Controls that a person has shown or named are not searched for."""

    flap: Control | None = None
    restart: tuple[Step, ...] = ()
    # Play will go on fitting the model, so a first rough one will do.
    is_rough: bool = False


def calibrate(
    rig: Rig, window: WindowIdentity, report: Callable[[Stage], None], hints: Hints
) -> Calibration:
    """Measure the game in view, and unless it `is_rough`, leave it with no life in progress.

    After a pause it starts again, so that nothing is measured across one.
    """
    rig.click_point = rig.camera.bounds.point(*CLICK_POINTS[0])
    while True:
        with suppress(Interrupted):
            return _measure_with_retries(rig, window, report, hints)
        while rig.next_frame().hidden:
            pass


def _measure_with_retries(
    rig: Rig, window: WindowIdentity, report: Callable[[Stage], None], hints: Hints
) -> Calibration:
    """For as long as something keeps flying, since a wrong bird or flap may have been taken."""
    until_s, first = rig.now() + RETRY_WITHIN_S, None
    while True:
        try:
            return _measure(rig, window, report, hints)
        except ValidationError as error:
            fault = error.errors()[0]
            problem = (
                f"a measurement is impossible ({'.'.join(map(str, fault['loc']))} {fault['msg']})"
            )
            failure = CalibrationFailed(Stage.PIPES, problem, NARROW_THE_VIEW)
        except CalibrationFailed as failed:
            failure = failed
        # A game that was left dead hides the first fault behind another.
        first = first or failure
        doubtful = failure.stage is Stage.PIPES or isinstance(failure, HardlyFlown)
        if not doubtful or rig.now() > until_s:
            raise first if failure.stage is Stage.CONTROLS else failure


def _measure(
    rig: Rig, window: WindowIdentity, report: Callable[[Stage], None], hints: Hints
) -> Calibration:
    report(Stage.CONTROLS)
    # An advertisement beside the game would make pictures at a rate of its own.
    rig.camera.watch(rig.guard.proven_field)
    likely = dict.fromkeys(filter(None, (rig.guard.flap, *FLAP_CONTROLS)))
    risky = rig.guard.risky_keys if rig.guard.flap else set()
    candidates = [hints.flap] if hints.flap else [key for key in likely if key not in risky]
    restarter = Restarter(rig, candidates[0], hints.restart)
    finding = find_flap(rig, restarter, candidates)
    # The other flap inputs were only rivals, and the flap alone is not yet known to restart.
    rivals = [key for key in (Control.SPACE, Control.UP, finding.flap) if key not in hints.restart]
    restarter.steps = tuple(step for step in restarter.steps if step not in rivals)
    trial = TrialFlights(rig, finding, restarter, report)
    trial.enter(Stage.PIPES)
    trial.take_over()
    flaps, pipes = _fly_gaps(rig, trial, finding.geometry, hints.is_rough)
    trial.recognise(flaps.flight)
    is_rough = hints.is_rough and flaps.shows_a_fall
    landed = not is_rough and _die_and_restart(trial, finding.geometry, pipes)

    geometry = with_measured_bird(finding.geometry, trial.trace)
    flaps = _better_fit(fit_flaps(trial.trace, geometry.frame_s, geometry.bird_height), flaps)
    assert trial.sample is not None
    image, scene = trial.sample
    field = trial.survey.field(geometry)
    # A floor set too low costs little, and one set too high bars the lowest gaps.
    floor = _find_floor(image, field, geometry, trial.lowest_bird) if landed else field.bottom
    if is_rough:
        floor = _drawn_floor(image, geometry.field, pipes) or floor
    bottom = min(round(floor + geometry.bird_height), geometry.field.bottom)
    physics, uncertainty = _physics(trial, geometry, flaps, pipes)
    profile = Profile(
        format=2,
        window=window,
        layout=Layout(
            field_px=field._replace(height=bottom - field.top),
            bird_x_px=round(geometry.bird_x, 1),
            bird_width_px=round(geometry.bird_width, 1),
            bird_height_px=round(geometry.bird_height, 1),
            floor_px=floor,
        ),
        controls=Controls(
            flap=finding.flap,
            hold_s=round(trial.hold_s, 4),
            restart=(*(step for step in restarter.steps if step != finding.flap), finding.flap),
        ),
        physics=physics,
        uncertainty=uncertainty,
    )
    rig.guard.measured(profile.layout.field_px)
    rig.guard.has_moved, rig.way_back = False, ()
    pilot = Pilot(trial) if is_rough else None
    return Calibration(profile, annotate(image, scene, profile.geometry), flaps.arcs, pilot)


def _fly_gaps(
    rig: Rig, trial: TrialFlights, geometry: Geometry, is_rough: bool
) -> tuple[FlapFit, PipeFit]:
    started_s, elapsed_s, flaps = rig.now(), 0.0, None
    while elapsed_s < PIPES_LIMIT_S and rig.now() - started_s < 2 * PIPES_LIMIT_S:
        if trial.scene.phase is not Phase.PLAYING:
            trial.take_off()
        flying_s = rig.now()
        trial.fly(REVIEW_S)
        elapsed_s += rig.now() - flying_s
        flaps = fit_flaps(trial.trace, geometry.frame_s, geometry.bird_height)
        pipes = fit_pipes(trial.trace, geometry.bird_x, geometry.field.right)
        if flaps and flaps.answered >= (ROUGH_FLAPS if is_rough else FEWEST_FLAPS) and pipes:
            enough = pipes.scroll_per_frame.samples >= PIPES_WANTED and pipes.spacing.samples
            enough = (enough and flaps.answered >= FLAPS_WANTED) or is_rough
            if (enough and (flaps.shows_a_fall or not is_rough)) or elapsed_s > PIPES_SOFT_LIMIT_S:
                return flaps, pipes
    enough_flaps = flaps and flaps.answered >= FEWEST_FLAPS
    raise CalibrationFailed(
        Stage.PIPES,
        "no scrolling pipes were seen" if enough_flaps else "too few presses became flaps",
        NARROW_THE_VIEW,
    )


def _better_fit(later: FlapFit | None, earlier: FlapFit) -> FlapFit:
    """The later has seen more, unless its presses were thrown away for a longer hold."""
    for fit in filter(None, (later, earlier)):
        if fit.answered >= min(FEWEST_FLAPS, earlier.answered) and fit.shows_a_fall:
            return fit
    raise CalibrationFailed(Stage.PIPES, "the bird was lost before each fall", NARROW_THE_VIEW)


def _die_and_restart(trial: TrialFlights, geometry: Geometry, pipes: PipeFit) -> bool:
    """Says whether the floor was met."""
    # The longest fall there is room for gives the end of the flight curve as well as the floor.
    trial.enter(Stage.FLOOR)
    if trial.scene.phase is not Phase.PLAYING:
        trial.take_off()
    trial.fly(LONGEST_CLIMB_S, up_to=pipes.highest_top)
    landed = _drop(trial, Stage.FLOOR, geometry, pipes)

    # A new way back may only have finished what was tried before it, so it must work twice.
    trial.enter(Stage.RESTART)
    for _ in range(RESTART_TRIALS):
        if landed and trial.way_back_proven:
            break
        # Falling straight from the start leaves no time for a pipe to come first.
        trial.take_off()
        landed |= _drop(trial, Stage.RESTART, geometry, pipes)
    return landed


def _drop(trial: TrialFlights, stage: Stage, geometry: Geometry, pipes: PipeFit) -> bool:
    """Let the bird die, and say whether it was the floor that killed it."""
    if not trial.fall(LONGEST_FALL_S):
        raise CalibrationFailed(
            stage,
            "the bird flew on with nothing pressed",
            "Make sure that nothing else is playing the game, and try again",
        )
    last, reach = trial.trace.scenes[-1], geometry.bird_width
    by_pipe = any(gap.left - reach < geometry.bird_x < gap.right + reach for gap in last.gaps)
    low = max(pipes.lowest_bottom, geometry.field.point(0, LOW)[1])
    return not by_pipe and trial.fell_to > low


def _drawn_floor(image: Image, field: Rect, pipes: PipeFit) -> float | None:
    """The top of the ground, unless pipes stand in front of it, when it may be only paint."""
    view = View.of(image, image, field)
    if not (top := ground_top(view)) or top < pipes.lowest_bottom:
        return None
    ground = field._replace(top=round(top), height=field.bottom - round(top))
    return None if view.mask(Label.OBSTACLE, ground).mean() > PIPES_IN_FRONT else top


def _find_floor(image: Image, field: Rect, geometry: Geometry, lowest: float) -> float:
    """The first line across the field near the lowest point reached; else that point."""
    top = round(lowest - geometry.bird_height / 2)
    band = image[top : round(lowest + geometry.bird_height / 2), field.left : field.right]
    if len(band) > 1:
        lines = np.flatnonzero(row_sums(differs(band[1:], band[:-1])) > 0.6 * field.width)
        if len(lines):
            return top + int(lines[0]) + 1
    return min(round(lowest), geometry.field.bottom)


def _physics(
    trial: TrialFlights, geometry: Geometry, flaps: FlapFit, pipes: PipeFit
) -> tuple[Physics, dict[str, float]]:
    frame = fit_tick_period(trial.trace.scenes)
    # A long bird that is always tilted looks square, while its hitbox stays long.
    length = max(geometry.bird_width, LEAST_ASPECT * geometry.bird_height)
    across, down = round(length / 2, 1), round(geometry.bird_height / 2, 1)
    physics = Physics(
        frame_s=round(frame.value, 6),
        delay_s=round(flaps.delay_s.value, 4),
        late_share=round(flaps.late_share, 3),
        stall_share=flaps.stalls.share,
        stall_s=flaps.stalls.mean_s,
        flight_px=flaps.additive.flight if flaps.additive else flaps.flight,
        carry_px=(0.0,) if flaps.additive else flaps.carry,
        rise_spread_px=flaps.rise_spread,
        boost_px=flaps.additive.boost if flaps.additive else 0,
        stops_fall=bool(flaps.additive and flaps.additive.stops_fall),
        cooldown_s=0 if flaps.additive else round(flaps.cooldown.frames * frame.value, 4),
        scroll_px_s=round(pipes.scroll_per_frame.value / frame.value, 2),
        pipe_width_px=round(pipes.width.value, 1),
        spacing_px=round(pipes.spacing.value, 1),
        gap_px=round(pipes.gap.value, 1),
        gap_middle_px=round(pipes.middle, 1),
        gap_spread_px=round(pipes.spread, 1),
        hitbox=Hitbox(up_px=down, down_px=down, front_px=across, back_px=across),
    )
    errors = {"frame_s": frame.error} | flaps.errors(frame.value) | pipes.errors(frame.value)
    errors["hitbox"] = HitboxBelief(physics.hitbox, physics.gap_px).estimate()[1]
    return physics, {name: float(f"{error:.2g}") for name, error in errors.items()}
