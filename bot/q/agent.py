"""The tabular agent: works out the situation that a press would meet, and looks it up."""

from bot.agent import Decision
from bot.flight_filter import FlightFilter
from bot.q.dynamics import busy_frames
from bot.q.lookup import course_ahead, situation_on, values_at
from bot.q.route import Course, Route, Router
from bot.q.table import FLAP, GLIDE, Grid, Table, Values
from calibration.profile import Physics, Profile
from vision.scene import Phase, Scene

# A gap or a speed within this share of the table's is taken for the same.
SAME_SIZE = 0.04
# In gaps. Any nearer to one, the floor or the ceiling shapes the way into it.
CLEARANCE = 0.45


class QAgent:
    def __init__(self, table: Table, profile: Profile) -> None:
        self._profile, self._layout = profile, profile.layout
        self._flight = FlightFilter(table.grid.physics)
        self._play_by(table, None)

    @property
    def physics(self) -> Physics:
        return self._table.grid.physics

    def adopt(self, values: Values, grid: tuple[Physics, int]) -> None:
        self._play_by(Table.within(values, Grid(*grid)), self._router.route)

    def _play_by(self, table: Table, route: Route | None) -> None:
        self._table, self._flight.physics = table, table.grid.physics
        self._router = Router(table, self._profile, route)
        grid, physics = table.grid, table.grid.physics
        # A deeper one must start at the very lip, and the table knows the next gap too roughly.
        self._longest_dive = physics.longest_dive
        self._busy_frames = busy_frames(physics, self._profile.controls.hold_s)
        # A table that has to skip frames cannot time a flap that all but fills the gap.
        self._too_coarse = grid.stride > self._router.stride and grid.blur > physics.spare_px / 2

    def pressed(self, scene: Scene) -> None:
        self._flight.pressed(scene.tick)

    def decide(self, scene: Scene, _: object = None) -> Decision:
        y = self._flight.follow(scene)
        if y is None:
            return Decision()
        grid = self._table.grid
        future_y, frames = self._flight.predict(grid.physics.delay_frames - 1)
        ready = frames >= self._busy_frames
        route = self._router.route
        if route and (values := route.values_at(scene.tick, future_y, frames)):
            flap = ready and not frames % route.stride and values[FLAP] > values[GLIDE]
            return Decision(flap, True, y, values=values)
        if frames % grid.stride:
            return Decision(y=y)
        situation = situation_on(self._course(scene), grid, future_y, frames)
        values = values_at(self._table, self._layout, situation, future_y)
        return Decision(ready and values[FLAP] > values[GLIDE], True, y, situation, values=values)

    def study(self, scene: Scene) -> None:
        if not scene.fresh:
            return
        if scene.phase is Phase.PLAYING and not self._table_fits(course := self._course(scene)):
            self._router.follow(course)
        else:
            self._router.forget()

    def _course(self, scene: Scene) -> Course:
        return course_ahead(scene, self._table.grid, self._layout)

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
