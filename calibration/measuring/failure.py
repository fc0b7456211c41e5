"""The stages of calibration, and how one of them fails."""

from enum import StrEnum

from vision.capture.camera import Frame
from vision.errors import UserError


class Stage(StrEnum):
    WATCHING_FLAP = "watching you flap"
    WATCHING_RESTART = "watching you die and start again, twice"
    HANDOVER = "waiting for you to let go: that was enough"
    CONTROLS = "finding the flap and the bird"
    PIPES = "measuring flight and pipes"
    RESTART = "finding the way back from death"
    FLOOR = "finding the floor"


class CalibrationFailed(UserError):
    def __init__(self, stage: Stage, problem: str, advice: str) -> None:
        super().__init__(f"Calibration failed while {stage}: {problem}. {advice}.")
        self.stage = stage


class Interrupted(Exception):
    """The game went out of sight, which spoils what was being measured."""


def require_sight(frame: Frame) -> Frame:
    if frame.hidden:
        raise Interrupted
    return frame
