"""Keeps a solved route in step with what is seen, a slice of the work each frame."""

import math
from collections.abc import Iterator
from itertools import islice

from bot.interface import Lateness, never_late
from bot.planning.obstacles import Course, Obstacle
from bot.planning.solver import Route, Solver

# Solving takes about a quarter of a frame at this rate, and a few milliseconds at most.
CELLS_A_SECOND, MOST_CELLS_A_FRAME = 50_000_000, 600_000
# On a busy machine that takes several frames, which the bird would fly blind. So where the next
# obstacle has a route already, this share of it will do.
LEAST_WORK = 0.25
# A route that was cut short is solved again when this share of it has been flown.
STALE = 0.35
# And any route, when the scroll has changed by this share.
DRIFT = 0.04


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

    def follow(self, course: Course, is_late: Lateness = never_late) -> None:
        """This can wait until the press is sent."""
        if not course.obstacles:
            self.forget()
            return
        self._realign(course)
        if not (self._solving or self._holds(course)):
            self._solving = self.solver.solving(course)
        if self._solving:
            self._solve_on(
                self._solving, is_late if self._covers(course.obstacles[0]) else never_late
            )

    def _solve_on(self, solving: Iterator[Route | None], is_late: Lateness) -> None:
        solver = self.solver
        cells = min(CELLS_A_SECOND * solver.profile.physics.frame_s, MOST_CELLS_A_FRAME)
        steps = math.ceil(cells / math.prod(solver.shape))
        for done, route in enumerate(islice(solving, steps), 1):
            if route:
                self._route, self._solving = (route, solver), None
            elif done >= LEAST_WORK * steps and is_late():
                break

    def _covers(self, obstacle: Obstacle) -> bool:
        planned = self._route[0].course.obstacles if self._route else []
        return any(known.number == obstacle.number for known in planned)

    def _realign(self, course: Course) -> None:
        """Ticks that were miscounted put the bird at another step of the same route."""
        if not self._route:
            return
        (route, solver), nearest = self._route, course.obstacles[0]
        for planned in route.course.obstacles:
            if planned.number == nearest.number and (across := planned.velocity[0]):
                tick = course.tick - round((nearest.left - planned.left) / across)
                strays, _ = nearest.strays_from(planned.after(course.tick - route.course.tick))
                if strays >= _leeway(planned) and tick <= course.tick:
                    self._route = route._replace(course=route.course._replace(tick=tick)), solver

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
            drift = (obstacle.velocity[0] - planned.velocity[0]) / (planned.velocity[0] or 1)
            if across >= _leeway(planned) or down >= solver.height_bin or abs(drift) > DRIFT:
                return False
        # One that has gone before its time was none.
        return all(planned.right <= 0 for planned in expected.values())


def _leeway(obstacle: Obstacle) -> float:
    """How far across it may be from where a route has it."""
    return max(2, abs(obstacle.velocity[0]))
