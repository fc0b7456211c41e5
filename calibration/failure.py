"""The stages of calibration, and how one of them fails."""

from enum import StrEnum

from vision.camera import Frame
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


def require_sight(frame: Frame, stage: Stage) -> Frame:
    if frame.hidden:
        raise CalibrationFailed(
            stage,
            "the game was covered or lost the focus",
            "Leave it in front, whole and untouched, and try again",
        )
    return frame
