"""Keeps the life that calibration began going, until play is ready to take it over."""

import math
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from calibration.measuring.failure import CalibrationFailed, Interrupted
from calibration.measuring.trial import TrialFlights
from vision.capture.camera import Frame
from vision.scene import Phase, Scene

# Its thread looks this often at whether it is still wanted.
TURN_S = 0.02
# It flies beside play for at most this long.
LONGEST_S = 3.0


class Pilot:
    def __init__(self, trial: TrialFlights) -> None:
        self._trial, self._recalled = trial, threading.Event()
        self._worker = ThreadPoolExecutor(1, "pilot")
        self._flight: Future[None] | None = None
        self._until_s = math.inf
        self.has_bird = True

    def fly_meanwhile(self) -> None:
        """On another thread, which has the rig to itself until `join` or `close`."""
        self._flight = self._worker.submit(self._fly)

    def join(self) -> None:
        """From now on, it is given play's frames."""
        self.close()
        self.has_bird = False
        with suppress(CalibrationFailed, Interrupted):
            if self._flight:
                self._flight.result()
            self._trial.study()
            self.has_bird = True

    def fly_beside(self, frame: Frame, scene: Scene) -> bool:
        """Until play's `scene` has both the life and the next gap. Says whether it flapped.

        Play cannot see a life before a flap, nor a pipe that the bird is already in.
        """
        trial, flapped = self._trial, False
        self._until_s, self.has_bird = min(self._until_s, frame.time_s + LONGEST_S), False
        with suppress(CalibrationFailed, Interrupted):
            own = trial.see(frame)
            flapped = trial.steer()
            trial.study()
            gap = trial.next_gap
            sees_gap = not gap or any(g.left < gap.right and gap.left < g.right for g in scene.gaps)
            is_relieved = (scene.phase is Phase.PLAYING and sees_gap) or own.time_s > self._until_s
            self.has_bird = own.phase is Phase.PLAYING and not is_relieved
        return flapped

    def close(self) -> None:
        self._recalled.set()
        self._worker.shutdown()

    def _fly(self) -> None:
        while self._trial.scene.phase is Phase.PLAYING and not self._recalled.is_set():
            self._trial.fly(TURN_S)
