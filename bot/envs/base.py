"""What the two environments share: spaces, observations, rewards and endings."""

import copy
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from gymnasium import spaces

from bot.agents.pixels import PRESSES, PixelObserver
from bot.agents.positions import HIGHEST, LOWEST, Positions
from bot.interface import Picture
from calibration.profile import Profile
from vision.perception.stack import DEPTH, SIDE
from vision.scene import Scene

STEP_REWARD, PIPE_REWARD, DEATH_REWARD = 0.1, 1.0, -1.0
Info = dict[str, Any]
Transition = tuple[Any, float, bool, bool, Info]


class Report(NamedTuple):
    """A frame to decide on, or with no observation, the end of the life."""

    observation: Any
    scene: Scene


class PositionEncoder:
    space = spaces.Box(np.array(LOWEST, np.float32), np.array(HIGHEST, np.float32))

    def __init__(self, profile: Profile, decisions_hz: float) -> None:
        self._positions = Positions(profile, decisions_hz)
        self.pressed = self._positions.pressed

    def observe(self, scene: Scene, _: Picture) -> Any:
        reading = self._positions.observe(scene)
        return reading and np.array(reading, np.float32)


class PixelEncoder:
    space = spaces.Dict(
        frames=spaces.Box(0, 255, (SIDE, SIDE, DEPTH), np.uint8),
        presses=spaces.MultiBinary(PRESSES),
    )

    def __init__(self, profile: Profile, decisions_hz: float) -> None:
        self._observer = PixelObserver(decisions_hz, profile.physics.frame_s)
        self.pressed = self._observer.pressed

    def observe(self, scene: Scene, picture: Picture) -> Any:
        seen = self._observer.observe(scene, picture)
        return seen and {"frames": seen[0], "presses": seen[1].presses.astype(np.int8)}


Encoder = PositionEncoder | PixelEncoder
ENCODERS: dict[str, type[Encoder]] = {"positions": PositionEncoder, "pixels": PixelEncoder}


class FlappyEnv(gymnasium.Env[Any, Any]):
    """An episode is one life. Action 1 flaps."""

    def __init__(self, observation: str, decisions_hz: float) -> None:
        if observation not in ENCODERS:
            raise ValueError(f"observation is {observation!r}; give 'positions' or 'pixels'")
        if not decisions_hz >= 1:
            raise ValueError(f"decisions_hz is {decisions_hz!r}; give 1 or more")
        self._kind, self._decisions_hz = ENCODERS[observation], decisions_hz
        self.observation_space = copy.deepcopy(self._kind.space)
        self.action_space = spaces.Discrete(2)
        self._last: Report | None = None

    def _begin(self) -> Report:
        raise NotImplementedError

    def _act(self, flap: bool) -> Report:
        raise NotImplementedError

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._last = None
        while (report := self._begin()).scene.ending:
            pass
        self._last = report
        return report.observation, {"score": report.scene.score}

    def step(self, action: Any) -> Transition:
        if not (last := self._last):
            raise gymnasium.error.ResetNeeded("No life is in progress. Call reset() first.")
        if action not in (0, 1):
            raise ValueError(f"The action is {action!r}; give 0 to glide or 1 to flap")
        observation, scene = report = self._act(bool(action))
        ending = scene.ending
        self._last, died = None if ending else report, bool(ending and ending.died)
        reward = PIPE_REWARD * (scene.score - last.scene.score)
        reward += DEATH_REWARD if died else STEP_REWARD
        if ending:
            observation = copy.deepcopy(last.observation)
        return observation, reward, died, bool(ending) and not died, {"score": scene.score}
