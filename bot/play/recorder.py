"""Records play, with the game's profile."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.play.outcome import Turn, Watcher
from bot.terminal import say
from calibration.control.rig import Rig
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, write_profile
from vision.capture.recording import Recorder
from vision.errors import UserError


def recorder_for(path: Path, rig: Rig, profile: Profile | None) -> Recorder:
    recorder = Recorder(path, rig.camera.bounds[2:])
    if profile:
        write_profile(profile, path / PROFILE_NAME)
        rig.camera.watch(profile.layout.field_px, profile.essential)
    return recorder


@contextmanager
def recording_to(path: Path | None, rig: Rig, profile: Profile | None) -> Iterator[list[Watcher]]:
    """The watchers that record to `path`, if there is one."""
    if path is None:
        yield []
        return
    with recorder_for(path, rig, profile) as recorder:
        yield [_RecordingWatcher(recorder)]


class _RecordingWatcher:
    """A recording that has to end does not end the play."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder: Recorder | None = recorder

    def __call__(self, turn: Turn) -> None:
        try:
            if self._recorder:
                self._recorder.add(turn.frame, None if turn.sent is None else str(turn.sent))
        except UserError as failure:
            say(f"Play goes on, but the recording has ended. {failure}")
            self._recorder = None
