"""Fills the default agent's table, from live play or in the simulator."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from bot.agents.q.agent import QAgent
from bot.agents.q.table import Step, Table
from bot.agents.q.table_file import write_table
from bot.agents.settings import PlannedSettings
from bot.interface import CurvePoint, Grade, Moment, Values
from bot.planning.solver import Solver
from bot.simulation.episode import fly_on
from bot.simulation.exam import examine
from bot.simulation.simulator import Simulator
from calibration.estimation.segments import Segment, SegmentBuffer
from calibration.profile import Profile


class QLearner:
    """Practice changes a copy of the table, which takes its place if it flies better."""

    def __init__(
        self, table: Table, path: Path, profile: Profile, settings: PlannedSettings, seed: int
    ) -> None:
        self._table, self._path, self._settings = table, path, settings
        self._solver, self._published = Solver(profile), False
        self._draft = replace(table, q=table.q.copy())
        self._best: Grade | None = None
        self._segments = SegmentBuffer[Moment]()
        game = Simulator(profile, hash((seed, table.updates)), varied=True)
        self._practice = fly_on(game, self._drafted_agent())

    @property
    def updates(self) -> int:
        return max(self._table.updates, self._draft.updates)

    @property
    def progress(self) -> str:
        return f"the table, {self.updates:,} updates"

    def _drafted_agent(self) -> QAgent:
        return QAgent(self._solver, self._draft.q)

    def practise(self) -> None:
        self._learn(self._draft, next(self._practice))

    def examine(self) -> CurvePoint:
        grade = examine(self._drafted_agent, self._solver.profile)
        if kept := self._best is None or grade.merit > self._best.merit:
            self._best, self._table.updates = grade, self.updates
            self._table.q[:] = self._draft.q
        return CurvePoint(updates=self.updates, grade=grade, kept=kept)

    def learn(self, moments: Iterable[Moment], profile: Profile) -> None:
        self._learn(self._table, moments)
        if profile.physics != self._solver.profile.physics:
            self._solver, self._published = Solver(profile), False

    def _learn(self, table: Table, moments: Iterable[Moment]) -> None:
        for moment in moments:
            if segment := self._segments.add(moment):
                self._learn_segment(table, segment)

    def _learn_segment(self, table: Table, segment: Segment[Moment]) -> None:
        death, longest = segment.death, 2 * self._solver.stride
        steps: list[Step] = [
            decision.state._replace(flap=pressed_s is not None)
            for _, decision, pressed_s in segment.moments
            if decision.state and not (death and decision.state.tick >= death.latest_tick)
        ]
        # Across missed frames, the outcome is not one decision's alone.
        breaks = [at for at, (a, b) in enumerate(pairwise(steps), 1) if b.tick - a.tick >= longest]
        for start, end in pairwise([0, *breaks, len(steps)]):
            flight, surprise = steps[start:end], None
            if death and flight and (since := death.earliest_tick - longest) <= flight[-1].tick:
                foreseen = max(-step.planned[step.flap] for step in flight if step.tick >= since)
                surprise = max(0, 1 - foreseen) if end == len(steps) else None
            table.learn(flight, surprise, self._settings)
        table.deaths += bool(death)

    def rehearse(self) -> bool:
        return False

    def publish(self, spare: Values) -> Profile | None:
        """The table moves into `spare`, so that each update reaches play at once."""
        if self._published:
            return None
        q, prepared, self._published = self._table.q, self._solver.prepared, True
        spare[: q.size], spare[q.size :][: prepared.size] = q.ravel(), prepared.ravel()
        self._table.q = spare[: q.size].reshape(q.shape)
        return self._solver.profile

    def save(self) -> None:
        write_table(self._table, self._path)
