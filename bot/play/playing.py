"""Plays a game through a rig, which may be on a real window or on a virtual clock."""

from collections.abc import Sequence

from bot.interface import Agent
from bot.play.loop import run_loop
from bot.play.outcome import UNLIMITED, Limits, Outcome, Watcher
from bot.play.restarts import AutoRestart
from calibration.control.inputs import Control, Step
from calibration.control.rig import Rig
from calibration.measuring.pilot import Pilot
from calibration.profile import Profile
from vision.capture.camera import Frame
from vision.perception.stack import small_frame
from vision.picture import Image, Rect
from vision.scene import Scene


def play(
    rig: Rig,
    profile: Profile,
    agent: Agent,
    limits: Limits = UNLIMITED,
    *,
    watchers: Sequence[Watcher] = (),
    resumed: Outcome | None = None,
    unproven: bool = False,
    skilled: bool = True,
    pilot: Pilot | None = None,
) -> Outcome:
    """Restarts after each death. Time and lives count on from `resumed`.

    An `unproven` profile can end in a `FalseStart`. Poor scores are blamed on the profile only if
    the agent is `skilled`. A `pilot` flies the bird until the agent can.
    """
    outcome = resumed or Outcome(rig.now(), rig.now())
    if pilot:
        with outcome.kept():
            pilot.join()
        if outcome.failure:
            return outcome
    rig.camera.watch(profile.layout.field_px, profile.essential)
    source = _PlayedGame(rig, profile, AutoRestart(rig, profile, unproven, skilled), pilot)
    with rig:
        run_loop(source, profile.geometry, agent, outcome, limits, watchers)
    return outcome


class _PlayedGame:
    def __init__(
        self, rig: Rig, profile: Profile, restarts: AutoRestart, pilot: Pilot | None
    ) -> None:
        self._rig, self._controls, self._view = rig, profile.controls, profile.view
        self._restarts, self._pilot = restarts, pilot
        self.flap_control: Control | None = profile.controls.flap

    def now(self) -> float:
        return self._rig.now()

    def next_frame(self, strip: Rect | None) -> Frame:
        return self._rig.next_frame(strip)

    def whole_frame(self) -> Frame:
        return self._rig.camera.complete()

    def picture(self, scene: Scene) -> Image:
        self.whole_frame()
        return small_frame(self._rig.camera.latest, scene, self._view)

    def flap(self, wanted: bool, scene: Scene) -> bool:
        if self._pilot and self._pilot.has_bird:
            return self._pilot.fly_beside(self.whole_frame(), scene)
        return wanted and self._rig.press(self._controls.flap, self._controls.hold_s)

    def restart(self, frame: Frame, scene: Scene) -> Step | None:
        is_piloted = self._pilot and self._pilot.has_bird
        return None if is_piloted else self._restarts.advance(frame, scene)
