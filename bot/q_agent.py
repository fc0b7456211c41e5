"""The tabular agent: works out the situation that a press would meet, and looks it up."""

import math
from typing import NamedTuple

from bot.flight_filter import FlightFilter
from bot.table import Situation, Table
from calibration.profile import Layout
from vision.scene import Gap, Phase, Scene

# Whether the ceiling kills is not known, so it is touched only to escape a likely death.
CEILING_COST = 0.3
# A gap within this share of the table's is taken for the same.
SAME_SIZE = 0.04
MOST_PARTS = 6
HOVER_PAUSE_S = 0.15


class Decision(NamedTuple):
    flap: bool = False
    # The best estimate of the bird's present y.
    y: float | None = None
    # None on frames that call for no decision.
    situation: Situation | None = None


class QAgent:
    def __init__(self, table: Table, layout: Layout) -> None:
        self._layout, self._table = layout, table
        self._flight = FlightFilter(table.grid.physics)

    def adopt(self, table: Table) -> None:
        self._table, self._flight.physics = table, table.grid.physics

    def pressed(self, scene: Scene) -> None:
        self._flight.pressed(scene.tick)

    def decide(self, scene: Scene) -> Decision:
        if not scene.fresh:
            return Decision()
        if scene.phase is not Phase.PLAYING:
            # Only the last moments before a life is recognised say anything about it.
            if scene.bird is None:
                self._flight.forget()
            self._flight.see(scene)
            return Decision()
        y = self._flight.see(scene)
        if y is None:
            return Decision()
        grid = self._table.grid
        physics, lead = grid.physics, grid.physics.delay_frames - 1
        future_y, frames = self._flight.predict(lead)
        if frames % grid.stride:
            return Decision(y=y)

        situation, glide, flap = self._appraise(scene, future_y, frames)
        # Heights in the table are relative to the gap, so it knows neither floor nor ceiling.
        box, layout = physics.hitbox, self._layout
        sink = physics.drop(frames + grid.stride + 2) - physics.drop(frames)
        # Below the gap, nothing is lost by keeping further off.
        spare = (situation.height > physics.gap_px / 2) * (sink + box.down_px)
        if future_y + sink + spare + box.down_px > layout.floor_px:
            return Decision(True, y, situation)
        if situation.distance >= grid.reach and not physics.boost_px:
            # The table would plan for a pipe that never comes nearer, and put off every flap.
            ready = frames * physics.frame_s > max(HOVER_PAUSE_S, physics.cooldown_s)
            low = situation.height + sink / 2 > -min(physics.flight_px) / 2
            glide, flap = CEILING_COST / 2, CEILING_COST * (ready and low)
        apex = future_y + min(physics.flight_px) - physics.drop(physics.resume(frames))
        if apex - box.up_px < layout.field_px.top + grid.height_bin:
            flap -= CEILING_COST
        return Decision(flap > glide, y, situation)

    def _appraise(self, scene: Scene, y: float, frames: int) -> tuple[Situation, float, float]:
        """The values of gliding and flapping, at a gap that may not be of the table's size."""
        grid, q = self._table
        physics = grid.physics
        distance, gaps = self._approach(scene)
        middles = self._placements(gaps[0]) if gaps else [physics.gap_middle_px]
        onward = self._placements(gaps[1]) if len(gaps) > 1 else [math.nan]
        situations = [
            Situation(distance, y - middle, frames, min((m - middle for m in onward), key=abs))
            for middle in middles
        ]
        values = [q[grid.state(situation)].tolist() for situation in situations]
        # A wider gap is passed by any one of its parts; a narrower one has both lips to clear.
        narrow = gaps and gaps[0].bottom - gaps[0].top < physics.gap_px
        glide, flap = (sum(of) if narrow else max(of) for of in zip(*values, strict=True))
        best = max(range(len(values)), key=lambda index: max(values[index]))
        return situations[best], glide, flap

    def _approach(self, scene: Scene) -> tuple[float, list[Gap]]:
        """The gaps still to pass, and the distance to the first at the table's scroll speed."""
        grid = self._table.grid
        physics = grid.physics
        scroll = scene.scroll or physics.scroll_per_frame
        x = self._layout.bird_x_px + (physics.delay_frames - 1) * scroll
        behind = x + grid.passed_distance + grid.stride * scroll / 2
        gaps = [gap for gap in scene.gaps if gap.right > behind]
        if not gaps:
            return grid.reach, gaps
        run_up = max(0.0, gaps[0].left - x - physics.hitbox.front_px)
        return gaps[0].right - x + run_up * (physics.scroll_per_frame / scroll - 1), gaps

    def _placements(self, gap: Gap) -> list[float]:
        """The middles of some gaps of the table's size that share a lip with this, or fit in it."""
        size = self._table.grid.physics.gap_px
        slack = gap.bottom - gap.top - size
        if abs(slack) < SAME_SIZE * size:
            return [gap.middle]
        parts = 1 if slack < 0 else min(2 * math.ceil(slack / size / 0.4), MOST_PARTS)
        return [gap.top + size / 2 + slack * part / parts for part in range(parts + 1)]
