"""Recordings: a folder with lossless video, and a log of every look at the game and every press."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Annotated, Literal

import cv2
from pydantic import BaseModel, Field, FiniteFloat

from vision.capture.camera import Closure, Frame
from vision.capture.video_writer import VideoWriter
from vision.errors import UserError
from vision.files import read_versioned
from vision.picture import LARGEST_SIDE, SMALLEST_SIDE

VIDEO_NAME, LOG_NAME = "frames.mkv", "events.jsonl"
# Only for video players: the true times are in the log.
NOMINAL_FPS = 30
# Frames wait in memory for the encoder. Past this much, capture waits instead.
BACKLOG_BYTES = 1_000_000_000
ADVICE = "Give a folder made by `flappybot record` or `flappybot run --record`"
Side = Annotated[int, Field(ge=SMALLEST_SIDE, le=LARGEST_SIDE)]


class Header(BaseModel):
    format: Literal[1, 2]
    size_px: tuple[Side, Side]


class Event(BaseModel):
    time_s: FiniteFloat
    # Whether this event takes the video's next picture.
    picture: bool = True
    hidden: bool = False
    closed: Closure | None = None
    # The input sent in answer to it.
    press: str | None = None


def require_unused(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(f"{folder} already exists. Choose another name, or remove it.")


class Recorder:
    """Encodes on a thread of its own. Use it as a context manager."""

    def __init__(self, folder: Path, size: tuple[int, int]) -> None:
        require_unused(folder)
        self._video = VideoWriter(folder / VIDEO_NAME, size, NOMINAL_FPS)
        self._log = (folder / LOG_NAME).open("w", buffering=1)
        print(Header(format=2, size_px=size).model_dump_json(), file=self._log)
        self._encoder = ThreadPoolExecutor(1)
        self._room = threading.Semaphore(BACKLOG_BYTES // (4 * size[0] * size[1]))
        self._failure: BaseException | None = None
        self._size, self.pictures = size, 0

    def __enter__(self) -> Recorder:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        self._encoder.shutdown()
        self._video.close()
        self._log.close()
        if self._failure and kind is None:
            raise self._failure

    def add(self, frame: Frame, press: str | None = None) -> None:
        if self._failure:
            raise self._failure
        self._room.acquire()
        self._encoder.submit(self._write, frame, press).add_done_callback(self._written)

    def _write(self, frame: Frame, press: str | None) -> None:
        if self._failure:
            return
        picture = frame.image is not None
        if frame.image is not None:
            if frame.image.shape[1::-1] != self._size:
                raise UserError("A recording cannot change size. Start another for the new one.")
            self._video.write(cv2.cvtColor(frame.image, cv2.COLOR_BGRA2BGR))
            self.pictures += 1
        event = Event(
            time_s=frame.time_s,
            picture=picture,
            hidden=frame.hidden,
            closed=frame.closed,
            press=press,
        )
        print(event.model_dump_json(exclude_defaults=True), file=self._log)

    def _written(self, job: Future[None]) -> None:
        self._failure = self._failure or job.exception()
        self._room.release()


class Recording:
    def __init__(self, folder: Path) -> None:
        self._video_path, log = folder / VIDEO_NAME, folder / LOG_NAME
        if not (log.is_file() and self._video_path.is_file()):
            raise UserError(f"{folder} is not a recording. {ADVICE}.")
        header, *lines = log.read_bytes().splitlines(keepends=True) or [b""]
        self.size = read_versioned(Header, header, log, ADVICE).size_px
        # A recording that was cut off may end in half a line.
        whole = [line for line in lines if line.endswith(b"\n")]
        self.events = [read_versioned(Event, line, log, ADVICE) for line in whole]
        self.length = len(self.events)

    def frames(self) -> Iterator[Frame]:
        """Up to the end of the log or, in a recording that was cut off, of the video."""
        video = cv2.VideoCapture(str(self._video_path.resolve()), cv2.CAP_FFMPEG)
        if not video.isOpened():
            raise UserError(f"{self._video_path} is damaged or empty. Make the recording again.")
        width, height = self.size
        try:
            for event in self.events:
                image = None
                if event.picture:
                    decoded, bgr = video.read()
                    if not decoded:
                        return
                    if bgr.shape[:2] != (height + height % 2, width + width % 2):
                        raise UserError(f"{self._video_path} is not of its log's size. {ADVICE}.")
                    image = cv2.cvtColor(bgr[:height, :width], cv2.COLOR_BGR2BGRA)
                yield Frame(event.time_s, image, event.hidden, event.closed)
        finally:
            video.release()
