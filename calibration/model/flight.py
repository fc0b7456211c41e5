"""The flight step, which serves the planner, the filter, the simulator and the overlay."""

from typing import Any

import numpy as np

from calibration.model.physics import Physics


class Flight:
    """A bird's state is its y and its phase, which is how many frames along the curve it is."""

    def __init__(self, physics: Physics, for_arrays: bool = False) -> None:
        # Every frame from this phase on is like the one before, so the phase stays there.
        self.last_phase = last = physics.flight_frames
        phases = range(last + 1)
        # For each phase in a glide, and then for each at a flap.
        starts = np.array([*phases, *map(physics.resume, phases)])
        carries = np.array([*(0 for _ in phases), *map(physics.carry, phases)])
        steps = np.diff([physics.drop(phase) for phase in range(last + 2)])
        # For one bird, plain numbers are several times quicker than NumPy's.
        table: Any = np.asarray if for_arrays else np.ndarray.tolist
        self._drops: Any = table(steps[starts] + carries)
        self._phases: Any = table(np.minimum(starts + 1, last))

    def step[Y, Phase](self, y: Y, phase: Phase, flap: Any = False) -> tuple[Y, Phase]:
        """One frame on, for one bird or for arrays of them."""
        at = phase + flap * (self.last_phase + 1)
        return y + self._drops[at], self._phases[at]

    def speed(self, phase: int) -> float:
        """Downward, in pixels a frame."""
        return float(self._drops[phase])
