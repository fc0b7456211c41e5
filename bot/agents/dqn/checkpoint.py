"""A DQN's file: its best weights, and all that training needs to go on from the latest."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from bot.agents.dqn.networks import build, weights_of
from bot.agents.pixels import PRESSES
from bot.agents.rate import stride_for
from bot.agents.settings import DqnSettings
from bot.interface import Values
from calibration.archive import ADVICE, read_archive, write_archive
from calibration.profile import Profile
from vision.errors import UserError
from vision.perception import stack
from vision.picture import Rect

# The last two are Adam's running means of the gradient and of its square.
ARRAYS = "best", "latest", "target", "adam_mean", "adam_square"


class Memory(BaseModel):
    format: Literal[1]
    settings: DqnSettings
    preprocessing: dict[str, int | list[int]]
    # The schedules of the learning rate and of exploration follow from this.
    updates: int = Field(default=0, ge=0)


def _preprocessing(settings: DqnSettings, profile: Profile) -> dict[str, int | list[int]]:
    return {
        "version": stack.VERSION,
        "shape": [stack.SIDE, stack.SIDE, stack.DEPTH],
        "view_px": list(profile.view),
        "frames_per_decision": stride_for(settings.decisions_hz, profile.physics.frame_s),
        "presses": PRESSES,
    }


def _is_alike(name: str, then: int | list[int] | None, now: int | list[int]) -> bool:
    match then, now:
        case [_, _, width, height], [*view] if name == "view_px" and min(width, height) > 0:
            return stack.is_same_view(Rect(0, 0, width, height), Rect(*view))
    return then == now


@dataclass
class Checkpoint:
    memory: Memory
    arrays: dict[str, Values]

    @classmethod
    def new(cls, settings: DqnSettings, profile: Profile, seed: int) -> Checkpoint:
        memory = Memory(
            format=1, settings=settings, preprocessing=_preprocessing(settings, profile)
        )
        network = build(settings.network, seed)
        weights, zeros = (
            weights_of(network.state_dict().values()),
            0 * weights_of(network.parameters()),
        )
        return cls(memory, dict(zip(ARRAYS, [weights] * 3 + [zeros] * 2, strict=True)))

    @classmethod
    def load(cls, path: Path, profile: Profile) -> Checkpoint:
        memory, arrays = read_archive(path, Memory, ARRAYS)
        expected = cls.new(memory.settings, profile, 0)
        for name, now in expected.memory.preprocessing.items():
            if not _is_alike(name, then := memory.preprocessing.get(name), now):
                raise UserError(
                    f"{path} was trained on other pictures: its {name} was {then}, and is now "
                    f"{now}. Undo that change, or start again with `flappybot train --fresh`."
                )
        if any(arrays[name].shape != expected.arrays[name].shape for name in ARRAYS):
            raise UserError(f"The weights in {path} do not fit its own network. {ADVICE}.")
        return cls(memory, arrays)

    def save(self, path: Path) -> None:
        write_archive(path, self.memory, self.arrays)
