"""The demo: the whole job, from a cold start, on the bundled game."""

import os
import signal
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

from bot.attach import attached
from bot.children import running, virtual_display, window_of, x11_environment
from bot.live_commands import RunOptions, measure, play_and_report
from bot.terminal import say
from calibration.profile import Profile
from calibration.rig import Control
from calibration.store import ProfileFolder, home
from vision import selection
from vision.camera import Frame
from vision.overlay import annotate
from vision.picture import Image
from vision.scene import Scene
from vision.video import VideoFile
from vision.x11 import Desktop

CLIP_S = 40


class Clip:
    """The first stretch of play as an annotated video, drawn and encoded off the play loop."""

    def __init__(self, path: Path, profile: Profile) -> None:
        self._look = profile.look
        self._fps = round(1 / profile.physics.frame_s)
        self._video = VideoFile(path, profile.window.region_px[2:], self._fps)
        self._encoder = ThreadPoolExecutor(1)
        self._jobs: list[Future[None]] = []

    def __call__(self, frame: Frame, scene: Scene, sent: Control | None) -> None:
        if frame.image is not None and len(self._jobs) < CLIP_S * self._fps:
            self._jobs.append(self._encoder.submit(self._write, frame.image, scene))

    def _write(self, image: Image, scene: Scene) -> None:
        self._video.write(annotate(image, scene, self._look))

    def close(self) -> None:
        self._encoder.shutdown()
        self._video.close()
        for job in self._jobs:
            job.result()


def demo(duration_s: float) -> None:
    # Exit through the context managers, which end the game and the display.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    folder = ProfileFolder.named("demo")
    # X11 capture cannot see a Wayland desktop.
    unseen = not os.environ.get("DISPLAY") or bool(os.environ.get("WAYLAND_DISPLAY"))
    clip_path = home() / "clips" / time.strftime("demo_%Y-%m-%d_%H-%M-%S.mp4")
    with ExitStack() as stack:
        stack.enter_context(folder.locked())
        if unseen:
            say("There is no X11 desktop, so the demo plays on a virtual display.")
            os.environ["DISPLAY"] = stack.enter_context(virtual_display())
        desktop = stack.enter_context(closing(Desktop()))
        command = [sys.executable, "-m", "bundled_game"]
        game = stack.enter_context(running(command, env=x11_environment()))
        target = selection.whole(desktop, window_of(desktop, game))
        rig = stack.enter_context(attached(desktop, target))
        profile = measure(rig, target, folder)
        watchers = [stack.enter_context(closing(Clip(clip_path, profile)))] if unseen else []
        play_and_report(
            rig, folder, profile, RunOptions(train=True, duration_s=duration_s), watchers
        )
    if unseen:
        print(f"Watch it play: {clip_path}")
