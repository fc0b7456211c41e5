"""Fits timing, flight and pipes to what was seen and pressed. Calibration and training share it."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from vision.picture import runs
from vision.scene import Gap, Scene

LONGEST_DELAY_S = 0.35
# Speeds are compared over this long, so that pixel noise does not pass for a flap.
KINK_S = 0.06
# In ticks. Missed frames leave short holes in a trace, and a death leaves a long one.
LONGEST_HOLE = 4

Floats = NDArray[np.float64]


class Press(NamedTuple):
    """A flap, and the tick of the latest scene when it was sent."""

    tick: int
    time_s: float


@dataclass
class Trace:
    """Fresh scenes of a living bird, and the flaps sent meanwhile, both in order."""

    scenes: list[Scene] = field(default_factory=list)
    presses: list[Press] = field(default_factory=list)

    def keep(self, first_tick: float, last_tick: float) -> None:
        self.scenes = [scene for scene in self.scenes if first_tick <= scene.tick <= last_tick]
        self.presses = [press for press in self.presses if first_tick <= press.tick <= last_tick]

    def add(self, scene: Scene, alive: bool) -> None:
        if scene.ending:
            # The frames round the contact no longer show free flight.
            self.keep(0, scene.ending.latest_tick - 2)
        elif scene.fresh and alive:
            self.scenes.append(scene)


class Estimate(NamedTuple):
    value: float
    error: float
    samples: int


def estimate(values: ArrayLike, tolerance: float) -> Estimate:
    """The mean of the values within `tolerance` of the median, and its standard error."""
    values = np.asarray(values, float)
    kept = values[np.abs(values - np.quantile(values, 0.5, method="lower")) <= tolerance]
    return Estimate(float(kept.mean()), float(kept.std() / np.sqrt(len(kept))), len(kept))


def fit_frame_period(times_s: list[float]) -> Estimate:
    intervals = np.diff(times_s)
    return estimate(intervals, 0.35 * float(np.median(intervals)))


@dataclass(frozen=True)
class FlapFit:
    delay_s: Estimate
    late_share: float
    # Presses that were answered by a flap, presses that could be checked, and flaps seen.
    answered: int
    checked: int
    seen: int
    # The bird's step in y on frame 1, 2, ... of a flap.
    steps: list[Estimate]
    carry: tuple[float, ...]

    @property
    def flight(self) -> tuple[float, ...]:
        """The curve, cut short where the fall turns steady."""
        steps = np.array([step.value for step in self.steps])
        tolerance = 0.03 * -steps.cumsum().min()
        for cut in range(max(2, int(steps.cumsum().argmin())), len(steps) - 2):
            steady = steps[cut:].mean()
            if np.abs(np.cumsum(steps[cut:] - steady)).max() <= tolerance:
                steps = np.append(steps[:cut], steady)
                break
        return tuple(steps.cumsum().round(2).tolist())


def find_kinks(heights: Floats, span: int, bird_height: float) -> tuple[Floats, NDArray[np.intp]]:
    """How sharply the path turns upward at each tick (NaN if unseen), and where flaps begin."""
    y = np.pad(heights, span, constant_values=np.nan)
    here, after = y[span:-span], y[span + 1 : len(y) - span + 1]
    rise = here - y[2 * span :]
    kinks = (here - y[: -2 * span]) + rise + (2 * here - y[span - 1 : -span - 1] - after)
    nearby = sliding_window_view(np.pad(kinks, 1, constant_values=np.nan), 3)
    peaks = (kinks > nearby[:, 0]) & (kinks >= nearby[:, 2])
    flap_like = (rise > 0.2 * bird_height) & (kinks > 0.3 * bird_height + 0.3 * rise)
    return kinks, np.flatnonzero(peaks & flap_like)


def fit_flaps(trace: Trace, frame_s: float, bird_height: float) -> FlapFit | None:
    """Match presses with the flaps that they caused. None if fewer than two match."""
    seen = [(scene.tick, scene.time_s, scene.bird.y) for scene in trace.scenes if scene.bird]
    if not seen:
        return None
    first, longest = seen[0][0], round(LONGEST_DELAY_S / frame_s)
    times, heights = np.full((2, seen[-1][0] - first + longest + 8), np.nan)
    for tick, time_s, y in seen:
        times[tick - first], heights[tick - first] = time_s, y
    # A leap this long is a bird put back at its start, or something else taken for it.
    leaps = np.flatnonzero(np.abs(np.diff(heights)) > 2.5 * bird_height)
    heights[leaps] = heights[leaps + 1] = np.nan
    presses = [
        Press(tick - first, time_s) for tick, time_s in trace.presses if first <= tick < seen[-1][0]
    ]
    kinks, starts = find_kinks(heights, max(1, round(KINK_S / frame_s)), bird_height)
    if len(starts) < 2 or len(presses) < 2:
        return None

    # A flap shows one tick after its start. The delay is the lag that pairs up the most.
    lags = starts[None, :] + 1 - np.array([press.tick for press in presses])[:, None]
    # A press hard on the heels of another barely bends the path, so it says nothing either way.
    pauses = np.diff([press.tick for press in presses], prepend=-longest)
    leading = pauses >= min(0.4 * np.quantile(pauses, 0.9), 0.25 / frame_s)
    plausible = (lags >= 1) & (lags <= longest) & leading[:, None]
    votes = np.bincount(lags[plausible], minlength=longest + 2)
    likeliest = int(np.convolve(votes, [0.6, 1, 0.6], "same").argmax())
    misses = np.where(lags >= 1, np.abs(lags - likeliest), np.inf)
    pairs = [
        (index, int(starts[flap]), int(lags[index, flap]))
        for index, flap in enumerate(misses.argmin(axis=1))
        if misses[index, flap] <= max(1, 0.04 / frame_s) and misses[:, flap].argmin() == index
    ]
    if len(pairs) < 2:
        return None
    delay = int(np.quantile([lag for _, _, lag in pairs], 0.2, method="lower"))
    prompt = [times[start + 1] - presses[i].time_s for i, start, lag in pairs if lag == delay]

    samples: dict[int, list[float]] = defaultdict(list)
    for index, start, _ in pairs:
        end = presses[index + 1].tick + delay if index + 1 < len(presses) else len(heights)
        end = max(end, start + 2)
        for frame, step in enumerate(np.diff(_until_lost(heights[start:end]))):
            samples[frame].append(step)
    steps = [estimate(values, 0.12 * bird_height) for values in samples.values()]
    # Nothing rises again without a press; the sightings from there on are of something else.
    values = np.array([step.value for step in steps])
    relapses = np.maximum.accumulate(values > 0.5) & (values < 0.5 * values[:5].min())
    if relapses.any():
        del steps[int(relapses.argmax()) :]
    if len(steps) < 3 or np.cumsum([step.value for step in steps]).min() >= 0:
        return None
    return FlapFit(
        delay_s=estimate(prompt, frame_s / 2),
        late_share=sum(lag > delay for _, _, lag in pairs) / len(pairs),
        answered=len(pairs),
        checked=len(
            {index for index, _, _ in pairs}.union(
                index
                for index, press in enumerate(presses)
                if leading[index] and not np.isnan(kinks[press.tick + delay - 1])
            )
        ),
        seen=len(starts),
        steps=steps,
        carry=_fit_carry(pairs, heights, steps[0].value, bird_height),
    )


def _until_lost(heights: Floats) -> Floats:
    """The path up to its first long hole, with the short ones bridged."""
    start, end = runs(~np.isnan(heights), bridge=LONGEST_HOLE)[0]
    seen = np.flatnonzero(~np.isnan(heights[:end]))
    return np.interp(np.arange(start, end), seen, heights[seen])


def _fit_carry(
    pairs: list[tuple[int, int, int]], heights: Floats, usual_step: float, bird_height: float
) -> tuple[float, ...]:
    """How far a flap's first step strays from the usual one, by frames since the flap before."""
    samples = []
    for (press_before, start_before, _), (press, start, _) in pairwise(pairs):
        age = start - start_before
        if press == press_before + 1 and len(_until_lost(heights[start_before : start + 1])) > age:
            samples.append((age, heights[start + 1] - heights[start] - usual_step))
    if len(samples) < 5:
        return (0.0,)
    # The median of the nearest few, so that one bad sighting does not become a law.
    seen_ages, excess = np.array(samples).T
    ages = np.unique(seen_ages)
    distances = np.abs(seen_ages - ages[:, None])
    typical = np.array([np.median(excess[d <= np.sort(d)[2]]) for d in distances])
    if np.abs(typical).max() < 0.08 * bird_height:
        return (0.0,)
    return tuple(np.interp(np.arange(ages[-1] + 1), ages, typical).round(1).tolist())


@dataclass(frozen=True)
class PipeFit:
    scroll_per_frame: Estimate
    width: Estimate
    gap: Estimate
    spacing: Estimate
    highest_top: float
    lowest_bottom: float
    middle: float
    spread: float


def fit_pipes(trace: Trace, bird_x: float, field_right: float) -> PipeFit | None:
    """None until two pipes have each been followed for a good way."""
    sightings: dict[int, list[tuple[int, Gap]]] = defaultdict(list)
    for scene in trace.scenes:
        for gap in scene.gaps:
            # Behind the bird, a pipe may be out of the field and placed by guesswork.
            if gap.right > bird_x:
                sightings[gap.number].append((scene.tick, gap))
    view = field_right - bird_x
    tracks = [track for _, track in sorted(sightings.items()) if len(track) >= 3]
    long_tracks = [t for t in tracks if t[0][1].left - t[-1][1].left > 0.3 * view]
    if len(long_tracks) < 2:
        return None
    # Pairs of frames misread the speed; position against time over a whole track does not.
    speeds = [
        -np.polyfit([tick for tick, _ in track], [gap.left for _, gap in track], 1)[0]
        for track in long_tracks
    ]
    scroll = estimate(speeds, 0.05 * float(np.median(speeds)))
    spacings = []
    for near, far in pairwise(tracks):
        (near_tick, near_gap), (far_tick, far_gap) = near[-1], far[-1]
        spacing = far_gap.left - near_gap.left + scroll.value * (far_tick - near_tick)
        if spacing > near_gap.right - near_gap.left and _one_life(trace, near_tick, far_tick):
            spacings.append(spacing)
    gaps = [track[-1][1] for track in long_tracks]
    size = float(np.median([gap.bottom - gap.top for gap in gaps]))
    middles = [gap.middle for gap in gaps]
    return PipeFit(
        scroll_per_frame=scroll,
        width=estimate([gap.right - gap.left for gap in gaps], 0.04 * size),
        gap=estimate([gap.bottom - gap.top for gap in gaps], 0.04 * size),
        # If no life saw a second pipe, they are at least as far apart as the bird can see.
        spacing=estimate(spacings, 0.1 * float(np.median(spacings)))
        if spacings
        else Estimate(view, view / 2, 0),
        highest_top=min(gap.top for gap in gaps),
        lowest_bottom=max(gap.bottom for gap in gaps),
        middle=(min(middles) + max(middles)) / 2,
        # A few draws from a range fall short of its ends by about this much.
        spread=max(float(np.ptp(middles)) * (len(gaps) + 1) / (len(gaps) - 1), size / 2),
    )


def _one_life(trace: Trace, *ends: int) -> bool:
    """Whether one life spans these ticks."""
    ticks = [scene.tick for scene in trace.scenes if min(ends) <= scene.tick <= max(ends)]
    return bool(np.diff(ticks).max(initial=0) <= LONGEST_HOLE + 1)
