"""The first stage: press likely inputs until something in a fixed column leaps each time."""

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from calibration.failure import CalibrationFailed, Stage, require_sight
from calibration.fitting import FlapFit, Press, Trace, fit_flaps, fit_frame_period
from calibration.profile import opening_climb
from calibration.restart import HOLD_S, RESTART_KEYS, RESTART_TRIAL_S
from calibration.rig import Control, Rig
from vision.motion import ColumnSurvey
from vision.scene import Look, Scene
from vision.tracker import Tracker

# Keys come first, as a blind click can do more harm.
FLAP_CONTROLS = (Control.SPACE, Control.UP, Control.CLICK)
# Uneven, so that nothing which merely bobs can keep time with it.
RHYTHM_S = (0.42, 0.25, 0.56, 0.33, 0.48, 0.29, 0.62)
ROUNDS = 4
TRIAL_S = 2.5
# Each sign that an input works earns it more time, up to a limit.
MORE_TIME_S, LONGEST_TRIAL_S = 2.0, 8.0
STILL_S = 0.8
ANSWERS_NEEDED = 3


@dataclass(frozen=True)
class Finding:
    flap: Control
    look: Look
    fit: FlapFit


def find_flap(rig: Rig) -> Finding:
    """Work from any screen: a menu, a death, or a bird already falling."""
    attempts = [_Attempt(rig, control) for control in FLAP_CONTROLS]
    for round_number in range(ROUNDS):
        for attempt in sorted(attempts, key=lambda attempt: -attempt.promise):
            # Past the second round, only an input that has stirred something gets more time.
            if round_number < 2 or attempt.promise:
                if finding := attempt.run(with_restart_keys=round_number > 0):
                    return finding
    moved = any(len(attempt.times_s) > 1 for attempt in attempts)
    raise CalibrationFailed(
        Stage.CONTROLS,
        f"{'no bird rose' if moved else 'nothing moved'} in answer to Space, Up or a click",
        "Check that this window is the game, bring it to its start screen, and try again",
    )


class _Attempt:
    """Tries one input, and follows whatever the survey takes for the bird."""

    def __init__(self, rig: Rig, control: Control) -> None:
        self._rig, self._control = rig, control
        self._survey = ColumnSurvey(rig.camera.bounds)
        self._rhythm, self._restart_keys = cycle(RHYTHM_S), cycle(RESTART_KEYS)
        self.times_s: list[float] = []
        # The furthest that the supposed bird has ranged, in its own heights, if that is far.
        self.promise = 0.0
        self._look: Look | None = None
        self._tracker: Tracker | None = None
        self._trace = Trace()

    def run(self, with_restart_keys: bool) -> Finding | None:
        rig = self._rig
        started_s = due_s = restart_due_s = rig.now()
        until_s = started_s + (RESTART_TRIAL_S if with_restart_keys else TRIAL_S)
        answered = 0
        while rig.now() < min(until_s, started_s + LONGEST_TRIAL_S):
            frame = require_sight(rig.next_frame(), Stage.CONTROLS)
            scene = self._tracker.see(frame) if self._tracker else None
            pressed = frame.time_s >= due_s + self._nudge_s(scene) and rig.press(
                self._control, HOLD_S
            )
            if pressed:
                due_s = rig.now() + next(self._rhythm)
                if scene:
                    self._trace.presses.append(Press(scene.tick, rig.now()))
            elif with_restart_keys and restart_due_s < frame.time_s < due_s - 2 * HOLD_S:
                # In some games these keys would end a life, so they wait until nothing flies.
                if self._range(STILL_S) < 1 and rig.press(next(self._restart_keys), HOLD_S):
                    restart_due_s = rig.now() + STILL_S / 2
            if self._tracker and scene:
                self._tracker.study()
                self._trace.add(scene, alive=True)
            if frame.image is not None:
                self._survey.add(frame.image, frame.time_s)
                self.times_s.append(frame.time_s)
            if not pressed:
                continue
            if (ranged := self._range(TRIAL_S)) > 2:
                self.promise = max(self.promise, ranged)
            look = self._look
            fit = look and fit_flaps(self._trace, look.frame_s, look.bird_height)
            if look and fit and fit.answered >= max(ANSWERS_NEEDED, 0.5 * fit.seen):
                look = self._refined(look, fit)
                # A bird that bobs in a menu can fall in with a few presses, but not rise far.
                if -min(fit.flight) > 0.5 * max(look.bird_width, look.bird_height):
                    return Finding(self._control, look, fit)
            if self._follow_column() or (fit and fit.answered > answered):
                answered = fit.answered if fit else 0
                until_s = max(until_s, rig.now() + MORE_TIME_S)
        return None

    def _range(self, period_s: float) -> float:
        """How far the supposed bird has moved lately, in its own heights."""
        since_s = self._rig.now() - period_s
        ys = [s.bird.y for s in self._trace.scenes if s.bird and s.time_s > since_s]
        if not ys or not self._look:
            return 0.0
        heights = np.array(ys) / self._look.bird_height
        # A leap from one thing to another is not flight.
        paths = np.split(heights, np.flatnonzero(np.abs(np.diff(heights)) > 1) + 1)
        return max(float(np.ptp(path)) for path in paths)

    def _nudge_s(self, scene: Scene | None) -> float:
        """Press sooner when the bird is low and later when it is high, to keep it in view."""
        if not scene or not scene.bird:
            return 0.0
        depth = scene.bird.y / self._rig.camera.bounds.height
        return float(np.interp(depth, (0.25, 0.4, 0.55, 0.7), (0.4, 0, 0, -0.15)))

    def _follow_column(self) -> bool:
        """Start tracking afresh if the survey now puts the bird elsewhere; say if it did."""
        column = self._survey.bird_column()
        if column is None:
            return False
        # A bird's tips are too thin to show in the survey.
        x, width = column[0], 1.25 * column[1]
        old = self._look
        if old and abs(x - old.bird_x) + max(0, width - old.bird_width) < 0.3 * width:
            return False
        frame_s = fit_frame_period(self.times_s).value
        self._look = Look(self._rig.camera.bounds, frame_s, x, width, 0.65 * width)
        self._tracker, self._trace = Tracker(self._look), Trace()
        return True

    def _refined(self, look: Look, fit: FlapFit) -> Look:
        frame_s = fit_frame_period(self.times_s).value
        look = replace(look, frame_s=frame_s, climb=opening_climb(fit.flight))
        return with_measured_bird(look, self._trace)


def with_measured_bird(look: Look, trace: Trace) -> Look:
    birds = [scene.bird for scene in trace.scenes if scene.bird]
    # A turned bird looks taller than it is, and some games draw it off centre.
    level_height = np.quantile([bird.height for bird in birds], 0.15, method="lower")
    level = [(b.x, b.width, b.height) for b in birds if 0.85 <= b.height / level_height <= 1]
    x, width, height = np.median(level, axis=0).tolist()
    return replace(look, bird_x=x, bird_width=width, bird_height=height)
