"""The first stage: press likely inputs until something in a fixed column leaps each time."""

from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np

from calibration.failure import CalibrationFailed, Stage, require_sight
from calibration.fitting import FlapFit, Press, Trace, fit_flaps, fit_frame_period
from calibration.profile import opening_climb
from calibration.rig import Control, Rig
from vision.motion import ColumnSurvey
from vision.scene import Look, Scene
from vision.tracker import Tracker

# Keys come first, as a blind click can do more harm.
FLAP_CONTROLS = (Control.SPACE, Control.UP, Control.CLICK)
RESTART_KEYS = (Control.ENTER, Control.R)
# Long enough for any game that polls its input.
HOLD_S = 0.06
# Uneven, so that nothing which merely bobs can keep time with it.
RHYTHM_S = (0.42, 0.25, 0.56, 0.33, 0.48, 0.29, 0.62)
# An input gets the longer time once something seems to answer it.
TRIAL_S, PROMISING_TRIAL_S = 3.0, 8.0
ANSWERS_NEEDED = 3


@dataclass(frozen=True)
class Finding:
    flap: Control
    look: Look
    fit: FlapFit


def find_flap(rig: Rig) -> Finding:
    """Work from any screen: a menu, a death, or a bird already falling."""
    anything_moved = False
    for opener in (None, *RESTART_KEYS):
        for control in FLAP_CONTROLS:
            attempt = _Attempt(rig, control)
            if finding := attempt.run(opener):
                return finding
            anything_moved |= len(attempt.times_s) > 1
    problem = "no bird rose" if anything_moved else "nothing moved"
    raise CalibrationFailed(
        Stage.CONTROLS,
        f"{problem} in answer to Space, Up or a click",
        "Check that this window is the game, bring it to its start screen, and try again",
    )


class _Attempt:
    """Tries one input, and follows whatever the survey takes for the bird."""

    def __init__(self, rig: Rig, control: Control) -> None:
        self._rig, self._control = rig, control
        self._survey = ColumnSurvey(rig.camera.bounds)
        self.times_s: list[float] = []
        self._look: Look | None = None
        self._tracker: Tracker | None = None
        self._trace = Trace()

    def run(self, opener: Control | None) -> Finding | None:
        rig, rhythm = self._rig, cycle(RHYTHM_S)
        started_s = due_s = rig.now()
        if opener:
            rig.press(opener, HOLD_S)
        allowed_s = TRIAL_S
        while rig.now() - started_s < allowed_s:
            frame = require_sight(rig.next_frame(), Stage.CONTROLS)
            scene = self._tracker.see(frame) if self._tracker else None
            if frame.time_s >= due_s + self._nudge_s(scene) and rig.press(self._control, HOLD_S):
                due_s = rig.now() + next(rhythm)
                if scene:
                    self._trace.presses.append(Press(scene.tick, rig.now()))
                if self._look and (fit := self._fit(self._look)):
                    allowed_s = PROMISING_TRIAL_S
                    if fit.answered >= max(ANSWERS_NEEDED, 0.6 * fit.checked, 0.6 * fit.seen):
                        return Finding(self._control, self._refined(self._look, fit), fit)
                if self._follow_column():
                    allowed_s = min(rig.now() - started_s + TRIAL_S, PROMISING_TRIAL_S)
                    continue
            if self._tracker and scene:
                self._tracker.study()
                self._trace.add(scene, alive=True)
            if frame.image is not None:
                self._survey.add(frame.image)
                self.times_s.append(frame.time_s)
        return None

    def _nudge_s(self, scene: Scene | None) -> float:
        """Press sooner when the bird is low and later when it is high, to keep it in view."""
        if not scene or not scene.bird:
            return 0.0
        depth = scene.bird.y / self._rig.camera.bounds.height
        return float(np.interp(depth, (0.25, 0.4, 0.55, 0.7), (0.4, 0, 0, -0.15)))

    def _fit(self, look: Look) -> FlapFit | None:
        return fit_flaps(self._trace, look.frame_s, look.bird_height)

    def _follow_column(self) -> bool:
        """Start tracking afresh if the survey now puts the bird elsewhere; say if it did."""
        column = self._survey.bird_column()
        if column is None:
            return False
        x, width = column
        if (old := self._look) and abs(x - old.bird_x) + abs(width - old.bird_width) < 0.3 * width:
            return False
        frame_s = fit_frame_period(self.times_s).value
        self._look = Look(self._rig.camera.bounds, frame_s, x, width, 0.75 * width)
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
