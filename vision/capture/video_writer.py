"""Writes video files."""

import shutil
from pathlib import Path

import cv2

from vision.errors import UserError
from vision.picture import Image

# Matroska is lossless. PNG takes half the room of FFV1 for a game, and decodes faster.
CODECS = {".mp4": "mp4v", ".webm": "VP80", ".avi": "MJPG", ".mkv": "MPNG"}
# A video ends when its disk has no more than this left, so that models can still be saved.
RESERVE_BYTES = 200_000_000


class VideoWriter:
    def __init__(self, path: Path, size: tuple[int, int], fps: float) -> None:
        self._path = path
        codec = CODECS.get(path.suffix.lower())
        if codec is None:
            raise UserError(f"{path} is not a video's name. End it in one of {', '.join(CODECS)}.")
        if path.exists():
            raise UserError(f"{path} already exists. Choose another name, or remove it.")
        path.parent.mkdir(parents=True, exist_ok=True)
        self._require_room()
        # Encoders silently crop an odd side.
        self._padding = 0, size[1] % 2, 0, size[0] % 2
        even = size[0] + size[0] % 2, size[1] + size[1] % 2
        fourcc = cv2.VideoWriter.fourcc(*codec)
        self._writer = cv2.VideoWriter(str(path.resolve()), cv2.CAP_FFMPEG, fourcc, fps, even)
        if not self._writer.isOpened():
            raise UserError(f"{path} cannot be written. Check the folder's permissions and space.")

    def write(self, bgr: Image) -> None:
        self._require_room()
        padded = cv2.copyMakeBorder(bgr, *self._padding, cv2.BORDER_REPLICATE)
        if not self._writer.write(padded):
            raise UserError(f"Writing to {self._path} failed. Check the free space on its disk.")

    def _require_room(self) -> None:
        if shutil.disk_usage(self._path.parent).free < RESERVE_BYTES:
            raise UserError(
                f"The disk of {self._path} has under {RESERVE_BYTES // 10**6} MB left, so no "
                "more video is written. Make room, or choose another disk."
            )

    def close(self) -> None:
        self._writer.release()
