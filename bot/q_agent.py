"""The tabular agent: works out the situation that a press would meet, and looks it up."""

import math
from typing import NamedTuple

from bot.flight_filter import FlightFilter
from bot.table import Situation, Table
from calibration.profile import Layout
from vision.scene import Phase, Scene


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

        future_x = self._layout.bird_x_px + lead * physics.scroll_per_frame
        behind = future_x + grid.passed_distance + grid.stride * physics.scroll_per_frame / 2
        gaps = [gap for gap in scene.gaps if gap.right > behind]
        situation = Situation(
            distance=gaps[0].right - future_x if gaps else physics.spacing_px,
            height=future_y - (gaps[0].middle if gaps else physics.gap_middle_px),
            frames_since_flap=frames,
            next_offset=gaps[1].middle - gaps[0].middle if len(gaps) > 1 else math.nan,
        )
        # Heights in the table are relative to the gap, so it does not know the floor.
        sink = physics.drop(frames + grid.stride + 2) - physics.drop(frames)
        grounded = future_y + sink + physics.hitbox.down_px > self._layout.floor_px
        return Decision(grounded or self._table.prefers_flap(situation), y, situation)
