"""Gets the bird flying again after each death, and says when that has stopped working."""

import math

from calibration.control.inputs import Step
from calibration.control.restart import RESTART_LIMIT_S, Restarter
from calibration.control.rig import Rig
from calibration.control.sights import Sight
from calibration.profile import Profile
from vision.capture.camera import Frame
from vision.errors import UserError
from vision.perception.menus import CLICK_POINTS
from vision.perception.tracker import SOONEST_S
from vision.scene import Phase, Scene

SCORELESS_LIMIT = 20
# A new profile is given up after this many lives, unless one of them passes that many pipes.
TRIAL_LIVES, PROVING_PIPES = 5, 3
# The game gets a rest after each run of this many lives that pass fewer pipes than that.
POOR_LIVES, GOOD_PIPES = 2, 10
# A picture frozen for this long may be a death that shows no sign.
FROZEN_LIMIT_S = 1.5


class GameChanged(UserError):
    """The game no longer behaves as its profile says."""

    def __init__(self, sign: str) -> None:
        super().__init__(f"{sign}. If the game has changed, run `flappybot calibrate` again.")
        self.sign = sign


class FalseStart(GameChanged):
    """The game has never behaved as its profile says."""


class Moved(GameChanged):
    def __init__(self) -> None:
        super().__init__("The game has moved within its window")


class AutoRestart:
    """Presses the restart steps whenever no life is in progress."""

    def __init__(self, rig: Rig, profile: Profile, unproven: bool, skilled: bool) -> None:
        controls = profile.controls
        self._restarter = Restarter(rig, controls.flap, rig.way_back or controls.restart)
        self._restarter.field = profile.layout.field_px
        rig.click_point = profile.layout.field_px.point(*CLICK_POINTS[0])
        rig.guard.measured(profile.layout.field_px)
        self._picture_s, self._sights, self._geometry = rig.now(), rig.sights, profile.geometry
        # Until the scenery is known, a take-off would not be seen, and a fast game would be lost.
        self._ready_s = rig.now() + SOONEST_S
        self._scoreless = self._poor_lives = 0
        self._skilled, self._rig = skilled, rig
        self._trial_lives = TRIAL_LIVES if unproven and skilled else math.inf
        self._scoreless_limit = SCORELESS_LIMIT if skilled else math.inf

    def advance(self, frame: Frame, scene: Scene) -> Step | None:
        restarter, geometry = self._restarter, self._geometry
        if self._rig.guard.has_moved:
            raise Moved
        if frame.image is not None:
            self._sights.note(Sight(frame.time_s, frame.image, geometry.field, scene, geometry))
        if scene.fresh or frame.hidden:
            self._picture_s = frame.time_s
        if scene.ending:
            self._scoreless = 0 if scene.score else self._scoreless + scene.ending.died
            proven = scene.score >= PROVING_PIPES
            self._trial_lives = math.inf if proven else self._trial_lives - scene.ending.died
            is_poor = self._skilled and scene.score < GOOD_PIPES
            self._poor_lives = self._poor_lives + scene.ending.died if is_poor else 0
            if self._poor_lives == POOR_LIVES:
                self._poor_lives = 0
                restarter.rest()
            # No press follows an ending at once, since it may be the last life asked for.
            return None
        if scene.phase is Phase.PLAYING:
            if not restarter.arrived():
                self._rig.way_back = restarter.steps
            if restarter.in_play is None and scene.score:
                restarter.in_play = frame.image
            return None
        if scene.phase is Phase.SIGHT_LOST and frame.time_s - self._picture_s < FROZEN_LIMIT_S:
            restarter.abandon()
            return None
        if restarter.elapsed_s > RESTART_LIMIT_S:
            raise GameChanged(f"No new life began in {RESTART_LIMIT_S:.0f} s of trying")
        if self._scoreless >= self._scoreless_limit:
            raise GameChanged(f"{SCORELESS_LIMIT} lives in a row passed no pipe")
        if self._trial_lives <= 0:
            raise FalseStart(f"None of {TRIAL_LIVES} lives passed {PROVING_PIPES} pipes")
        return restarter.advance(frame, scene) if frame.time_s > self._ready_s else None
