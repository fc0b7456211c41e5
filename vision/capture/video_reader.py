"""Reads an ordinary screen recording: lossy, scaled, and at any rate, steady or not."""

from collections.abc import Iterator
from pathlib import Path

import cv2

from vision.capture.camera import Frame
from vision.errors import UserError
from vision.picture import LARGEST_SIDE, SMALLEST_SIDE, Image, visible

# Compression leaves a repeated picture different by less than this, in fewer pixels than this.
NOISE, FEWEST_CHANGED = 24, 12


class VideoReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        video = self._open()
        if (
            max(map(video.get, (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)))
            > LARGEST_SIDE
        ):
            raise UserError(f"{path} is over {LARGEST_SIDE} pixels a side. Crop it to the game.")
        decoded, first = video.read()
        self.length = max(1, int(video.get(cv2.CAP_PROP_FRAME_COUNT)))
        video.release()
        if not decoded:
            raise UserError(
                f"{path} is not a video, or is damaged. Give an MP4, WebM or MKV file, or a "
                "folder made by `flappybot record`."
            )
        self.size = first.shape[1], first.shape[0]
        if min(self.size) < SMALLEST_SIDE:
            raise UserError(f"{path} is under {SMALLEST_SIDE} pixels a side. Record it larger.")

    def frames(self) -> Iterator[Frame]:
        """A picture that only repeats the last one comes as a frame with no image."""
        video = self._open()
        latest: Image | None = None
        try:
            while video.grab():
                image = cv2.cvtColor(video.retrieve()[1], cv2.COLOR_BGR2BGRA)
                time_s = video.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if latest is not None and _repeats(image, latest):
                    yield Frame(time_s)
                else:
                    latest = image
                    yield Frame(time_s, image)
        finally:
            video.release()

    def _open(self) -> cv2.VideoCapture:
        return cv2.VideoCapture(str(self._path.resolve()), cv2.CAP_FFMPEG)


def _repeats(image: Image, before: Image) -> bool:
    return cv2.countNonZero(visible(cv2.absdiff(image[::2], before[::2]), NOISE)) < FEWEST_CHANGED
