"""The play loop: frame, scene, decision, press."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Protocol

from bot.agent import Agent, Moment
from bot.outcome import Outcome, Turn, Watcher
from bot.reviver import Reviver
from calibration.inputs import Step
from calibration.profile import Profile
from calibration.rig import Rig
from vision.camera import Camera
from vision.picture import Image, Rect
from vision.scene import Scene
from vision.stack import small_frame
from vision.tracker import Tracker

# A life begun this close to the end of the run would be over before it was recognised.
LAST_CALL_S = 0.5


class Trainer(Protocol):
    def note(self, moment: Moment) -> None:
        """Take one moment without delay, and hand the agent anything new to play by."""


def play(
    rig: Rig,
    profile: Profile,
    agent: Agent,
    *,
    trainer: Trainer | None = None,
    duration_s: float = math.inf,
    episodes: float = math.inf,
    watchers: Sequence[Watcher] = (),
    resumed: Outcome | None = None,
    unproven: bool = False,
    skilled: bool = True,
) -> Outcome:
    """Play, restarting after each death, until time or lives run out or the user says stop.

    Time and lives count on from `resumed`. An `unproven` profile can end in a `FalseStart`.
    Poor scores are blamed on the profile only if the agent is `skilled`.
    """
    controls, tracker, camera = profile.controls, Tracker(profile.look), rig.camera
    camera.watch(profile.layout.field_px, profile.essential)
    reviver = Reviver(rig, profile, unproven, skilled)
    outcome, view = resumed or Outcome(rig.now(), rig.now()), profile.view
    with rig, outcome.kept():
        while outcome.goes_on(rig.now(), duration_s, episodes):
            # See as little as will do, and act on it.
            frame = rig.next_frame(tracker.strip)
            foreseen, grabbed_s = tracker.foresee(frame), frame.time_s
            scene = foreseen or tracker.see(camera.complete())
            decision = agent.decide(scene, partial(_picture, camera, scene, view))
            flapped = decision.flap and rig.press(controls.flap, controls.hold_s)
            acted_s = rig.now()

            # All the rest is done while the next frame is awaited.
            frame = camera.complete()
            scene = tracker.see(frame) if foreseen else scene
            sent: Step | None = controls.flap if flapped else None
            if outcome.goes_on(acted_s + LAST_CALL_S, duration_s, episodes):
                sent = reviver.advance(frame, scene) or sent
            if sent is controls.flap:
                agent.pressed(scene)
            tracker.study()
            agent.study(scene)
            pressed_s = acted_s if flapped else None
            turn = Turn(frame, scene, sent, decision, pressed_s, acted_s - grabbed_s)
            outcome.add(turn)
            if trainer:
                trainer.note(turn.moment)
            for watcher in watchers:
                watcher(turn)
    return outcome


def _picture(camera: Camera, scene: Scene, view: Rect) -> Image:
    camera.complete()
    return small_frame(camera.latest, scene, view)
