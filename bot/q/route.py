"""Solves the very pipes in view, for a course that the table has no cells for.

The table knows one size of gap, one speed and one spacing. A route is solved in the same way, in
the field's own heights, and ends in the table's values for whatever comes after it.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bot.q.dynamics import Dynamics, Outlook
from bot.q.table import FINE_BINS, FLAP, Floats, Grid, Situation, Table, Values
from calibration.profile import Profile
from vision.scene import Gap

# Whether the ceiling kills is not known, so it is touched only to escape a likely death.
CEILING_COST = 0.3
SHORTEST_S, LONGEST_S = 0.7, 3.5
# Once the pipes in view are passed, another comes into view about this soon. It takes some frames
# to be noticed.
EMPTY_SKY_S, NOTICE_FRAMES = 0.4, 5
# Its steps are short and it has an end, so a pipe far off counts nearly in full.
DISCOUNT = 0.995
# A route is solved again when this share of it has been flown.
STALE = 0.35
# A route skips frames to stay within the first, and is solved by the second at a time, so that
# no frame is missed for it.
MOST_CELLS, CELLS_A_FRAME = 3_500_000, 250_000


class Course(NamedTuple):
    """What lies ahead of the bird at the moment when a press sent at `tick` would act."""

    tick: int
    x: float
    # Pixels a tick.
    scroll: float
    gaps: list[Gap]


class Route(NamedTuple):
    course: Course
    # Frames to a step, and the y of each height.
    stride: int
    ys: Floats
    # Of gliding and of flapping at each step, on the axes flap phase and height.
    values: list[tuple[Values, Values]]

    def values_at(self, tick: int, y: float, frames_since_flap: int) -> tuple[float, float] | None:
        """None if the route has ended by this tick."""
        step, ys = round((tick - self.course.tick) / self.stride), self.ys
        if step >= len(self.values):
            return None
        glide, flap = self.values[step]
        row = min(max(round((y - ys[0]) / (ys[1] - ys[0])), 0), len(ys) - 1)
        cell = min(frames_since_flap // self.stride, len(glide) - 1), row
        return float(glide[cell]), float(flap[cell])


class Router:
    """`route` may be one from an earlier table, which serves until the next is solved."""

    def __init__(self, table: Table, profile: Profile, route: Route | None) -> None:
        self._table = table
        self._grid = grid = Grid(table.grid.physics, FINE_BINS)
        physics, top, floor = grid.physics, profile.layout.field_px.top, profile.layout.floor_px
        self._ys = ys = np.arange(top, floor + physics.hitbox.down_px, grid.height_bin)
        cells = LONGEST_S / physics.frame_s * physics.flight_frames * len(ys)
        self.stride = stride = math.ceil(math.sqrt(cells / MOST_CELLS))
        self._dynamics = Dynamics(grid, len(ys), stride, profile.controls.hold_s)
        # The floor is a pipe that is always there.
        self._floor = grid.meeting(-np.inf, np.inf, 0, np.inf, floor - ys)
        rises = np.array([physics.rise(phase * stride) for phase in range(self._dynamics.phases)])
        headroom = ys - rises[:, None] - physics.hitbox.up_px - top
        self._ceiling_cost = (CEILING_COST * grid.contact(headroom)).astype(np.float32)
        lag_px = (physics.delay_frames + NOTICE_FRAMES) * physics.scroll_per_frame
        view_px = profile.layout.field_px.right - profile.layout.bird_x_px - lag_px
        self._beyond = self._unseen_pipe(view_px + physics.pipe_width_px)
        self.route = route
        self._solving: Iterator[Route | None] | None = None

    def forget(self) -> None:
        self.route = self._solving = None

    def follow(self, course: Course) -> None:
        """Keep the route in step with the course. This can wait until the press is sent."""
        if not self._solving and not (self.route and self._holds(self.route, course)):
            self._solving = self._solve(course)
        if self._solving and (route := next(self._solving)):
            self.route, self._solving = route, None

    def _holds(self, route: Route, course: Course) -> bool:
        grid, planned = self._grid, route.course
        ticks, gaps = course.tick - planned.tick, {gap.number: gap for gap in planned.gaps}
        if route.ys is not self._ys or ticks > STALE * len(route.values) * self.stride:
            return False
        # A gap that has gone before its time was none.
        ahead = course.x + ticks * planned.scroll
        if sum(gap.right > ahead for gap in planned.gaps) > len(course.gaps):
            return False
        return all(
            (old := gaps.get(gap.number))
            and abs(old.left - ticks * planned.scroll - gap.left) < max(2, planned.scroll)
            and max(abs(old.top - gap.top), abs(old.bottom - gap.bottom)) < grid.height_bin
            for gap in course.gaps
        )

    def _solve(self, course: Course) -> Iterator[Route | None]:
        """Yields None at each pause, and at last the route."""
        grid, ys = self._grid, self._ys
        step_px, step_s = self.stride * course.scroll, self.stride * grid.physics.frame_s
        travel = course.gaps[-1].right - course.x - grid.passed_distance if course.gaps else 0
        steps = math.ceil(min(max(travel / step_px, SHORTEST_S / step_s), LONGEST_S / step_s))
        xs = course.x + step_px * np.arange(1, steps + 1)[:, None]
        contact, cost = (np.tile(part, (steps, 1)) for part in self._floor)
        aim = np.full(xs.shape, grid.physics.gap_middle_px)
        for gap in reversed(course.gaps):
            touch, price = grid.meeting(
                gap.left - xs, gap.right - xs, step_px, ys - gap.top, gap.bottom - ys
            )
            contact, cost = np.maximum(contact, touch), np.maximum(cost, price)
            aim[gap.right - xs > grid.passed_distance] = gap.middle
        rewards, discounts = grid.returns(contact, cost, ys - aim, DISCOUNT)
        cut_short = steps * step_px < travel
        outlook = Outlook(*(part * (not cut_short) for part in self._beyond))
        values: list[tuple[Values, Values]] = []
        share = math.ceil(CELLS_A_FRAME / outlook.glide.size)
        for step in reversed(range(steps)):
            if len(values) % share == share - 1:
                yield None
            if (step + 1) * step_px >= travel:
                # Were it expected only at the route's end, the bird would never get ready for it.
                outlook = outlook.mixed(self._beyond, min(step_s / EMPTY_SKY_S, 1))
            outlook = self._dynamics.back(outlook, rewards[step], discounts[step])
            outlook.flap[0] -= self._ceiling_cost
            values.append((outlook.glide[0], outlook.flap[0]))
        yield Route(course, self.stride, ys, values[::-1])

    def _unseen_pipe(self, distance: float) -> Outlook:
        """Before a gap that comes into view this far off, anywhere in the usual band."""
        grid, q = self._table
        q = q[grid.state(Situation(distance, 0, 0, math.nan))[:2]]
        middles = grid.physics.gap_middle_px + grid.physics.gap_spread_px * np.linspace(
            -0.5, 0.5, 9
        )
        rows = np.rint((self._ys - middles[:, None] - grid.heights[0]) / grid.height_bin)
        phases = np.arange(self._dynamics.phases) * self.stride // grid.stride
        values = q.take(phases, 0, mode="clip").take(rows.astype(int), 1, mode="clip")
        best, flap = values.max(axis=-1), values[..., FLAP]
        return Outlook.of(best.mean(axis=1)[None], flap.mean(axis=1)[None])
