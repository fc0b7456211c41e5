"""Agents that learn nothing, for the others to be measured against."""

import random

from bot.agents.positions import Positions
from bot.agents.settings import RandomSettings, RuleSettings
from bot.interface import Agent, Decision
from calibration.profile import Profile
from vision.scene import Phase, Scene


class RuleAgent(Agent):
    """Flaps when the bird is about to sink below a line in the next gap."""

    def __init__(self, profile: Profile, settings: RuleSettings) -> None:
        physics, box = profile.physics, profile.physics.hitbox
        self._positions, self._frame_s = Positions(profile, 1 / physics.frame_s), physics.frame_s
        room = 1 - (box.up_px + box.down_px) / physics.gap_px
        self._line = box.up_px / physics.gap_px + settings.line * room - 0.5

    def decide(self, scene: Scene, _: object = None) -> Decision:
        if (at := self._positions.observe(scene)) is None:
            return Decision()
        return Decision(at.height + at.speed * self._frame_s > self._line, True)

    def pressed(self, scene: Scene) -> None:
        self._positions.pressed(scene)


class RandomAgent(Agent):
    def __init__(self, profile: Profile, settings: RandomSettings, seed: int) -> None:
        self._chance, self._dice = settings.flaps_hz * profile.physics.frame_s, random.Random(seed)

    def decide(self, scene: Scene, _: object = None) -> Decision:
        if scene.phase is not Phase.PLAYING or not scene.fresh:
            return Decision()
        return Decision(self._dice.random() < self._chance, True)
