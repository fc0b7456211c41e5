"""Runs vision over a recording, with no display."""

from contextlib import ExitStack, closing
from pathlib import Path

from rich.progress import track

from bot import terminal
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, read_profile
from vision.errors import UserError
from vision.overlay import annotate
from vision.recording import Recording
from vision.tally import Tally
from vision.tracker import Tracker
from vision.video import VideoFile


def replay(path: Path, name: str | None, video_path: Path | None, as_json: bool) -> None:
    recording = Recording(path)
    profile = _profile_for(path, name)
    if profile.window.region_px[2:] != recording.size:
        raise UserError(
            f"The profile of {profile.window.title!r} is not of this recording's size. "
            "Calibrate on the recorded game, and name that profile with --profile."
        )
    look = profile.look
    tracker, tally, console = Tracker(look), Tally(), terminal.console()
    frames = track(
        recording.frames(),
        "Replaying",
        total=len(recording.events),
        console=console,
        disable=not console.is_terminal,
    )
    with ExitStack() as stack:
        video = None
        if video_path:
            fps = round(1 / look.frame_s)
            video = stack.enter_context(closing(VideoFile(video_path, recording.size, fps)))
        for frame in frames:
            scene = tracker.see(frame)
            tracker.study()
            tally.add(scene)
            if video and frame.image is not None:
                video.write(annotate(frame.image, scene, look))
    terminal.print_result(tally, as_json)


def _profile_for(recording: Path, name: str | None) -> Profile:
    if name is not None:
        return ProfileFolder.named(name).load()
    if (recording / PROFILE_NAME).exists():
        return read_profile(recording / PROFILE_NAME)
    if folder := ProfileFolder.last_used():
        return folder.load()
    raise UserError(
        "This recording has no profile, and none is stored. "
        "Run `flappybot calibrate` on the recorded game, then replay again."
    )
