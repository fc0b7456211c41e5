"""A game's constants, as a faultless calibration would measure them from its truth."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from benchmarks.corpus.footage import Constants, Moment
from benchmarks.corpus.shots import Box
from calibration.model.physics import opening_climb
from vision.picture import Rect

# A flap's climb is over within this.
FLAP_S = 0.6
# Pictures further apart have a restart between them.
PAUSE_S = 0.2


def measure(
    pictured: Sequence[Moment], flaps_s: Sequence[float], field: Rect, floor: float | None
) -> Constants:
    """`pictured` are the moments that brought a new picture."""
    flown = [
        (a, b)
        for a, b in pairwise(pictured)
        if a.alive and b.alive and b.time_s - a.time_s < PAUSE_S
    ]
    frame_s = fmean(b.time_s - a.time_s for a, b in flown)
    rising = [b.bird for a, b in flown if a.bird and b.bird and b.bird.y < a.bird.y]

    def whole(moment: Moment) -> list[Box]:
        return [gap for gap in moment.openings if field.left < gap.left < gap.right < field.right]

    widths = [gap.width for _, moment in flown for gap in whole(moment)]
    shifts = [
        before.left - after.left
        for a, b in flown
        for before in whole(a)
        for after in whole(b)
        if abs(before.left - after.left) < before.width / 2
    ]
    return Constants(
        field=field,
        floor=floor,
        frame_s=frame_s,
        bird_x=median(bird.x for bird in rising),
        bird_width=median(bird.width for bird in rising),
        bird_height=median(bird.height for bird in rising),
        climb=_climb(pictured, flaps_s, round(FLAP_S / frame_s)),
        pipe_width=median(widths) if widths else None,
        # The slices of a cave wall stay in their places.
        scroll_per_frame=fmean(shifts) if any(shifts) else None,
    )


def _climb(pictured: Sequence[Moment], flaps_s: Sequence[float], frames: int) -> tuple[float, ...]:
    """From the median step in each frame after a press, up to the next press."""
    heights = np.array([m.bird.y if m.alive and m.bird else np.nan for m in pictured])
    starts = np.searchsorted([moment.time_s for moment in pictured], flaps_s, "right") - 1
    flights = [np.diff(heights[start : end + 1]) for start, end in pairwise(starts)]
    steps = []
    for frame in range(frames):
        known = [flight[frame] for flight in flights if frame < len(flight)]
        if known := [step for step in known if not np.isnan(step)]:
            steps.append(median(known))
    # The frames before the press acts are no part of the flap.
    delay = next(frame for frame, step in enumerate(steps) if step <= 0)
    return opening_climb(tuple(np.cumsum(steps[delay:]).tolist()))
