"""Plays a recording in the preview, with what an agent makes of each frame."""

import time

from bot.display.overlay import Overlay
from bot.display.preview import Preview
from bot.play.outcome import Turn
from calibration.profile import Profile
from vision.scene import Geometry

# A longer pause in the recording is cut to this.
LONGEST_WAIT_S = 0.5


class Playback:
    """A watcher. Without a profile, it shows only what vision sees."""

    def __init__(self, preview: Preview, geometry: Geometry, profile: Profile | None) -> None:
        overlay = Overlay(geometry, profile.physics if profile else None)
        self._watch = preview.watcher(overlay, None)
        self._recorded_s: float | None = None
        self._due_s = 0.0

    def __call__(self, turn: Turn) -> None:
        frame = turn.frame
        wait_s = 0 if self._recorded_s is None else frame.time_s - self._recorded_s
        now_s, self._recorded_s = time.perf_counter(), frame.time_s
        self._due_s = max(now_s, self._due_s + min(wait_s, LONGEST_WAIT_S))
        time.sleep(self._due_s - now_s)
        self._watch(turn)
