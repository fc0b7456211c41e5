"""Lets the autopilot play a clone, and keeps the frames with their truth."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import numpy as np

from benchmarks.corpus.autopilot import Autopilot
from benchmarks.corpus.constants import measure
from benchmarks.corpus.footage import COMPRESSED_NAME, TRUTH_NAME, GameTruth, Moment, lossless_video
from benchmarks.corpus.outlines import openings, union
from benchmarks.corpus.page import page_game
from benchmarks.corpus.piped import piped_game
from benchmarks.corpus.recipe import Recipe
from benchmarks.corpus.shots import Box, Game, Input, Shot
from vision.capture.camera import Closure
from vision.capture.recording import LOG_NAME, VIDEO_NAME, Event, Header
from vision.picture import Rect

# A recording goes on this long after its last death, and never past this multiple of its length.
AFTERMATH_S, OVERTIME = 4.1, 1.6


def record(recipe: Recipe, clone: Path, folder: Path, seconds: float, lives: int) -> GameTruth:
    """Until there have been both so many seconds and so many deaths."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / TRUTH_NAME).unlink(missing_ok=True)
    shutil.rmtree(folder / COMPRESSED_NAME, ignore_errors=True)
    moments: list[Moment] = []
    events: list[Event] = []
    deaths_s: list[float] = []
    video = latest = field = None
    with ExitStack() as stack:
        for shot, moment, press in _play(stack.enter_context(_opened(recipe, clone)), recipe):
            image, now_s, field = shot.image, moment.time_s, shot.field or field
            # As from the camera, a picture that has not changed is not passed on.
            is_new = image is not None and (latest is None or not np.array_equal(image, latest))
            if image is not None and is_new:
                size, latest = (image.shape[1], image.shape[0]), image
                video = video or stack.enter_context(lossless_video(folder / VIDEO_NAME, *size))
                video.write(image.data)
            if moments and moments[-1].alive and not moment.alive:
                deaths_s.append(now_s)
            moments.append(moment)
            events.append(Event(time_s=now_s, picture=is_new, closed=shot.closed, press=press))
            enough = len(deaths_s) >= lives and now_s > max(seconds, deaths_s[-1] + AFTERMATH_S)
            if enough or now_s > OVERTIME * seconds:
                break
    if not (field and deaths_s and any(moment.bird for moment in moments)):
        raise RuntimeError(f"No bird flew and died in {clone}. Check its recipe.")

    lines = [Header(format=2, size_px=size).model_dump_json()]
    lines += [event.model_dump_json(exclude_defaults=True) for event in events]
    (folder / LOG_NAME).write_text("".join(f"{line}\n" for line in lines))
    presses = [(event.time_s, event.press) for event in events if event.press]
    pictured = [moment for moment, event in zip(moments, events, strict=True) if event.picture]
    area = Rect(*map(round, (field.left, field.top, field.width, field.height)))
    floor = recipe.floor and field.top + recipe.floor
    constants = measure(pictured, [s for s, _ in presses], area.overlap(Rect(0, 0, *size)), floor)
    if not recipe.straight_sides:
        constants.pipe_width = None
    truth = GameTruth(constants=constants, presses=presses, moments=moments)
    (folder / TRUTH_NAME).write_text(truth.model_dump_json())
    return truth


def _opened(recipe: Recipe, clone: Path) -> AbstractContextManager[Game]:
    return page_game(recipe, clone) if recipe.page else piped_game(recipe, clone)


def _play(game: Game, recipe: Recipe) -> Iterator[tuple[Shot, Moment, str | None]]:
    """Each frame, its truth, and the name of any input that goes down after it."""
    pilot, now_s, size = Autopilot(recipe), 0.0, recipe.size
    held: Input | None = None
    inputs: list[Input] = []
    while True:
        shot = game.step(inputs)
        now_s += shot.took_s
        size = size if shot.image is None else shot.image.shape[1::-1]
        air = shot.field or Box(0, size[0], 0, size[1])
        air = air._replace(bottom=air.top + (recipe.floor or air.height))
        moment = Moment(
            time_s=now_s,
            alive=shot.alive,
            score=shot.score,
            bird=union(shot.bird) if shot.bird else None,
            openings=openings(shot.obstacles, air),
            crashed=shot.closed is Closure.CRASHED,
        )
        wanted = None
        if press := pilot.press(moment, air):
            name, *place = press.split()
            across, down = map(float, place) if place else recipe.middle
            wanted = Input(name, True, round(across * size[0]), round(down * size[1]))
        inputs = []
        if wanted != held:
            inputs = [event for event in (held and held._replace(down=False), wanted) if event]
        yield shot, moment, wanted.name if wanted and wanted != held else None
        held = wanted
