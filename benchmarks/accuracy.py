"""Compares what vision saw with what the referee knew."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.truth import Truth
from calibration.store import PROFILE_NAME, read_profile
from vision.capture.recording import Recording
from vision.perception.tracker import Tracker
from vision.scene import Phase, Scene

# What a bird or gap that was not found counts as, in pixels.
MISSED = 999.0


@dataclass
class Errors:
    """In pixels, one for each frame of play: the bird's y, and the worst side of the next gap."""

    bird: list[float] = field(default_factory=list)
    gap: list[float] = field(default_factory=list)


def replayed(folder: Path) -> Iterator[Scene]:
    tracker = Tracker(read_profile(folder / PROFILE_NAME).geometry)
    for frame in Recording(folder).frames():
        yield tracker.see(frame)
        tracker.study()


def compare(scenes: Iterable[Scene], truths: Sequence[Truth], field_right: float) -> Errors:
    errors, times_s = Errors(), [truth.time_s for truth in truths]
    for scene in scenes:
        index = bisect_right(times_s, scene.time_s) - 1
        if not (scene.fresh and scene.phase is Phase.PLAYING and truths[index].alive):
            continue
        # A grab takes time, so one that starts just before a frame is presented may catch it.
        shown = [truths[index], *truths[index + 1 : index + 2]]
        truth = min(shown, key=lambda truth: abs(truth.time_s - scene.time_s))
        errors.bird.append(abs(scene.bird.y - truth.bird_y) if scene.bird else MISSED)
        ahead = [gap for gap in truth.gaps if gap[1] > truth.bird_x]
        # A pipe must be known by the time that it has come in by twice its width.
        if ahead and 2 * ahead[0][1] - ahead[0][0] < field_right:
            sides = [(gap.left, gap.right, gap.top, gap.bottom) for gap in scene.gaps]
            misses = (max(abs(a - b) for a, b in zip(s, ahead[0], strict=True)) for s in sides)
            errors.gap.append(min(misses, default=MISSED))
    return errors
