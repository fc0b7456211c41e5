"""Keeps the life that calibration began going, until play is ready to take it over."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from calibration.measuring.failure import CalibrationFailed, Interrupted
from calibration.measuring.trial import TrialFlights
from vision.scene import Phase

# It looks this often at whether it is still wanted, and waits at most that long for a flap.
TURN_S, FLAP_S = 0.02, 1.5


class Pilot:
    def __init__(self, trial: TrialFlights) -> None:
        self._trial, self._relieved = trial, threading.Event()
        self._worker = ThreadPoolExecutor(1, "pilot")
        self._flight: Future[None] | None = None

    def fly_meanwhile(self) -> None:
        """On another thread, which has the rig to itself until `hand_over` or `close`."""
        self._flight = self._worker.submit(self._fly)

    def hand_over(self) -> None:
        """Just after a flap, whose climb gives play the time to see how things stand."""
        self.close()
        with suppress(CalibrationFailed, Interrupted):
            if self._flight:
                self._flight.result()
            self._trial.fly_to_a_flap(FLAP_S)

    def close(self) -> None:
        self._relieved.set()
        self._worker.shutdown()

    def _fly(self) -> None:
        while self._trial.scene.phase is Phase.PLAYING and not self._relieved.is_set():
            self._trial.fly(TURN_S)
