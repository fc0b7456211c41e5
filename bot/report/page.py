"""Gathers a profile's report, and writes it."""

import base64
import io
from collections.abc import Iterator
from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import cv2
import jinja2
import matplotlib
from matplotlib.figure import Figure
from PIL import Image

from bot import terminal
from bot.agents.factory import AgentFactory
from bot.agents.recipes import RECIPES, AgentChoice
from bot.agents.settings import DqnSettings
from bot.display.clips import FPS, stored_clips
from bot.display.results import measurements
from bot.planning.solver import Solver
from bot.report import charts, history
from bot.storage.game_model import corrected
from bot.storage.runs import Run, runs_of
from bot.training.evaluation import Row, flown
from calibration.store import PICTURE_NAME, ProfileFolder
from vision.errors import UserError
from vision.files import replacing
from vision.picture import Rect
lazy from bot.agents.dqn.agent import DqnAgent
lazy from bot.report.network import sample_scenes

CLIPS_SHOWN, CLIP_HEIGHT, CLIP_QUALITY, LONGEST_CLIP_S = 6, 400, 60, 10
# Every agent flies these courses, for about this many frames each.
SEEDS, FRAMES = range(5), 1000
DPI = 160
# A file is replaced only if it begins as a report does.
PAGE_START = b"<!doctype html>\n<!-- flappybot report -->"


class Picture(NamedTuple):
    caption: str
    source: str


def report(name: str | None, output: Path | None, table: Path | None) -> None:
    cv2.setNumThreads(1)
    folder = ProfileFolder.chosen(name)
    folder.load()
    output, runs = output or Path(f"{folder.name}-report.html"), runs_of(folder)
    if table and table.resolve() == output.resolve():
        raise UserError("--output and --csv name the same file. Give each its own.")
    _require_replaceable(output, PAGE_START)
    if table:
        _require_replaceable(table, history.as_csv([]))
        _write(table, history.as_csv(runs))
    with matplotlib.rc_context(charts.STYLE):
        _write(output, _page(folder, runs).encode())


def _require_replaceable(path: Path, start: bytes) -> None:
    if not path.exists():
        return
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(start)) in (start, b""):
                return
    raise UserError(f"{path} already exists, and is not a report's. Choose another name.")


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)
    print(f"Saved {path}")


def _page(folder: ProfileFolder, runs: list[Run]) -> str:
    profile, totals = folder.load(), history.totals_of(runs)
    solver = Solver(corrected(folder, profile))
    physics = solver.profile.physics
    stored = [AgentFactory(AgentChoice(name), folder, profile) for name in RECIPES]
    stored = [factory for factory in stored if not factory.is_untrained]
    networks = [factory for factory in stored if isinstance(factory.choice.recipe, DqnSettings)]
    lacks_torch = bool(networks) and not find_spec("torch")
    if lacks_torch:
        stored, networks = [factory for factory in stored if factory not in networks], []
    cap = max(1, round(FRAMES * physics.scroll_per_frame / physics.spacing_px))
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("bot.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    return templates.get_template("page.html").render(
        name=folder.name,
        title=profile.window.title,
        made=datetime.now(),
        totals=totals,
        measurements=measurements(profile),
        calibration=[
            *_calibration_picture(folder, profile.layout.field_px),
            *_drawn(
                (
                    "A flap, fitted to what was seen",
                    charts.flight(profile.physics, physics, folder.flaps()),
                )
            ),
        ],
        play=_drawn(
            ("Each life, counted from the screen", charts.scores(runs)),
            ("From grab to press, in each agent's latest run", charts.reactions(totals)),
        ),
        practice=_drawn(
            ("Exams; a lower bound where none died", charts.practice(runs, "pipes")),
            ("Loss", charts.practice(runs, "loss")),
            ("Exploration", charts.practice(runs, "epsilon")),
        ),
        policy=_drawn(
            ("At the top of a flap", charts.policy(solver, physics.apex_frames)),
            ("In a full fall", charts.policy(solver, physics.flight_frames)),
        ),
        networks={factory.choice.name: _scenes(factory) for factory in networks},
        lacks_torch=lacks_torch,
        simulated=list(_compared(stored, cap)),
        cap=cap,
        deaths=[(death, _animated(clip)) for death, clip in stored_clips(folder)[:CLIPS_SHOWN]],
    )


def _compared(factories: list[AgentFactory], cap: int) -> Iterator[Row]:
    for factory in factories:
        with terminal.progress(factory.choice.name) as advance_to:
            yield flown(factory, SEEDS, cap, advance_to)


def _scenes(factory: AgentFactory) -> list[Picture]:
    agent = factory.agent()
    assert isinstance(agent, DqnAgent)
    figures = sample_scenes(agent, factory.corrected())
    return _drawn(*((f"Scene {number}", figure) for number, figure in enumerate(figures, 1)))


def _embedded(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _drawn(*figures: tuple[str, Figure | None]) -> list[Picture]:
    pictures = []
    for caption, figure in figures:
        if figure:
            figure.savefig(file := io.BytesIO(), format="png", dpi=DPI)
            pictures.append(Picture(caption, _embedded("png", file.getvalue())))
    return pictures


def _calibration_picture(folder: ProfileFolder, field: Rect) -> Iterator[Picture]:
    """Cut to the field, since a report is for passing on, and a browser's tabs are not."""
    if (path := folder.path / PICTURE_NAME).exists():
        box, file = (field.left, field.top, field.right, field.bottom), io.BytesIO()
        try:
            with Image.open(path, formats=["png"]) as whole:
                whole.crop(box).save(file, "png")
        except (OSError, SyntaxError, Image.DecompressionBombError) as error:
            raise UserError(f"{path} is damaged. Remove it, or calibrate again.") from error
        yield Picture("The field, the bird and the gaps", _embedded("png", file.getvalue()))


def _animated(clip: Path) -> str | None:
    """Browsers do not play the clips' own codec. None if the clip is damaged."""
    video = cv2.VideoCapture(str(clip.resolve()), cv2.CAP_FFMPEG)
    frames: list[Image.Image] = []
    while len(frames) < LONGEST_CLIP_S * FPS and (frame := video.read()[1]) is not None:
        size = frame.shape[1] * CLIP_HEIGHT // len(frame), CLIP_HEIGHT
        small = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
        frames.append(Image.fromarray(cv2.cvtColor(small, cv2.COLOR_BGR2RGB)))
    video.release()
    if not frames:
        return None
    # The quickest of WebP's methods.
    options = {"duration": 1000 // FPS, "quality": CLIP_QUALITY, "method": 0}
    frames[0].save(file := io.BytesIO(), "webp", append_images=frames[1:], save_all=True, **options)
    return _embedded("webp", file.getvalue())
