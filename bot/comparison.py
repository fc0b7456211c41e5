"""Asks an agent what it would have done at each frame of a recording."""

from functools import partial

from bot.agent import Agent
from bot.outcome import Turn
from calibration.profile import Profile
from vision.camera import Frame
from vision.scene import Scene
from vision.stack import small_frame


class Comparison:
    """The bird flies as it was recorded, so the agent is told of those presses and not its own."""

    def __init__(self, name: str, agent: Agent, profile: Profile) -> None:
        self._name, self._agent, self._profile = name, agent, profile
        self._decisions = self._flaps = self._agreed = 0
        self._has_presses = False

    def turn(self, frame: Frame, scene: Scene, press: str | None) -> Turn:
        agent, profile = self._agent, self._profile
        decision = agent.decide(scene, partial(small_frame, frame.image, scene, profile.view))
        if flapped := press == profile.controls.flap:
            agent.pressed(scene)
        agent.study(scene)
        self._has_presses |= flapped
        if decision.made:
            self._decisions += 1
            self._flaps += bool(decision.flap)
            self._agreed += bool(decision.flap) == flapped
        return Turn(frame, scene, None, decision, frame.time_s if flapped else None)

    @property
    def _agreement(self) -> float | None:
        comparable = self._has_presses and self._decisions
        return round(self._agreed / self._decisions, 3) if comparable else None

    def summary(self) -> dict[str, object]:
        return {
            "agent": self._name,
            "decisions": self._decisions,
            "flaps": self._flaps,
            "agreement": self._agreement,
        }

    def described(self) -> str:
        share = self._agreement
        agreed = "" if share is None else f", and agrees with the recorded presses in {share:.1%}"
        return f"{self._name} would flap in {self._flaps} of {self._decisions} decisions{agreed}."
