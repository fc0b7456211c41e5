"""The tabular agent: works out the situation that a press would meet, and looks it up."""

import math
from typing import NamedTuple

from bot.dynamics import busy_frames
from bot.flight_filter import FlightFilter
from bot.route import CEILING_COST, Course, Route, Router
from bot.table import Situation, Table
from calibration.profile import Profile
from vision.scene import Phase, Scene

# A gap or a speed within this share of the table's is taken for the same.
SAME_SIZE = 0.04
# In gaps. Any nearer to one, the floor or the ceiling shapes the way into it.
CLEARANCE = 0.45


class Decision(NamedTuple):
    flap: bool = False
    # The best estimate of the bird's present y.
    y: float | None = None
    # None on frames on which the table did not decide.
    situation: Situation | None = None


class QAgent:
    """Call `decide` with each scene, send the press, then call `study` before the next."""

    def __init__(self, table: Table, profile: Profile) -> None:
        self._profile, self._layout = profile, profile.layout
        self._flight = FlightFilter(table.grid.physics)
        self._play_by(table, None)

    def adopt(self, table: Table) -> None:
        self._play_by(table, self._router.route)

    def _play_by(self, table: Table, route: Route | None) -> None:
        self._table, self._flight.physics = table, table.grid.physics
        self._router = Router(table, self._profile, route)
        grid, physics, box = table.grid, table.grid.physics, table.grid.physics.hitbox
        # A deeper one must start at the very lip, and the table knows the next gap too roughly.
        free_px = physics.spacing_px - physics.pipe_width_px - box.front_px - box.back_px
        apex = physics.flight_px.index(min(physics.flight_px)) + 1
        ends = apex + round(free_px / physics.scroll_per_frame)
        self._longest_dive = physics.drop(ends) - physics.drop(apex)
        self._busy_frames = busy_frames(physics, self._profile.controls.hold_s)
        # A table that has to skip frames cannot time a flap that all but fills the gap.
        self._too_coarse = grid.stride > self._router.stride and grid.blur > physics.spare_px / 2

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
        future_y, frames = self._flight.predict(grid.physics.delay_frames - 1)
        ready = frames >= self._busy_frames
        route = self._router.route
        if route and (flap := route.says(scene.tick, future_y, frames)) is not None:
            return Decision(ready and flap, y)
        if frames % grid.stride:
            return Decision(y=y)
        situation = self._situation(self._course(scene), future_y, frames)
        return Decision(ready and self._table_flaps(situation, future_y), y, situation)

    def study(self, scene: Scene) -> None:
        if not scene.fresh:
            return
        if scene.phase is Phase.PLAYING and not self._table_fits(course := self._course(scene)):
            self._router.follow(course)
        else:
            self._router.forget()

    def _course(self, scene: Scene) -> Course:
        grid = self._table.grid
        scroll = scene.scroll or grid.physics.scroll_per_frame
        x = self._layout.bird_x_px + scene.column_offset + (grid.physics.delay_frames - 1) * scroll
        behind = x + grid.passed_distance + grid.stride * scroll / 2
        return Course(scene.tick, x, scroll, [gap for gap in scene.gaps if gap.right > behind][:2])

    def _table_fits(self, course: Course) -> bool:
        """Whether the next pipe is near, and all is as the table has it, clear of the bounds."""
        grid, gaps, size = self._table.grid, course.gaps, self._table.grid.physics.gap_px
        same_speed = abs(course.scroll / grid.physics.scroll_per_frame - 1) < SAME_SIZE
        if self._too_coarse or not (gaps and gaps[0].right - course.x < grid.reach and same_speed):
            return False
        if gaps[-1].middle - gaps[0].middle > self._longest_dive:
            return False
        top, floor = self._layout.field_px.top, self._layout.floor_px
        return all(
            abs((gap.bottom - gap.top) / size - 1) < SAME_SIZE
            and min(gap.top - top, floor - gap.bottom) > CLEARANCE * size
            for gap in gaps
        )

    def _situation(self, course: Course, y: float, frames: int) -> Situation:
        grid, gaps = self._table.grid, course.gaps
        if not gaps:
            return Situation(grid.reach, y - grid.physics.gap_middle_px, frames, math.nan)
        offset = gaps[1].middle - gaps[0].middle if len(gaps) > 1 else math.nan
        return Situation(gaps[0].right - course.x, y - gaps[0].middle, frames, offset)

    def _table_flaps(self, situation: Situation, y: float) -> bool:
        """Heights in the table are relative to the gap, so it knows neither floor nor ceiling."""
        grid, q = self._table
        physics, box, frames = grid.physics, grid.physics.hitbox, situation.frames_since_flap
        sink = physics.drop(frames + grid.stride + 2) - physics.drop(frames)
        # Below the gap, nothing is lost by keeping further off.
        spare = (situation.height > physics.gap_px / 2) * (sink + box.down_px)
        if y + sink + spare + box.down_px > self._layout.floor_px:
            return True
        glide, flap = q[grid.state(situation)].tolist()
        if y - physics.rise(frames) - box.up_px < self._layout.field_px.top + grid.height_bin:
            flap -= CEILING_COST
        return bool(flap > glide)
