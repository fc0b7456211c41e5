"""The DQN at play: it decides from the stack and its own presses, and from nothing else."""

import numpy as np

from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.dqn.networks import build, set_weights
from bot.agents.dqn.update import choose, epsilon, explore
from bot.agents.pixels import PRESSES, PixelObserver
from bot.interface import Agent, Decision, Picture, Values
from calibration.profile import Profile
from vision.perception.stack import DEPTH, SIDE
from vision.scene import Scene


class DqnAgent(Agent):
    def __init__(
        self, checkpoint: Checkpoint, profile: Profile, seed: int = 0, training: bool = False
    ) -> None:
        self._settings = settings = checkpoint.memory.settings
        self.network, self._dice = build(settings.network), np.random.default_rng(seed)
        self._observer = PixelObserver(settings.decisions_hz, profile.physics.frame_s)
        if training and settings.explore_live:
            self.adopt(checkpoint.arrays["latest"], epsilon(settings, checkpoint.memory.updates))
        else:
            self.adopt(checkpoint.arrays["best"], 0)
        # The first pass sets up torch's kernels, which takes longer than a frame.
        blank = np.zeros((1, SIDE, SIDE, DEPTH), np.uint8), np.zeros((1, PRESSES), np.uint8)
        choose(self.network, settings.values, *blank)

    def adopt(self, weights: Values, random_share: float) -> None:
        set_weights(self.network.state_dict().values(), weights)
        self._epsilon = random_share

    def decide(self, scene: Scene, picture: Picture) -> Decision:
        if not (seen := self._observer.observe(scene, picture)):
            return Decision()
        stack, pixels = seen
        observation = stack[None], pixels.presses[None]
        (flap,), ((gliding, flapping),) = choose(self.network, self._settings.values, *observation)
        decision = explore(flap, pixels, self._epsilon, self._settings, self._dice)
        return decision._replace(values=(gliding, flapping))

    def pressed(self, scene: Scene) -> None:
        self._observer.pressed(scene)
