"""Runs perception over a recorded game, and counts how often it agrees with the truth."""

import math
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path

from benchmarks.corpus.distortion import Distortion
from benchmarks.corpus.footage import GameTruth, Moment, load
from benchmarks.corpus.shots import Box
from benchmarks.truth import notices
from vision.capture.camera import Frame
from vision.perception.tracker import Tracker
from vision.scene import Scene

# As a share of the field's height.
TOLERANCE = 2 / 512
# The start of each life is not scored, since it takes motion to tell a bird from scenery.
FINDING_S = 0.5
HEADING = (
    "Game | Flying frames | Bird's y | Bird's x and y | Next opening | Pipes | Deaths found"
    " | Missed | False | Median delay | Times real time | Perception, ms a frame"
)


@dataclass
class Tally:
    flying: int = 0
    bird_y_right: int = 0
    bird_right: int = 0
    openings: int = 0
    openings_right: int = 0
    pipes: int = 0
    delays_s: list[float] = field(default_factory=list)
    missed_deaths: int = 0
    false_deaths: int = 0
    pictures: int = 0
    game_s: float = 0
    wall_s: float = 0
    processor_s: float = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    def row(self, name: str) -> str:
        shares = [
            f"{right / counted:.2%}" if counted else "none"
            for right, counted in (
                (self.bird_y_right, self.flying),
                (self.bird_right, self.flying),
                (self.openings_right, self.openings),
            )
        ]
        deaths = len(self.delays_s), self.missed_deaths, self.false_deaths
        delay = f"{statistics.median(self.delays_s):.2f} s" if self.delays_s else "none"
        speeds = self.game_s / self.wall_s, 1000 * self.processor_s / self.pictures
        cells = name, self.flying, *shares, self.pipes, *deaths, delay
        return "| " + " | ".join([*map(str, cells), *(f"{speed:.1f}" for speed in speeds)]) + " |"


def score_game(folder: Path, distortion: Distortion) -> Tally:
    recording, truth = load(folder)
    frames = distortion.frames(folder)
    started_s, processor_s, scenes = time.perf_counter(), 0.0, []
    tracker = Tracker(distortion.geometry(truth.constants), foresees=True)
    for frame in frames:
        before_s = time.process_time()
        scenes.append(acted_on(tracker, frame))
        tracker.study()
        processor_s += time.process_time() - before_s
    wall_s = time.perf_counter() - started_s
    tally = judge(scenes, truth, [event.picture for event in recording.events], distortion.size)
    tally.wall_s, tally.processor_s = wall_s, processor_s
    return tally


def acted_on(tracker: Tracker, frame: Frame) -> Scene:
    """With the bird that an agent would have been told of."""
    foreseen, scene = tracker.foresee(frame), tracker.see(frame)
    return replace(scene, bird=foreseen.bird) if foreseen else scene


def judge(
    scenes: Sequence[Scene], truth: GameTruth, pictured: Sequence[bool], size: float = 1
) -> Tally:
    """There is a scene for each moment. Their lengths are `size` times the truth's."""
    area, lives, end_s = truth.constants.field, truth.lives, truth.moments[-1].time_s
    air = Box(area.left, area.right, area.top, truth.constants.floor or area.bottom)
    tolerance, sides = TOLERANCE * area.height, truth.constants.pipe_width is not None
    tally = Tally(pipes=sum(life.score for life in lives), pictures=sum(pictured), game_s=end_s)
    reported_s = [scene.time_s for scene in scenes if scene.ending and scene.ending.died]
    tally.delays_s, tally.missed_deaths, tally.false_deaths = notices(lives, reported_s, end_s)
    for scene, moment, is_new in zip(scenes, truth.moments, pictured, strict=True):
        bird = moment.bird
        if not (
            is_new and moment.alive and bird and air.top <= bird.top < bird.bottom <= air.bottom
        ):
            continue
        if any(0 <= moment.time_s - life.began_s < FINDING_S for life in lives):
            continue
        tally.flying += 1
        if scene.bird and abs(scene.bird.y / size - bird.y) <= tolerance:
            tally.bird_y_right += 1
            tally.bird_right += abs(scene.bird.x / size - bird.x) <= tolerance
        if truth.constants.scroll_per_frame and (opening := _next_opening(moment, bird, air)):
            tally.openings += 1
            error = min(_errors(scene, opening, air, size, sides), default=math.inf)
            tally.openings_right += error <= tolerance
    return tally


def _next_opening(moment: Moment, bird: Box, air: Box) -> Box | None:
    """It must be known by the time that it has come in by twice its width."""
    ahead = next((opening for opening in moment.openings if opening.right > bird.x), None)
    return ahead if ahead and ahead.right + ahead.width < air.right else None


def _errors(scene: Scene, opening: Box, air: Box, size: float, sides: bool) -> Iterator[float]:
    """Each gap's worst edge. One that is out of the field, or of a missing half, is not drawn."""
    across = sides and opening.left > air.left, sides
    drawn = *across, opening.top > air.top, opening.bottom < air.bottom
    for gap in scene.gaps:
        if gap.right < size * opening.left or gap.left > size * opening.right:
            continue
        edges = zip((gap.left, gap.right, gap.top, gap.bottom), opening, drawn, strict=True)
        yield max(abs(seen / size - true) for seen, true, counts in edges if counts)
