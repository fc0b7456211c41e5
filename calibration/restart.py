"""Works through the steps that lead from any screen back to play."""

from collections.abc import Sequence
from itertools import cycle

from calibration.rig import Control, Rig

# Time for a step to show its effect, yet too little for a bird that it set falling to land.
STEP_S = 0.3
RESTART_KEYS = (Control.ENTER, Control.R)
# Longer than any lock on a death screen, or any countdown.
RESTART_TRIAL_S = 4.5
# Long enough for any game that polls its input.
HOLD_S = 0.07


class Restarter:
    """Presses the steps round and round, which outlasts locked screens and countdowns."""

    def __init__(self, rig: Rig, steps: Sequence[Control]) -> None:
        self._rig, self._steps = rig, cycle(steps)
        self._started_s = self._due_s = rig.now()

    @property
    def elapsed_s(self) -> float:
        return self._rig.now() - self._started_s

    def advance(self) -> Control | None:
        """Call on every frame until the bird flies. Returns what it pressed."""
        if self._rig.now() < self._due_s:
            return None
        self._due_s = self._rig.now() + STEP_S
        step = next(self._steps)
        return step if self._rig.press(step, HOLD_S) else None
