"""Plays a recording in the preview, with what an agent makes of each frame."""

import time
from functools import partial

from bot.agent import Agent, Decision
from bot.insight.illustrator import Illustrator
from bot.insight.preview import Preview
from bot.outcome import Turn
from calibration.profile import Profile
from vision.camera import Frame
from vision.scene import Look, Scene
from vision.stack import small_frame

# A longer pause in the recording is cut to this.
LONGEST_WAIT_S = 0.5


class Screening:
    """Without a profile, it shows only what vision sees."""

    def __init__(
        self, preview: Preview, look: Look, profile: Profile | None, agent: Agent | None
    ) -> None:
        self._profile, self._agent = profile, agent
        illustrator = Illustrator(look, profile.physics if profile else None)
        self._watch = preview.watcher(illustrator, None)
        self._recorded_s: float | None = None
        self._due_s = 0.0

    def show(self, frame: Frame, scene: Scene, press: str | None) -> None:
        profile, agent, decision = self._profile, self._agent, Decision()
        flapped = bool(profile and press == profile.controls.flap)
        if profile and agent:
            decision = agent.decide(scene, partial(small_frame, frame.image, scene, profile.view))
            if flapped:
                agent.pressed(scene)
            agent.study(scene)
        wait_s = 0 if self._recorded_s is None else frame.time_s - self._recorded_s
        now_s, self._recorded_s = time.perf_counter(), frame.time_s
        self._due_s = max(now_s, self._due_s + min(wait_s, LONGEST_WAIT_S))
        time.sleep(self._due_s - now_s)
        self._watch(Turn(frame, scene, None, decision, frame.time_s if flapped else None))
