"""Pairs presses with flaps, which gives the delay, the flight curve and any cooldown."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from calibration.estimation.cooldown import Cooldown, fit_cooldown
from calibration.estimation.fitting import (
    Estimate,
    Floats,
    Press,
    Trace,
    estimate,
    longest_hole,
    until_lost,
)
from calibration.estimation.momentum import Additive, fit_additive
from calibration.estimation.stalls import Stalls, fit_stalls
from vision.perception.flaps import kink_ticks, timed_flaps
from vision.picture import runs
from vision.scene import Scene

LONGEST_DELAY_S = 0.35
# A flap is a press's if it shows within these times of the usual delay.
EARLIEST_S, LATEST_S = 0.04, 0.08
# Quantiles of the delays. The model's is the first, since a plan allows for a flap that comes later
# and not for one that comes sooner. Paths are cut up by the second.
SOONEST, USUAL = 0.05, 0.2
# Pixels a frame by which rounded sightings of a steady fall wander from it.
WANDER = 0.04
# A step is known to within this share of the fastest climb.
NOISE = 0.1
# A whole curve comes back down to this share of its height.
FALLS_BACK = 0.85
# So many steps show the trend at the end of a fall.
LAST_STEPS = 6
# It takes so many whole climbs to tell how they vary.
FEWEST_CLIMBS = 6
# Of a normal distribution.
DEVIATION_PER_MEDIAN = 1.48

# A press's index, the tick before its flap showed, and the ticks from one to the other.
Pair = tuple[int, int, int]


@dataclass(frozen=True)
class FlapFit:
    delay_s: Estimate
    late_share: float
    stalls: Stalls
    # Presses that were answered by a flap, and presses that could be checked.
    answered: int
    checked: int
    # The bird's step in y on frame 1, 2, ... of a flap.
    steps: list[Estimate]
    carry: tuple[float, ...]
    cooldown: Cooldown
    # Given if a flap adds to the bird's speed, in which case `steps` are only an average.
    additive: Additive | None
    # The change in y, frame by frame, in each flap that was seen.
    arcs: list[list[float]]

    def errors(self, frame_s: float) -> dict[str, float]:
        """Under the names of the figures in the physics."""

        def of_share(share: float) -> float:
            likely = (share * self.answered + 1) / (self.answered + 2)
            return math.sqrt(likely * (1 - likely) / self.answered)

        return {
            "delay_s": self.delay_s.error,
            "late_share": of_share(self.late_share),
            "stall_share": of_share(self.stalls.share),
            "stall_s": self.stalls.mean_s / math.sqrt(1 + self.stalls.share * self.answered),
            "flight_px": float(np.linalg.norm([step.error for step in self.steps])),
            "carry_px": self.steps[0].error,
            "rise_spread_px": self.rise_spread / math.sqrt(self.answered),
            "boost_px": self.additive.boost_error if self.additive else 0,
            # It is known in whole frames.
            "cooldown_s": frame_s / 2,
        }

    @property
    def rise_spread(self) -> float:
        """Where flaps add up, they differ by design. So does a first step with a carry."""
        start = int(len(self.carry) > 1)
        rises = np.array([arc[start] - min(arc) for arc in self.arcs if arc[-1] > min(arc)])
        if self.additive or len(rises) < FEWEST_CLIMBS:
            return 0
        return round(DEVIATION_PER_MEDIAN * float(np.median(np.abs(rises - np.median(rises)))), 1)

    @property
    def shows_a_fall(self) -> bool:
        """A bird that keeps being lost on its way up leaves the curve without one."""
        curve = np.cumsum([step.value for step in self.steps])
        falls = curve[-1] > FALLS_BACK * curve.min() and self.flight[-1] > min(self.flight)
        return bool(self.additive or falls)

    @property
    def flight(self) -> tuple[float, ...]:
        """The curve, cut short where the fall turns steady."""
        steps = np.array([step.value for step in self.steps])
        # A single sighting may carry on a fall, but is no evidence of a climb.
        lone = np.array([step.samples < 2 for step in self.steps]) & (steps < NOISE * steps.min())
        steps = steps[: max(3, int(lone.argmax()))] if lone.any() else steps
        tolerance = 0.03 * -steps.cumsum().min()
        for cut in range(max(2, int(steps.cumsum().argmin()) + 1), len(steps) - 2):
            fall = steps[cut:]
            allowed = tolerance + WANDER * np.arange(len(fall))
            if (np.abs(np.cumsum(fall - fall.mean())) <= allowed).all():
                steps = np.append(steps[:cut], fall.mean())
                break
        else:
            steps[-1] = _last_step(steps)
        return tuple(steps.cumsum().round(2).tolist())


def _last_step(steps: Floats) -> float:
    """It repeats for ever, yet is the least often seen. So it is held to the trend before it."""
    fall = steps[int(steps.cumsum().argmin()) + 1 : -1][-LAST_STEPS:]
    if len(fall) < LAST_STEPS:
        return float(steps[-1])
    trend = np.polyfit(range(-len(fall), 0), fall, 1)[1]
    return float(np.median([steps[-1], fall[-3:].mean(), trend]))


def implied_presses(scenes: list[Scene], frame_s: float, bird_height: float) -> list[Press]:
    """A press for each flap that the path shows."""
    path = timed_flaps(scenes, frame_s, bird_height)
    return list(map(Press, path.flap_ticks, path.times_s[path.starts], strict=True))


def fit_flaps(trace: Trace, frame_s: float, bird_height: float) -> FlapFit | None:
    """Match presses with the flaps that they caused. None if fewer than two match."""
    longest = round(LONGEST_DELAY_S / frame_s)
    path = timed_flaps(trace.scenes, frame_s, bird_height, longest + 8)
    first, times, heights, starts = path
    last = first + len(heights) - longest - 8
    presses = [
        Press(tick - first, time_s) for tick, time_s in trace.presses if first <= tick < last
    ]
    if len(starts) < 2 or len(presses) < 2:
        return None

    # A flap shows one tick after its start. The delay is the lag that pairs up the most.
    lags = starts[None, :] + 1 - np.array([press.tick for press in presses])[:, None]
    # A press hard on the heels of another barely bends the path, so it says little.
    pauses = np.diff([press.tick for press in presses], prepend=-longest)
    leading = pauses >= min(0.4 * np.quantile(pauses, 0.9), 0.25 / frame_s)
    plausible = (lags >= 1) & (lags <= longest)
    # Yet where presses come in pairs, only the second tells which flap is the first one's.
    weights = np.where(leading, 1, 0.3)[plausible.nonzero()[0]]
    votes = np.bincount(lags[plausible], weights, minlength=longest + 2)
    likeliest = int(np.convolve(votes, [0.6, 1, 0.6], "same").argmax())
    misses = np.where(lags >= 1, np.abs(lags - likeliest), np.inf)
    pairs = [
        (index, int(starts[flap]), int(lags[index, flap]))
        for index, flap in enumerate(misses.argmin(axis=1))
        if -max(1, EARLIEST_S / frame_s)
        <= lags[index, flap] - likeliest
        <= max(1, LATEST_S / frame_s)
        and lags[index, flap] >= 1
        and misses[:, flap].argmin() == index
    ]
    if len(pairs) < 2:
        return None
    taken = np.sort([lag for _, _, lag in pairs])
    soonest, delay = map(int, np.quantile(taken, [SOONEST, USUAL], method="lower"))
    # One flap alone may have been dated wrongly.
    soonest = min(max(soonest, int(taken[1])), delay)
    waits_s = [times[start + 1] - presses[i].time_s for i, start, lag in pairs if lag == soonest]
    # The frame in which a flap began may have been missed.
    prompt = [wait_s for wait_s in waits_s if not np.isnan(wait_s)] or [soonest * frame_s]
    # The model takes its frames of delay from this time, and lateness counts from those.
    prompt_s = np.clip(
        prompt, (soonest - 0.45) * frame_s * (soonest > 1), (soonest + 0.45) * frame_s
    )

    arcs, hole = [], longest_hole(frame_s)
    for index, start, _ in pairs:
        end = presses[index + 1].tick + delay if index + 1 < len(presses) else len(heights)
        arcs.append(until_lost(heights[start : max(end, start + 2)], hole))
    steps = _mean_steps(arcs, bird_height)
    curve = np.cumsum([0, *(step.value for step in steps)])
    if len(steps) < 3 or curve[: 1 + sum(step.samples > 1 for step in steps)].min() >= 0:
        return None
    dues = [press.tick + delay - 1 for press in presses]
    further = _further_fall(heights, dues, curve[-1] - curve.min(), hole)
    steps = _until_relapse([*steps, *(Estimate(step, 0, 1) for step in further)], bird_height)
    span = kink_ticks(frame_s)
    # A glide that began with the last step before a late flap would fit no gravity.
    turns = sorted((dict(enumerate(dues)) | {index: start for index, start, _ in pairs}).values())
    return FlapFit(
        delay_s=estimate(prompt_s, frame_s / 2),
        late_share=float(np.mean(taken > soonest)),
        stalls=fit_stalls(trace.scenes, (taken - soonest).tolist(), frame_s),
        answered=len(pairs),
        checked=len(
            {index for index, _, _ in pairs}.union(
                index
                for index, press in enumerate(presses)
                if leading[index]
                and (due := press.tick + delay - 1) >= span
                and not np.isnan(heights[due + np.array([-span, -1, 0, 1, span])]).any()
                # A bird that waits for a countdown has not ignored the press.
                and abs(heights[due] - heights[max(0, due - 3)]) > 1
            )
        ),
        steps=steps,
        carry=_fit_carry(pairs, heights, steps[0].value, bird_height, hole),
        cooldown=fit_cooldown(dues, heights, curve, frame_s, bird_height),
        additive=fit_additive(turns, heights, frame_s, bird_height),
        arcs=[(arc - arc[0]).round(1).tolist() for arc in arcs],
    )


def _mean_steps(arcs: list[Floats], bird_height: float) -> list[Estimate]:
    samples: dict[int, list[float]] = defaultdict(list)
    for arc in arcs:
        for frame, step in enumerate(np.diff(arc)):
            samples[frame].append(step)
    steps = [estimate(values, 0.12 * bird_height) for values in samples.values()]
    return _until_relapse(steps, bird_height)


def _further_fall(heights: Floats, dues: list[int], depth: float, hole: int) -> list[float]:
    """The steps beyond this depth of the longest fall from a take-off, whose press is not known."""
    falls = [np.zeros(0)]
    for start, end in runs(~np.isnan(heights), bridge=hole):
        if not any(start <= due < end for due in dues):
            path = until_lost(heights[start:end], hole)
            if apex := int(path.argmin()):
                beyond = np.maximum.accumulate(path[apex:]) >= path[apex] + depth
                falls.append(np.diff(path[apex:][beyond]))
    return [float(step) for step in max(falls, key=len)]


def _until_relapse(steps: list[Estimate], bird_height: float) -> list[Estimate]:
    # Nothing rises again without a press; the sightings from there on are of something else.
    values = np.array([0, *(step.value for step in steps)])
    past_apex = np.maximum.accumulate((values > 0.5) & (values.cumsum() < -0.3 * bird_height))
    relapses = past_apex & (values < 0.5 * values[~past_apex].min())
    # Nor does a fall slow down, except on the ground.
    lately = np.convolve(values, np.ones(4) / 4)[3:]
    fastest = np.maximum.accumulate(np.convolve(values, np.ones(4) / 4)[:-3] * past_apex)
    relapses[:-3] |= ((lately < 0.5 * fastest - max(0.3, -NOISE * values.min())) & past_apex)[:-3]
    return steps[: int(relapses.argmax()) - 1] if relapses.any() else steps


def _fit_carry(
    pairs: list[Pair], heights: Floats, usual_step: float, bird_height: float, hole: int
) -> tuple[float, ...]:
    """How far a flap's first step strays from the usual one, by frames since the flap before."""
    samples = []
    for (press_before, start_before, _), (press, start, _) in pairwise(pairs):
        age = start - start_before
        arc = until_lost(heights[start_before : start + 1], hole)
        if press == press_before + 1 and len(arc) > age:
            samples.append((age, heights[start + 1] - heights[start] - usual_step))
    if len(samples) < 5:
        return (0.0,)
    # The median of the nearest few, so that one bad sighting does not become a law.
    seen_ages, excess = np.array(samples).T
    ages, few = np.unique(seen_ages), max(4, len(samples) // 5)
    distances = np.abs(seen_ages - ages[:, None])
    typical = np.array([np.median(excess[d <= np.sort(d)[few]]) for d in distances])
    # Uneven timing scatters first steps too, but not by their age.
    scatter = np.abs(excess - np.interp(seen_ages, ages, typical)).mean()
    if np.abs(typical).max() < 0.08 * bird_height or scatter > 0.6 * np.abs(excess).mean():
        return (0.0,)
    return tuple(np.interp(np.arange(ages[-1] + 1), ages, typical).round(1).tolist())
