"""The demo: the whole job, from a cold start, on the bundled game."""

import os
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

from bot.commands.options import RunOptions
from bot.commands.session import session_at
from bot.display.overlay import Overlay, cut_down, drawn_size
from bot.display.preview import previewing
from bot.play.outcome import Turn
from bot.terminal import say
from bot.window.attach import Where, opened
from bot.window.processes import shell_command
from calibration.overrides import Overrides
from calibration.profile import Profile
from calibration.store import ProfileFolder, home
from vision.capture.video_writer import VideoWriter

CLIP_S = 40


class Clip:
    """The first stretch of play as a video, drawn and encoded off the play loop."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self._overlay = Overlay(profile.geometry, profile.physics)
        self._fps = round(1 / profile.physics.frame_s)
        self._video = VideoWriter(path, drawn_size(profile.layout.field_px), self._fps)
        self._encoder = ThreadPoolExecutor(1)
        self._jobs: list[Future[None]] = []

    def __call__(self, turn: Turn) -> None:
        if turn.frame.image is not None and len(self._jobs) < CLIP_S * self._fps:
            self._jobs.append(self._encoder.submit(self._write, turn))

    def _write(self, turn: Turn) -> None:
        self._overlay.follow(turn)
        self._video.write(self._overlay.draw(cut_down(turn, self._overlay.field)))

    def close(self) -> None:
        self._encoder.shutdown()
        self._video.close()
        for job in self._jobs:
            job.result()


def demo(duration_s: float, show: bool) -> None:
    # X11 capture cannot see a Wayland desktop.
    no_x11 = not os.environ.get("DISPLAY") or bool(os.environ.get("WAYLAND_DISPLAY"))
    unseen = no_x11 and sys.platform == "linux"
    clip_path = home() / "clips" / time.strftime("demo_%Y-%m-%d_%H-%M-%S.mp4")
    command = shell_command([sys.executable, "-P", "-m", "bundled_game"])
    with ExitStack() as stack:
        preview = stack.enter_context(previewing(show))
        if unseen:
            say("There is no X11 desktop, so the demo plays on a virtual display.")
        game = stack.enter_context(opened(Where(launch=command, private=unseen)))
        # Closing the game ends the demo, where a launched game would be started again.
        game = replace(game, launched=None)
        session = stack.enter_context(
            session_at(game, ProfileFolder.named("demo"), Overrides(), preview)
        )
        profile = session.measure()
        watchers = [stack.enter_context(closing(Clip(clip_path, profile)))] if unseen else []
        session.play(profile, RunOptions(True, duration_s, preview=preview), watchers)
    if unseen:
        print(f"Watch it play: {clip_path}")
