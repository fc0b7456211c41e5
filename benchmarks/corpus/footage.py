"""One game of a corpus on disk: a recording that `flappybot replay` can read, and its truth."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal

from pydantic import BaseModel

from benchmarks.corpus.shots import Box
from benchmarks.truth import Call, Life, lives_between
from vision.capture.recording import Recording
from vision.picture import Rect

TRUTH_NAME, COMPRESSED_NAME = "truth.json", "h264"
FFMPEG = ["ffmpeg", "-loglevel", "error", "-y"]


class Moment(BaseModel):
    """The truth of one event of the recording."""

    time_s: float
    alive: bool
    score: int
    bird: Box | None
    openings: list[Box]
    crashed: bool = False


class Constants(BaseModel):
    """As in `Geometry`."""

    field: Rect
    floor: float | None
    frame_s: float
    bird_x: float
    bird_width: float
    bird_height: float
    climb: tuple[float, ...]
    pipe_width: float | None
    scroll_per_frame: float | None


class GameTruth(BaseModel):
    format: Literal[1] = 1
    constants: Constants
    # Of flaps and menu inputs alike: the time of the frame that each was sent after.
    presses: list[tuple[float, str]]
    moments: list[Moment]

    @property
    def lives(self) -> list[Life]:
        calls = [Call(m.time_s, m.alive, m.score, "crash" * m.crashed) for m in self.moments]
        return lives_between(calls, 0, calls[-1].time_s)


def load(folder: Path) -> tuple[Recording, GameTruth]:
    return Recording(folder), GameTruth.model_validate_json((folder / TRUTH_NAME).read_bytes())


def games_in(corpus: Path) -> list[str]:
    return sorted(path.parent.name for path in corpus.glob(f"*/{TRUTH_NAME}"))


@contextmanager
def lossless_video(path: Path, width: int, height: int) -> Iterator[IO[bytes]]:
    """Takes BGR pixels. H.264 decodes several times faster than the product's own PNG."""
    source = f"-f rawvideo -pix_fmt bgr24 -s {width}x{height} -r 60 -i -"
    # A recording's video has even sides.
    codec = "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2 -c:v libx264rgb -qp 0 -preset ultrafast"
    command = [*FFMPEG, *source.split(), *codec.split(), str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        yield encoder.stdin
    if encoder.returncode:
        raise subprocess.CalledProcessError(encoder.returncode, command)
