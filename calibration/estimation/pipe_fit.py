"""Fits scroll, size and spacing to the pipes that were seen."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from calibration.estimation.fitting import LONGEST_HOLE_S, Estimate, Trace, estimate
from vision.scene import Gap

# Anything followed for fewer frames may be a passing mistake.
SHORTEST_TRACK = 12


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

    def errors(self, frame_s: float) -> dict[str, float]:
        """Under the names of the figures in the physics."""
        # Of each end of a range that so many draws were made from.
        end_px = self.spread / (self.scroll_per_frame.samples + 1)
        return {
            "scroll_px_s": self.scroll_per_frame.error / frame_s,
            "pipe_width_px": self.width.error,
            "spacing_px": self.spacing.error,
            "gap_px": self.gap.error,
            "gap_middle_px": end_px / 2**0.5,
            "gap_spread_px": end_px * 2**0.5,
        }


def fit_pipes(trace: Trace, bird_x: float, field_right: float) -> PipeFit | None:
    """None until two pipes have each been followed for a good way."""
    sightings: dict[int, list[tuple[int, Gap]]] = defaultdict(list)
    for scene in trace.scenes:
        for gap in scene.gaps:
            # Behind the bird, a pipe may be out of the field and placed by guesswork.
            if gap.right > bird_x:
                sightings[gap.number].append((scene.tick, gap))
    view = field_right - bird_x
    tracks = [track for _, track in sorted(sightings.items()) if len(track) >= SHORTEST_TRACK]
    # Half a pair says nothing of the usual gap, and scenery can pass for one.
    long_tracks = [
        t for t in tracks if t[-1][1].paired and t[0][1].left - t[-1][1].left > 0.3 * view
    ]
    # Pairs of frames misread the speed; position against time over a whole track does not.
    speeds = [
        -np.polyfit([tick for tick, _ in track], [gap.left for _, gap in track], 1)[0]
        for track in long_tracks
    ]
    # Scenery with tall edges scrolls too, but never faster than the pipes.
    slowest = 0.75 * max(speeds, default=0)
    gaps = [t[-1][1] for t, speed in zip(long_tracks, speeds, strict=True) if speed >= slowest]
    # The far side of a wide pipe can pass for a narrow one.
    wide = np.quantile([gap.right - gap.left for gap in gaps] or [0], 0.75)
    gaps = [gap for gap in gaps if gap.right - gap.left > 0.6 * wide]
    if len(gaps) < 2:
        return None
    scroll = estimate([speed for speed in speeds if speed >= slowest], 0.07 * slowest)
    width = float(np.median([gap.right - gap.left for gap in gaps]))
    tracks = [t for t in tracks if t[-1][1].right - t[-1][1].left > 0.75 * width]
    spacings = []
    for near, far in pairwise(tracks):
        (near_tick, near_gap), (far_tick, far_gap) = near[-1], far[-1]
        spacing = far_gap.left - near_gap.left + scroll.value * (far_tick - near_tick)
        if spacing > near_gap.right - near_gap.left and _one_life(trace, near_tick, far_tick):
            spacings.append(spacing)
    size = float(np.median([gap.bottom - gap.top for gap in gaps]))
    middles = [gap.middle for gap in gaps]
    return PipeFit(
        scroll_per_frame=scroll,
        width=estimate([gap.right - gap.left for gap in gaps], 0.04 * size),
        gap=_tightest([gap.bottom - gap.top for gap in gaps], 0.04),
        # If no life saw a second pipe, they are at least as far apart as the bird can see.
        spacing=_tightest(spacings, 0.1) if spacings else Estimate(view, view / 2, 0),
        highest_top=min(gap.top for gap in gaps),
        lowest_bottom=max(gap.bottom for gap in gaps),
        middle=(min(middles) + max(middles)) / 2,
        # A few draws from a range fall short of its ends by about this much.
        spread=max(float(np.ptp(middles)) * (len(gaps) + 1) / (len(gaps) - 1), size / 2),
    )


def _tightest(values: list[float], tolerance: float) -> Estimate:
    """The usual value or, in a game that draws it at random, the least to be expected."""
    usual = estimate(values, tolerance * float(np.median(values)))
    if usual.samples > 0.6 * len(values):
        return usual
    # Anything far below the rest was seen wrongly.
    values = [value for value in values if value > 0.6 * np.median(values)]
    shortfall = float(np.ptp(values)) / len(values)
    return Estimate(min(values) - min(shortfall, 0.15 * min(values)), shortfall, len(values))


def _one_life(trace: Trace, *ends: int) -> bool:
    """Whether one life spans these ticks."""
    times_s = [scene.time_s for scene in trace.scenes if min(ends) <= scene.tick <= max(ends)]
    return bool(np.diff(times_s).max(initial=0) <= 2 * LONGEST_HOLE_S)
