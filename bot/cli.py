"""The command line. Each command imports its own code, so that `--help` is quick anywhere."""

import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from vision.errors import UserError

app = typer.Typer(
    help="Plays a Flappy Bird window as a person does: it watches, presses and learns.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


class AgentName(StrEnum):
    Q = "q"


WINDOW = typer.Option("--window", metavar="TITLE", help="Part of the window's title, in any case.")
DURATION = typer.Option(
    "--duration", min=0.1, metavar="SECONDS", help="Stop after this long, not counting calibration."
)
ProfileName = Annotated[
    str | None, typer.Option("--profile", metavar="NAME", help="The profile to use.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]


@app.command()
def demo(duration: Annotated[float, DURATION] = 100) -> None:
    """Open the bundled game, calibrate, train and play for about two minutes."""
    from bot import demo

    demo.demo(duration)


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def game(context: typer.Context) -> None:
    """Open the bundled game alone."""
    os.execv(sys.executable, [sys.executable, "-m", "bundled_game", *context.args])


@app.command()
def calibrate(
    window: Annotated[str | None, WINDOW] = None,
    region: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="A part of the screen, in pixels.")
    ] = None,
    profile: ProfileName = None,
) -> None:
    """Measure a game by playing it, and save its profile."""
    from vision.picture import Rect

    if window is not None and region is not None:
        raise typer.BadParameter("give --window or --region, not both")
    try:
        area = None if region is None else Rect(*map(int, region.split(",")))
    except (TypeError, ValueError):
        raise typer.BadParameter(
            "give four whole numbers, such as 100,50,288,512", param_hint="--region"
        ) from None

    from bot import live_commands

    live_commands.calibrate(window, area, profile)


@app.command()
def run(
    window: Annotated[str | None, WINDOW] = None,
    profile: ProfileName = None,
    train: Annotated[bool, typer.Option("--train", help="Learn from play, and save it.")] = False,
    agent: Annotated[AgentName, typer.Option(help="What decides.")] = AgentName.Q,
    duration: Annotated[float | None, DURATION] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many lives.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Record the play in this new folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Play a game, calibrating first if it has no profile."""
    from bot import live_commands

    options = live_commands.RunOptions(train, duration, episodes, record, as_json)
    live_commands.run(window, profile, options)


@app.command()
def record(
    path: Annotated[Path, typer.Argument(help="A new folder for the recording.")],
    window: Annotated[str, WINDOW],
    duration: Annotated[float | None, DURATION] = None,
) -> None:
    """Record a game without pressing anything."""
    from bot import live_commands

    live_commands.record(window, path, duration)


@app.command()
def replay(
    path: Annotated[Path, typer.Argument(help="A recording's folder.")],
    profile: ProfileName = None,
    video: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write an annotated video, such as out.mp4.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Count the pipes and deaths in a recording. Needs no display."""
    from bot import replay

    replay.replay(path, profile, video, as_json)


def main() -> None:
    # The video libraries would add their own lines to the one message that explains a failure.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        app(prog_name="flappybot")
    except UserError as error:
        sys.exit(f"flappybot: {error}")
    except OSError as error:
        sys.exit(f"flappybot: {error}. Check the path, its permissions and the free space.")
