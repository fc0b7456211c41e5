"""What the fits of live play change in the physics. Any figure can move either way."""

from itertools import takewhile

import numpy as np

from calibration.estimation.fitting import Trace
from calibration.estimation.flap_fit import FlapFit, implied_presses
from calibration.estimation.pipe_fit import PipeFit
from calibration.model.physics import Physics
from vision.perception.flaps import KINK_S

FLAPS_FOR_DELAY, FLAPS_FOR_FLIGHT, FEWEST_PIPES = 4, 20, 5
# A few pipes can show that gaps range further than was thought, but only many that they do not.
PIPES_FOR_BAND = 25
# Changes smaller than this share of the gap, or of a speed, are not worth solving for.
TOLERANCE = 0.015
# A boost and a spread are fitted far less exactly.
BOOST_TOLERANCE, SPREAD_TOLERANCE = 0.2, 0.3

Changes = dict[str, object]


def flap_corrections(old: Physics, fit: FlapFit) -> Changes:
    changes: Changes = {}
    if fit.answered < max(FLAPS_FOR_DELAY, 0.5 * fit.checked):
        return changes
    retimed = old.model_copy(update={"delay_s": fit.delay_s.value})
    delay_moved = retimed.delay_frames != old.delay_frames
    moves = fit.late_share - old.late_share, 2 * (fit.stalls.share - old.stall_share)
    if delay_moved or max(map(abs, moves)) > 0.03 + 1 / fit.answered:
        changes |= {"delay_s": round(fit.delay_s.value, 4), "late_share": round(fit.late_share, 3)}
        changes |= {"stall_share": fit.stalls.share, "stall_s": fit.stalls.mean_s}
    many = fit.answered >= FLAPS_FOR_FLIGHT
    least_px = max(TOLERANCE * old.gap_px, SPREAD_TOLERANCE * old.rise_spread_px)
    wider_px = fit.rise_spread - old.rise_spread_px
    if wider_px > least_px or (many and wider_px < -least_px):
        changes["rise_spread_px"] = fit.rise_spread
    if fit.additive and (many or not old.boost_px):
        flight, boost, _, stops_fall = fit.additive
        additive = {"flight_px": flight, "boost_px": boost, "stops_fall": stops_fall}
        rise = min(old.model_copy(update=additive).leap)
        if (
            abs(boost - old.boost_px) > BOOST_TOLERANCE * old.boost_px
            or abs(rise - min(old.leap)) > BOOST_TOLERANCE * -rise
            or stops_fall != old.stops_fall
        ):
            return changes | additive | {"carry_px": (0.0,), "cooldown_s": 0}
    if old.boost_px:
        if many and not fit.additive and _flaps_set_the_speed(old, fit):
            changes |= {"flight_px": fit.flight, "carry_px": fit.carry, "boost_px": 0}
        return changes
    # Waiting out each climb would end the quick flaps by which a boost is fitted.
    is_premature = fit.cooldown.has_overshot and not many
    if fit.cooldown.frames > round(old.cooldown_s / old.frame_s) and not is_premature:
        changes["cooldown_s"] = round(fit.cooldown.frames * old.frame_s, 4)
    steps = np.diff(old.flight_px, prepend=0)
    for frame, step in enumerate(fit.steps[: len(steps)]):
        if many and step.samples >= FLAPS_FOR_FLIGHT / 4:
            steps[frame] = step.value
    further = [step.value for step in takewhile(lambda s: s.samples > 1, fit.steps[len(steps) :])]
    if abs(sum(further) - len(further) * steps[-1]) > 3 * TOLERANCE * old.gap_px:
        # The fall was still gathering speed where calibration lost sight of it.
        steps = np.append(steps, [*further, max(further[-1], np.mean(further[-3:]))])
    flight = tuple(steps.cumsum().round(2).tolist())
    refitted = {"flight_px": flight, "carry_px": fit.carry if many else old.carry_px}
    new = old.model_copy(update=refitted)
    frames = range(max(new.flight_frames, len(fit.steps)) + 1)
    moved = max(abs(new.drop(k) - old.drop(k)) + abs(new.carry(k) - old.carry(k)) for k in frames)
    if moved > 1.5 * TOLERANCE * old.gap_px:
        changes |= refitted
    return changes


def _flaps_set_the_speed(old: Physics, fit: FlapFit) -> bool:
    """Whether flaps that met very different speeds all left at one."""
    span = max(2, round(KINK_S / old.frame_s))
    # Beyond these, the model itself has them all leave at one.
    slowest, fastest = span * (old.flight_px[0] + old.boost_px), 0 if old.stops_fall else np.inf
    arcs = (arc for arc in fit.arcs if len(arc) > 2 * span)
    ends = [(arc[span], np.clip(arc[-1] - arc[-1 - span], slowest, fastest)) for arc in arcs]
    if len(ends) < FLAPS_FOR_FLIGHT:
        return False
    left_at, met = np.ptp(np.quantile(ends, [0.1, 0.9], axis=0), axis=0) / span
    return bool(met > 0.3 * old.boost_px and left_at < 0.35 * met)


def shorter_cooldown(old: Physics, trace: Trace, bird_height: float) -> Changes:
    """Down to a pause that several flaps have followed each other by."""
    if not old.cooldown_s:
        return {}
    flaps = implied_presses(trace.scenes, old.frame_s, bird_height)
    # The path alone can show flaps that were never sent.
    pauses = [np.sort(np.diff([press.tick for press in own])) for own in (flaps, trace.presses)]
    if min(map(len, pauses)) < FLAPS_FOR_DELAY:
        return {}
    frames = max(int(own[FLAPS_FOR_DELAY - 1]) for own in pauses)
    too_long = frames < round(old.cooldown_s / old.frame_s)
    return {"cooldown_s": round(frames * old.frame_s, 4)} if too_long else {}


def pipe_corrections(old: Physics, fit: PipeFit) -> Changes:
    if min(fit.gap.samples, fit.spacing.samples) < FEWEST_PIPES:
        return {}
    changes: Changes = {}
    for name, value in (
        ("scroll_px_s", fit.scroll_per_frame.value / old.frame_s),
        ("spacing_px", fit.spacing.value),
        ("gap_px", fit.gap.value),
        ("pipe_width_px", fit.width.value),
    ):
        if abs(value - getattr(old, name)) > max(TOLERANCE * value, 1.5):
            changes[name] = round(value, 2)
    narrower = fit.spread < old.gap_spread_px / 1.3
    shifted = abs(fit.middle - old.gap_middle_px) > 0.2 * old.gap_spread_px
    many = fit.scroll_per_frame.samples >= PIPES_FOR_BAND
    if fit.spread > 1.15 * old.gap_spread_px or (many and (narrower or shifted)):
        changes |= {"gap_spread_px": round(fit.spread, 1), "gap_middle_px": round(fit.middle, 1)}
    return changes
