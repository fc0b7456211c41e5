"""Keeps a solved route in step with what is seen, a slice of the work each frame."""

import math
from collections.abc import Iterator
from itertools import islice

from bot.planning.obstacles import Course
from bot.planning.solver import Route, Solver

# Solving takes about a quarter of a frame at this rate, and a few milliseconds at most.
CELLS_A_SECOND, MOST_CELLS_A_FRAME = 50_000_000, 600_000
# A route that was cut short is solved again when this share of it has been flown.
STALE = 0.35


class Planner:
    def __init__(self, solver: Solver) -> None:
        self.solver = solver
        # The route in use and its solver, which may be an earlier one until the next is ready.
        self._route: tuple[Route, Solver] | None = None
        self._solving: Iterator[Route | None] | None = None

    def use(self, solver: Solver) -> None:
        self.solver, self._solving = solver, None

    def forget(self) -> None:
        self._route = self._solving = None

    def values_at(self, tick: int, y: float, phase: int) -> tuple[float, float]:
        """Of gliding and of flapping, for a bird that will be so when a press sent now acts."""
        solver, values = self.solver, self.solver.empty_sky
        if self._route:
            route, its_solver = self._route
            if (step := round((tick - route.course.tick) / its_solver.stride)) < len(route.values):
                solver, values = its_solver, route.values[step]
        phases, heights = solver.shape
        row = round((y - solver.profile.layout.field_px.top) / solver.height_bin)
        cell = min(math.ceil(phase / solver.stride), phases - 1), min(max(row, 0), heights - 1)
        return values.item(0, *cell), values.item(1, *cell)

    def follow(self, course: Course) -> None:
        """This can wait until the press is sent."""
        solver = self.solver
        if not course.obstacles:
            self.forget()
        elif not (self._solving or self._holds(course)):
            self._solving = solver.solving(course)
        if self._solving:
            cells = min(CELLS_A_SECOND * solver.profile.physics.frame_s, MOST_CELLS_A_FRAME)
            for route in filter(
                None, islice(self._solving, math.ceil(cells / math.prod(solver.shape)))
            ):
                self._route, self._solving = (route, solver), None

    def _holds(self, course: Course) -> bool:
        if not self._route or self._route[1] is not self.solver:
            return False
        route, solver = self._route
        ticks = course.tick - route.course.tick
        if route.is_cut_short and ticks > STALE * len(route.values) * solver.stride:
            return False
        expected = {planned.number: planned.after(ticks) for planned in route.course.obstacles}
        for obstacle in course.obstacles:
            if not (planned := expected.pop(obstacle.number, None)):
                return False
            across, down = obstacle.strays_from(planned)
            if across >= max(2, abs(planned.velocity[0])) or down >= solver.height_bin:
                return False
        # One that has gone before its time was none.
        return all(planned.right <= 0 for planned in expected.values())
