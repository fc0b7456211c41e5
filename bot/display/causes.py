"""Finds the likely cause of a death in the seconds before it."""

from collections.abc import Sequence
from itertools import pairwise, starmap
from statistics import median_low
from typing import NamedTuple

import numpy as np

from bot.interface import Moment
from bot.storage.runs import Cause
from calibration.estimation.flap_fit import LONGEST_DELAY_S
from calibration.model.physics import Physics
from calibration.profile import Layout
from vision.perception.flaps import timed_flaps
from vision.scene import Ending, Gap

# Whatever went wrong longer before the contact than this left time to recover. In a fast
# game, so does a run of this many whole flaps.
BLAME_S, BLAME_FLAPS = 1.0, 2
# In frames: the longest wait for a picture, and the most sightings of the bird that may be missed.
STALL_FRAMES, BLIND_FRAMES = 2.5, 2
# A lip or a bird that is seen to jump by this share of the gap was misread.
MISREAD = 0.08


class Verdict(NamedTuple):
    cause: Cause
    reason: str


def explain(moments: Sequence[Moment], ending: Ending, physics: Physics, layout: Layout) -> Verdict:
    """`moments` are the fresh ones of the life's last seconds. Surer evidence comes first."""
    lived = [moment for moment in moments if moment.scene.tick <= ending.latest_tick]
    if len(lived) < 2:
        return Verdict(Cause.VISION, "The life was recognised too late to fly it.")
    case = _Case(lived, ending, physics, layout)
    checks = (
        (Cause.IMPASSABLE, case.out_of_reach),
        (Cause.STALL, case.stalled),
        (Cause.VISION, case.misread),
        (Cause.LATE_PRESS, case.unanswered),
    )
    for cause, check in checks:
        if reason := check():
            return Verdict(cause, reason)
    return case.by_clearance()


class _Case:
    """Each check gives its reason, or nothing."""

    def __init__(
        self, lived: list[Moment], ending: Ending, physics: Physics, layout: Layout
    ) -> None:
        self._lived, self._physics, self._layout = lived, physics, layout
        blamed = min(BLAME_S / physics.frame_s, BLAME_FLAPS * physics.flight_frames)
        self._since = min(ending.earliest_tick, lived[-1].scene.tick) - blamed
        first = sum(moment.scene.tick < self._since for moment in lived)
        self._scenes = [moment.scene for moment in lived[max(0, first - 1) :]]
        self._ys = {m.scene.tick: m.scene.bird.y for m in lived if m.scene.bird}
        last = self._scenes[-1]
        x, reach = layout.bird_x_px + last.column_offset, layout.bird_width_px
        beside = [gap for gap in last.gaps if gap.left - reach < x < gap.right + reach]
        self._gap: Gap | None = beside[-1] if beside else None

    def out_of_reach(self) -> str:
        box, gap = self._physics.hitbox, self._gap
        if gap is None:
            return ""
        if gap.paired and gap.bottom - gap.top < box.up_px + box.down_px:
            return f"The gap is {gap.bottom - gap.top:.0f} px, which is less than the bird."
        # A bird that tries for a gap out of reach may well hit the pipe before it.
        seen = (pair for scene, *_ in self._lived for pair in pairwise(scene.gaps))
        pairs = {a.number: (a, b) for a, b in seen if gap.number in (a.number, b.number)}
        return next(filter(None, starmap(self._too_far, pairs.values())), "")

    def _too_far(self, before: Gap, after: Gap) -> str:
        physics, box = self._physics, self._physics.hitbox
        free_px = max(0, after.left - before.right - box.front_px - box.back_px)
        frames, steps = free_px / physics.scroll_per_frame + 1, np.diff([0, *physics.flight_px])
        body = box.up_px + box.down_px
        for way, needed, speed in (
            ("fall", after.top - before.bottom + body, steps.max()),
            ("climb", before.top - after.bottom + body, -steps.min()),
        ):
            if needed > speed * frames:
                return (
                    f"It had to {way} {needed:.0f} px between the pipes, "
                    f"and can {way} at most {speed * frames:.0f}."
                )
        return ""

    def stalled(self) -> str:
        wait_s = max((b.time_s - a.time_s for a, b in pairwise(self._scenes)), default=0)
        if wait_s < STALL_FRAMES * self._physics.frame_s:
            return ""
        return f"No frame was seen for {1000 * wait_s:.0f} ms."

    def misread(self) -> str:
        # At the contact itself, the bird is often hidden by what it hit.
        scenes, limit_px = self._scenes[:-1], MISREAD * self._physics.gap_px
        if (blind := sum(scene.bird is None for scene in scenes)) > BLIND_FRAMES:
            return f"The bird was not found in {blind} of the last {len(scenes)} frames."
        fastest = float(np.abs(np.diff([0, *self._physics.flight_px])).max())
        path = [(scene.tick, scene.bird.y) for scene in scenes if scene.bird]
        for (then, was), (now, y) in pairwise(path):
            if abs(y - was) > 1.5 * fastest * (now - then) + limit_px:
                return f"The bird seemed to leap {abs(y - was):.0f} px."
        if self._gap is None:
            return ""
        sightings = [
            next((gap for gap in scene.gaps if gap.number == self._gap.number), None)
            for scene in scenes[len(scenes) // 2 :]
        ]
        gaps = [gap for gap in sightings if gap]
        if len(gaps) < len(sightings) - BLIND_FRAMES:
            return "The pipe was noticed too late."
        jump = float(np.ptp([(gap.top, gap.bottom) for gap in gaps], axis=0).max()) if gaps else 0
        return f"A lip of the gap was misread by {jump:.0f} px." if jump > limit_px else ""

    def unanswered(self) -> str:
        ticks = [m.scene.tick for m in self._lived if m.pressed_s is not None]
        scenes = [moment.scene for moment in self._lived]
        flaps = timed_flaps(scenes, self._physics.frame_s, self._layout.bird_height_px).flap_ticks
        lags = {tick: lag for tick in ticks if (lag := self._lag(tick, flaps)) is not None}
        shown = [lag for lag in lags.values() if lag]
        # A delay that is always longer is the model's fault.
        usual = median_low(shown) if len(shown) > 2 else self._physics.delay_frames
        for lag in [lag for tick, lag in lags.items() if tick >= self._since]:
            if lag == 0:
                return "A press brought no flap."
            if lag > usual:
                return f"A flap came {1000 * (lag - usual) * self._physics.frame_s:.0f} ms late."
        return ""

    def _lag(self, sent: int, flaps: Sequence[int]) -> int | None:
        """Frames until a flap showed; 0 if none did, and None if that cannot be told."""
        physics = self._physics
        # A death may cut the watch short.
        due = sent + physics.delay_frames
        ticks = range(sent - 1, min(due + 2, max([due + 1, *self._ys])) + 1)
        steps = np.diff([self._ys.get(tick, np.nan) for tick in ticks])
        # A flap barely bends the path of a bird that is climbing already.
        if not steps[: physics.delay_frames].min() >= 0:
            return None
        longest = max(round(LONGEST_DELAY_S / physics.frame_s), 4)
        if lag := next((tick + 1 - sent for tick in flaps if 0 <= tick - sent < longest), 0):
            return lag
        return 0 if steps.min() >= 0 else None

    def by_clearance(self) -> Verdict:
        box, gap, layout = self._physics.hitbox, self._gap, self._layout
        y = next(reversed(self._ys.values()), layout.floor_px)
        rooms = {
            "the floor": layout.floor_px - y - box.down_px,
            "the ceiling": y - box.up_px - layout.field_px.top,
        }
        if gap:
            rooms["the upper pipe"] = y - box.up_px - gap.top
            rooms["the lower pipe"] = gap.bottom - y - box.down_px
        what, room = min(rooms.items(), key=lambda item: item[1])
        if room <= 0:
            return Verdict(
                Cause.MODEL, f"All was seen and on time, but the agent flew into {what}."
            )
        if gap is None and room > self._physics.gap_px / 2:
            return Verdict(Cause.VISION, "Nothing was seen near the bird when it died.")
        return Verdict(Cause.MODEL, f"By the model, the bird was {room:.0f} px clear of {what}.")
