"""Detects and fits flight in which a flap adds to the bird's speed."""

from collections.abc import Iterator
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np

from calibration.estimation.fitting import Floats, longest_hole, until_lost
from vision.picture import runs

# The shares of its speed that the bird might lose in a second, as exponents.
DRAGS = (0.0, 0.7, 1.5, 3.0, 6.0)
FEWEST_FLAPS, FEWEST_CLIMBS, FEWEST_DIVES = 5, 2, 2
# Shares of the usual speed after a flap: speeds within the first are alike, and under the second
# a flap is weak.
ALIKE, WEAK = 0.1, 0.7
# A glide ends in at least this share of the fastest fall that was seen.
LEAST_FALL = 0.25
SHORTEST_ARC_S, LONGEST_ARC_S = 0.1, 0.6


class Additive(NamedTuple):
    # The glide from the fastest climb that several flaps can build up.
    flight: tuple[float, ...]
    boost: float
    boost_error: float
    stops_fall: bool


class Kick(NamedTuple):
    """What a flap does to the speed."""

    boost: float
    error: float
    fastest_climb: float
    stops_fall: bool


class Corner(NamedTuple):
    """The glides before and after a flap, or a burst of them with these pauses."""

    before: Floats
    pauses: list[int]
    after: Floats


def fit_additive(
    dues: list[int], heights: Floats, frame_s: float, bird_height: float
) -> Additive | None:
    """`dues` are the ticks on which presses acted, or should have. None if flaps set the speed."""
    shortest, longest = (max(3, round(s / frame_s)) for s in (SHORTEST_ARC_S, LONGEST_ARC_S))
    corners = list(_corners(dues, heights, shortest, longest, longest_hole(frame_s)))
    if len(corners) < FEWEST_FLAPS:
        return None

    keeps = [float(np.exp(-drag * frame_s)) for drag in DRAGS]
    glides = [arc for corner in corners for arc in (corner.before, corner.after)]
    fits = [_fit_glides(glides, keep) for keep in keeps]
    # Drag must earn its place.
    best = int(np.argmin([fit[0] * (1.15 if index else 1) for index, fit in enumerate(fits)]))
    keep, (misfit, gravity, speeds) = keeps[best], fits[best]
    unflapped, flapped = speeds[::2, 1], speeds[1::2, 0]
    # A press that was lost keeps all the speed, in any game.
    acted = unflapped - flapped > max(0, 0.3 * np.quantile(unflapped - flapped, 0.9))
    bursts = [corner.pauses for corner in compress(corners, acted)]
    unflapped, flapped = unflapped[acted], flapped[acted]
    is_single = np.array([not pauses for pauses in bursts], bool)
    if gravity <= 0 or is_single.sum() < FEWEST_FLAPS or misfit > 0.5 + 0.02 * bird_height:
        return None

    kick = (
        _limited_kick(unflapped[is_single], flapped[is_single])
        if _has_a_limit(unflapped, flapped)
        else _free_kick(unflapped, flapped, bursts, keep, gravity)
    )
    if not kick:
        return None
    cap = max(_fastest_fall(heights, shortest), kick.boost)
    steps = [kick.fastest_climb]
    while steps[-1] < cap and len(steps) * frame_s < 2.5:
        steps.append(keep * steps[-1] + gravity)
    # Noise in a steady fall fits a gravity too slight ever to bring the bird down.
    if steps[-1] < LEAST_FALL * cap:
        return None
    flight = tuple(np.cumsum(steps).round(2).tolist())
    return Additive(flight, round(kick.boost, 3), kick.error, kick.stops_fall)


def _has_a_limit(unflapped: Floats, flapped: Floats) -> bool:
    """Whether most flaps leave at the top speed, though they met very different ones."""
    usual = float(np.median(flapped))
    if np.count_nonzero(WEAK * flapped < usual) >= FEWEST_CLIMBS:
        return False
    met = unflapped[np.abs(flapped - usual) < ALIKE * -usual]
    return len(met) > len(flapped) / 2 and float(np.ptp(met)) > -usual / 2


def _limited_kick(unflapped: Floats, flapped: Floats) -> Kick | None:
    """The flap adds so much that only a dive leaves it short of the fastest climb."""
    fastest = float(np.median(flapped))
    is_weak = flapped > WEAK * fastest
    if is_weak.sum() < FEWEST_DIVES:
        return None
    boosts = (unflapped - flapped)[is_weak]
    boost = float(np.median(boosts))
    telling = is_weak | (unflapped - boost > WEAK * fastest)
    misses = np.abs(np.maximum(unflapped - boost, fastest) - flapped)[telling]
    if np.median(misses) > ALIKE * -fastest:
        return None
    return Kick(boost, float(boosts.std() / np.sqrt(len(boosts))), fastest, False)


def _free_kick(
    unflapped: Floats, flapped: Floats, bursts: list[list[int]], keep: float, gravity: float
) -> Kick | None:
    is_single = np.array([not pauses for pauses in bursts], bool)

    def explain(fastest_kept: float) -> tuple[float, Floats]:
        """The boost, and the speed that each corner's last flap added it to."""
        kept = np.minimum(unflapped, fastest_kept)
        boost = float(np.median((kept - flapped)[is_single]))
        for index, pauses in enumerate(bursts):
            for pause in pauses:
                shares = keep ** np.arange(pause + 1)
                speed = shares[-1] * (kept[index] - boost) + gravity * shares[:-1].sum()
                kept[index] = min(max(speed, flapped.min() + boost), fastest_kept)
        return boost, kept

    # The kind of flap that fits leaves the steadier boost.
    kinds = {False: explain(np.inf), True: explain(0)}
    stops_fall = min(kinds, key=lambda kind: float(np.std(kinds[kind][1] - flapped)))
    boost, kept = kinds[stops_fall]
    # Between flaps that met very different speeds, how much of the difference lived on.
    apart, still_apart = (np.subtract.outer(speed, speed) for speed in (kept, flapped))
    telling = apart > 0.3 * boost
    if boost <= 0 or telling.sum() < FEWEST_FLAPS or telling.any(axis=0).sum() < FEWEST_CLIMBS:
        return None
    if np.median(still_apart[telling] / apart[telling]) < 0.65:
        return None
    error = float(np.std(kept - flapped) / np.sqrt(len(flapped)))
    return Kick(boost, error, min(float(flapped.min()), -1.6 * boost), stops_fall)


def _corners(
    dues: list[int], heights: Floats, shortest: int, longest: int, hole: int
) -> Iterator[Corner]:
    before: Floats | None = None
    pauses: list[int] = []
    for due, later in pairwise([*dues, len(heights)]):
        if later - due < shortest:
            pauses.append(later - due)
            continue
        after = _unbroken(heights[due:later][:longest], hole)
        if before is not None and min(len(before), len(after)) >= shortest:
            yield Corner(before, pauses, after)
        before, pauses = _unbroken(heights[due + 1 : later + 1][::-1][:longest], hole)[::-1], []


def _unbroken(path: Floats, hole: int) -> Floats:
    return path[:0] if np.isnan(path[:1]).all() else until_lost(path, hole)


def _fit_glides(arcs: list[Floats], keep: float) -> tuple[float, float, Floats]:
    """The misfit, the shared gravity, and each arc's first step and the step after its last."""
    gravities, misfits, solutions = [], [], []
    for arc in arcs:
        kept = keep ** np.arange(len(arc))
        gained = np.cumsum(kept) - kept
        basis = np.column_stack([np.ones(len(arc)), gained, np.cumsum(gained) - gained])
        gravities.append(np.linalg.lstsq(basis, arc)[0][2])
        solutions.append((basis, kept[-1], gained[-1]))
    lengths = np.array([len(arc) for arc in arcs])
    gravity = float(np.median(np.array(gravities)[lengths >= np.median(lengths)]))
    speeds = []
    for arc, (basis, kept_share, gained_share) in zip(arcs, solutions, strict=True):
        rest = arc - gravity * basis[:, 2]
        solution = np.linalg.lstsq(basis[:, :2], rest)[0]
        misfits.append(np.std(rest - basis[:, :2] @ solution))
        speeds.append((solution[1], kept_share * solution[1] + gained_share * gravity))
    return float(np.median(misfits)), gravity, np.array(speeds)


def _fastest_fall(heights: Floats, span: int) -> float:
    paths = [heights[start:end] for start, end in runs(~np.isnan(heights)) if end - start > span]
    return max(float((path[span:] - path[:-span]).max()) / span for path in paths)
