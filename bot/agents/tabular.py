"""Q-learning from an empty table, which knows nothing of the physics."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel

from bot.agents.positions import HIGHEST, LOWEST, Positions, Reading
from bot.agents.rate import stride_for
from bot.agents.settings import TabularSettings
from bot.interface import MOST_VALUES, Agent, CurvePoint, Decision, Moment, Values
from bot.simulation.episode import fly_on
from bot.simulation.exam import examine
from bot.simulation.simulator import Simulator
from calibration.archive import ADVICE, read_archive, write_archive
from calibration.estimation.segments import Segment, SegmentBuffer
from calibration.profile import Profile
from vision.errors import UserError
from vision.scene import Scene

# The priors' "near the ground" and "well below the centre", in gaps.
NEAR_GROUND, WELL_BELOW = 0.4, 0.35


def _cell(reading: Reading, settings: TabularSettings) -> tuple[int, ...]:
    return tuple(
        int((getattr(reading, axis) - getattr(LOWEST, axis)) * cells)
        for axis, cells in sorted(settings.cells.items())
    )


def _shape(settings: TabularSettings) -> tuple[int, ...]:
    shape = *(last + 1 for last in _cell(HIGHEST, settings)), 2
    if math.prod(shape) > MOST_VALUES:
        raise UserError(
            f"Those `cells` make a table of {math.prod(shape):,} values, "
            f"and the limit is {MOST_VALUES:,}. Give fewer."
        )
    return shape


def q_update(q: Values, state: tuple[int, ...], action: int, target: float, rate: float) -> None:
    q[*state, action] += rate * (target - q[*state, action])


def q_target(q: Values, reward: float, discount: float, next_state: tuple[int, ...]) -> float:
    return reward + discount * float(q[next_state].max())


class Memory(BaseModel):
    format: Literal[1]
    settings: TabularSettings
    updates: int = 0


@dataclass
class LearnedTable:
    memory: Memory
    q: Values

    @classmethod
    def empty(cls, settings: TabularSettings) -> LearnedTable:
        return cls(Memory(format=1, settings=settings), np.zeros(_shape(settings), np.float32))

    @classmethod
    def load(cls, path: Path) -> LearnedTable:
        memory, arrays = read_archive(path, Memory, ["q"])
        if arrays["q"].shape != _shape(memory.settings):
            raise UserError(f"The table in {path} does not fit its own settings. {ADVICE}.")
        return cls(memory, arrays["q"])

    def save(self, path: Path) -> None:
        write_archive(path, self.memory, {"q": self.q})


class TabularAgent(Agent):
    def __init__(self, table: LearnedTable, profile: Profile) -> None:
        self._q, self._settings = table.q, table.memory.settings
        self._positions = Positions(profile, self._settings.decisions_hz)

    def adopt(self, values: Values, shape: tuple[int, ...]) -> None:
        self._q = values[: math.prod(shape)].reshape(shape)

    def decide(self, scene: Scene, _: object = None) -> Decision:
        if (at := self._positions.observe(scene)) is None:
            return Decision()
        cell = _cell(at, self._settings)
        gliding, flapping = self._q[cell].tolist()
        flap = flapping > gliding
        if self._settings.priors:
            flap = (flap and at.height > 0) or at.height > WELL_BELOW or at.altitude < NEAR_GROUND
        return Decision(flap, True, (gliding, flapping), cell)

    def pressed(self, scene: Scene) -> None:
        self._positions.pressed(scene)


class TabularLearner:
    def __init__(self, table: LearnedTable, path: Path, profile: Profile, seed: int) -> None:
        self._table, self._path, self._profile = table, path, profile
        self._settings, self._segments = table.memory.settings, SegmentBuffer[Moment]()
        self._stride = stride_for(self._settings.decisions_hz, profile.physics.frame_s)
        game = Simulator(profile, hash((seed, self.updates)))
        self._flight = fly_on(game, TabularAgent(table, profile))
        self._published = False

    @property
    def updates(self) -> int:
        return self._table.memory.updates

    @property
    def progress(self) -> str:
        return f"the table, {self.updates:,} updates"

    def practise(self) -> None:
        self.learn(next(self._flight), self._profile)

    def examine(self) -> CurvePoint:
        grade = examine(lambda: TabularAgent(self._table, self._profile), self._profile)
        return CurvePoint(updates=self.updates, grade=grade)

    def learn(self, moments: Iterable[Moment], profile: Profile) -> None:
        for moment in moments:
            if segment := self._segments.add(moment, moment.decision.made):
                self._learn_from(segment)

    def _learn_from(self, segment: Segment[Moment]) -> None:
        settings, q, lived = self._settings, self._table.q, segment.lived
        # Across missed frames, the outcome is not one decision's alone.
        steps = [
            (before.decision, after.decision.state)
            for before, after in pairwise(lived)
            if after.scene.tick - before.scene.tick <= 2 * self._stride
        ]
        if segment.death and lived:
            steps.append((lived[-1].decision, None))
        for decision, arrived in reversed(steps) if settings.backwards else steps:
            target = settings.death_reward
            if arrived:
                target = q_target(q, settings.alive_reward, settings.discount, arrived)
            q_update(q, decision.state, int(decision.flap), target, settings.learning_rate)
        self._table.memory.updates += len(steps)

    def rehearse(self) -> bool:
        return False

    def publish(self, spare: Values) -> tuple[int, ...] | None:
        """The table moves into `spare` for good, so that each update reaches play at once."""
        if self._published:
            return None
        q, self._published = self._table.q, True
        spare[: q.size] = q.ravel()
        self._table.q = spare[: q.size].reshape(q.shape)
        return q.shape

    def save(self) -> None:
        self._table.save(self._path)
