"""The same play as another screen or an ordinary video would show it."""

import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.corpus.footage import COMPRESSED_NAME, FFMPEG, Constants
from vision.capture.camera import Frame
from vision.capture.recording import LOG_NAME, VIDEO_NAME, Recording
from vision.picture import Rect
from vision.scene import Geometry

# As a night light might leave a screen. The gains are of blue, green, red and alpha.
GAMMA, GAINS = 1.3, (0.8, 0.93, 1.0, 1.0)
TINTED = np.outer(255 * np.linspace(0, 1, 256) ** GAMMA, GAINS).round().astype(np.uint8)[:, None]
# x264's own default quality, at the speed of a screen recorder.
ORDINARY = "-c:v libx264 -crf 23 -preset veryfast -pix_fmt yuv420p"


@dataclass(frozen=True)
class Distortion:
    size: float = 1
    h264: bool = False
    tint: bool = False

    def frames(self, folder: Path) -> Iterator[Frame]:
        recording = Recording(_compressed(folder) if self.h264 else folder)
        return map(self._distorted, recording.frames())

    def geometry(self, constants: Constants) -> Geometry:
        size = self.size
        return Geometry(
            # Rounded down, it stays within the picture.
            field=Rect(*(int(size * length) for length in constants.field)),
            frame_s=constants.frame_s,
            bird_x=size * constants.bird_x,
            bird_width=size * constants.bird_width,
            bird_height=size * constants.bird_height,
            climb=tuple(size * drop for drop in constants.climb),
            floor=constants.floor and size * constants.floor,
            pipe_width=constants.pipe_width and size * constants.pipe_width,
            scroll_per_frame=constants.scroll_per_frame and size * constants.scroll_per_frame,
        )

    def _distorted(self, frame: Frame) -> Frame:
        if (image := frame.image) is None:
            return frame
        if self.tint:
            image = cv2.LUT(image, TINTED)
        if self.size != 1:
            blend = cv2.INTER_AREA if self.size < 1 else cv2.INTER_LINEAR
            image = cv2.resize(image, None, fx=self.size, fy=self.size, interpolation=blend)
        return replace(frame, image=image)


def _compressed(folder: Path) -> Path:
    """A copy of the recording, which is made once and kept inside it."""
    copy = folder / COMPRESSED_NAME
    if not (copy / LOG_NAME).exists():
        copy.mkdir(exist_ok=True)
        options = ["-fps_mode", "passthrough", *ORDINARY.split()]
        subprocess.run(
            [*FFMPEG, "-i", folder / VIDEO_NAME, *options, copy / VIDEO_NAME], check=True
        )
        shutil.copy(folder / LOG_NAME, copy)
    return copy
