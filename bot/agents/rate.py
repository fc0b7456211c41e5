"""Decisions at a steady rate, whatever the game's own."""

from vision.scene import Phase, Scene


def stride_for(decisions_hz: float, frame_s: float) -> int:
    """Frames to a decision."""
    return max(1, round(1 / (decisions_hz * frame_s)))


class DecisionRate:
    """Picks distinct frames of a life, `stride` ticks apart or as soon after as one comes."""

    def __init__(self, decisions_hz: float, frame_s: float) -> None:
        self.stride = stride_for(decisions_hz, frame_s)
        self._due = 0

    def is_due(self, scene: Scene) -> bool:
        if scene.phase is not Phase.PLAYING:
            self._due = 0
        elif scene.fresh and scene.tick >= self._due:
            self._due = scene.tick + self.stride
            return True
        return False
