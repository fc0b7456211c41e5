"""The command line. Its imports are lazy, so that `--help` is quick anywhere."""

import io
import os
import sys
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated
lazy from importlib import metadata

import typer

from bot.cli import profiles as profile_cli
from vision.errors import UserError
lazy from bot.agents.recipes import AgentChoice
lazy from bot.commands import live
lazy from bot.commands.demo import demo as run_demo
lazy from bot.commands.doctor import doctor as run_doctor
lazy from bot.commands.evaluate import evaluate as run_evaluate
lazy from bot.commands.options import RunOptions
lazy from bot.commands.replay import replay as run_replay
lazy from bot.commands.train import train as run_train
lazy from bot.display.preview import previewing
lazy from bot.report import page
lazy from bot.window.attach import Where, dragged_region
lazy from calibration.overrides import Overrides
lazy from vision.picture import Rect

app = typer.Typer(
    help="Plays a Flappy Bird window as a person does: it watches, presses and learns.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(profile_cli.app, name="profiles")


class AgentName(StrEnum):
    Q = "q"
    DQN = "dqn"
    RULE = "rule"
    RANDOM = "random"


class Recipe(StrEnum):
    DEFAULT = "default"
    CLASSIC = "classic"


class Loss(StrEnum):
    L1 = "l1"
    L2 = "l2"


# Left to itself, the help would show "<bool>" as if a flag took a value.
Flag = partial(typer.Option, metavar="")
WINDOW = typer.Option("--window", metavar="TITLE", help="Part of the window's title, in any case.")
DURATION = typer.Option(
    "--duration", min=0.1, metavar="SECONDS", help="Stop after this long, not counting calibration."
)
ProfileName = Annotated[
    str | None,
    typer.Option(
        "--profile",
        metavar="NAME",
        help="The profile to use.",
        autocompletion=profile_cli.stored_names,
    ),
]
Json = Annotated[bool, Flag("--json", help="Print the result as one JSON object.")]
Show = Annotated[bool, Flag("--show", help="Open a window that shows what it sees and plans.")]
Launch = Annotated[
    str | None,
    typer.Option(metavar="COMMAND", help="Start the game with this, and again when it exits."),
]
DRAG = "drag"
Region = Annotated[
    str | None,
    typer.Option(
        metavar=f"X,Y,W,H|{DRAG}", help="A part of the screen: in pixels, or drag a box round it."
    ),
]
Private = Annotated[
    bool, Flag("--private", help="With --launch: on an invisible display of its own.")
]
Nested = Annotated[
    bool, Flag("--nested", help="Like --private, but the display shows in a window.")
]
Flap = Annotated[str | None, typer.Option(metavar="INPUT", help="What flaps: a key, or click.")]
Restart = Annotated[
    str | None,
    typer.Option(metavar="STEPS", help='What restarts: keys and places, such as "enter 140,300".'),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FIELD=VALUE", help="Override a finding: physics.gap_px=120."),
]
AgentOption = Annotated[AgentName, typer.Option(help="What decides.")]
RecipeOption = Annotated[Recipe, typer.Option(help="The agent's settings.")]
Scratch = Annotated[bool, Flag("--from-scratch", help="With no teacher and no solved table.")]
LossOption = Annotated[Loss | None, typer.Option(help="The DQN's loss: absolute or squared.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="Fixes all chance.")]
SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings", metavar="FILE", dir_okay=False, help="TOML that overrides the recipe."
    ),
]


def _choice(
    agent: AgentName,
    recipe: Recipe,
    scratch: bool,
    loss: Loss | None,
    seed: int,
    file: Path | None,
    train: bool,
) -> AgentChoice:
    classic = recipe is Recipe.CLASSIC
    if agent in (AgentName.RULE, AgentName.RANDOM) and (train or classic or scratch):
        raise typer.BadParameter(f"{agent} learns nothing; choose q or dqn", param_hint="--agent")
    if loss and agent is not AgentName.DQN:
        raise typer.BadParameter("give it with --agent dqn", param_hint="--loss")

    return AgentChoice.chosen(agent.value, classic, scratch, loss, seed, file)


def _where(
    window: str | None, region: str | None, launch: str | None, private: bool, nested: bool
) -> Where:
    if region is not None and (window is not None or launch is not None):
        raise typer.BadParameter("give it without --window or --launch", param_hint="--region")
    if launch is not None and not launch.strip():
        raise typer.BadParameter("give the command that starts the game", param_hint="--launch")
    if (private or nested) and launch is None:
        raise typer.BadParameter("a display of its own starts empty, so add --launch COMMAND")
    if region == DRAG:
        return Where(region=dragged_region())
    try:
        area = None if region is None else Rect(*map(int, region.split(",")))
    except TypeError, ValueError:
        raise typer.BadParameter(
            f"give four whole numbers, such as 100,50,288,512, or {DRAG}", param_hint="--region"
        ) from None
    return Where(window, area, launch, private or nested, nested)


def _require_watchable(watch: bool, private: bool, nested: bool) -> None:
    if watch and private and not nested:
        raise typer.BadParameter("nobody can play on an invisible display; use --nested")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"flappybot {metadata.version('flappybot')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        Flag("--version", callback=_print_version, is_eager=True, help="Print the version."),
    ] = False,
) -> None:
    pass


@app.command()
def demo(duration: Annotated[float, DURATION] = 100, show: Show = False) -> None:
    """Open the bundled game, calibrate, train and play for about two minutes."""
    run_demo(duration, show)


@app.command(
    add_help_option=False,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def game(context: typer.Context) -> None:
    """Open the bundled game alone."""
    # Without -P, a file in the working folder could stand in for a module.
    os.execv(sys.executable, [sys.executable, "-P", "-m", "bundled_game", *context.args])


@app.command()
def calibrate(
    window: Annotated[str | None, WINDOW] = None,
    region: Region = None,
    launch: Launch = None,
    private: Private = False,
    nested: Nested = False,
    profile: ProfileName = None,
    watch: Annotated[
        bool, Flag("--watch", help="First learn the controls from your own play.")
    ] = False,
    flap: Flap = None,
    restart: Restart = None,
    settings: Settings = None,
    show: Show = False,
) -> None:
    """Measure a game by playing it, and save its profile."""
    _require_watchable(watch, private, nested)
    where = _where(window, region, launch, private, nested)
    overrides = Overrides.parse(flap, restart, settings or [])
    with previewing(show) as preview:
        live.calibrate(where, profile, overrides, watch, preview)


@app.command()
def run(
    window: Annotated[str | None, WINDOW] = None,
    region: Region = None,
    launch: Launch = None,
    private: Private = False,
    nested: Nested = False,
    profile: ProfileName = None,
    train: Annotated[bool, Flag("--train", help="Learn from play, and save it.")] = False,
    agent: AgentOption = AgentName.Q,
    recipe: RecipeOption = Recipe.DEFAULT,
    scratch: Scratch = False,
    loss: LossOption = None,
    seed: Seed = 0,
    settings_file: SettingsFile = None,
    duration: Annotated[float | None, DURATION] = None,
    episodes: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many lives.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Record the play in this new folder.")
    ] = None,
    as_json: Json = False,
    show: Show = False,
    watch: Annotated[
        bool, Flag("--watch", help="Press nothing, and keep the score of your own play.")
    ] = False,
    flap: Flap = None,
    restart: Restart = None,
    settings: Settings = None,
) -> None:
    """Play a game, calibrating first if it has no profile."""
    if watch and (train or show):
        raise typer.BadParameter(f"give --watch or {'--train' if train else '--show'}, not both")
    _require_watchable(watch, private, nested)
    where = _where(window, region, launch, private, nested)
    choice = _choice(agent, recipe, scratch, loss, seed, settings_file, train)

    overrides = Overrides.parse(flap, restart, settings or [])
    with previewing(show) as preview:
        options = RunOptions(train, duration, episodes, record, as_json, watch, choice, preview)
        live.run(where, profile, overrides, options)


@app.command()
def train(
    agent: AgentOption = AgentName.Q,
    profile: ProfileName = None,
    duration: Annotated[
        float | None, typer.Option(min=0.1, metavar="SECONDS", help="Stop after this long.")
    ] = None,
    updates: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after this many updates.")
    ] = None,
    seed: Seed = 0,
    scratch: Scratch = False,
    recipe: RecipeOption = Recipe.DEFAULT,
    loss: LossOption = None,
    settings_file: SettingsFile = None,
    fresh: Annotated[
        bool, Flag("--fresh", help="Put the stored model aside, and start again.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Practise in the simulator of a calibrated game. Needs no display."""
    choice = _choice(agent, recipe, scratch, loss, seed, settings_file, train=True)

    run_train(profile, choice, duration, updates, fresh, as_json)


@app.command()
def evaluate(
    profile: ProfileName = None,
    agents: Annotated[
        list[str] | None,
        typer.Option("--agent", metavar="NAME", help="Only these, such as q or dqn-classic."),
    ] = None,
    seeds: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="Courses, each flown once.")
    ] = 10,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The first course.")] = 0,
    cap: Annotated[
        int, typer.Option(min=1, metavar="PIPES", help="End a life at this score.")
    ] = 300,
    as_json: Json = False,
) -> None:
    """Compare agents in the simulator of a calibrated game. Needs no display."""
    run_evaluate(profile, agents or [], range(seed, seed + seeds), cap, as_json)


@app.command()
def record(
    path: Annotated[Path, typer.Argument(help="A new folder for the recording.")],
    window: Annotated[str, WINDOW],
    duration: Annotated[float | None, DURATION] = None,
) -> None:
    """Record a game without pressing anything."""
    live.record(window, path, duration)


@app.command()
def replay(
    path: Annotated[Path, typer.Argument(help="A recording's folder, or a video file.")],
    profile: ProfileName = None,
    video: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Write an annotated video, such as out.mp4.")
    ] = None,
    as_json: Json = False,
    show: Show = False,
    agent: Annotated[
        AgentName | None,
        typer.Option(help="Compare its choices with the recorded ones. --show draws its values."),
    ] = None,
) -> None:
    """Count the pipes and deaths in a recording or a video. Needs no display."""
    run_replay(path, profile, video, as_json, show, agent.value if agent else None)


@app.command()
def report(
    profile: ProfileName = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The page. By default, NAME-report.html.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a row for each life.")
    ] = None,
) -> None:
    """Write one HTML page of a profile's calibration, scores, models and deaths."""
    page.report(profile, output, csv)


@app.command()
def doctor(window: Annotated[str | None, WINDOW] = None) -> None:
    """Check the display, capture, input and more. With --window, check that game's picture."""
    run_doctor(window)


def main() -> None:
    # The video libraries would add their own lines to the one message that explains a failure.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # Waking a thread pool costs more than these small matrices do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Titles and names can hold what the output's encoding cannot. This is how stderr copes.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="flappybot")
    except UserError as error:
        sys.exit(f"flappybot: {error}")
    except MemoryError:
        sys.exit("flappybot: There is not enough memory. Close programs, or lower `replay`.")
    except OSError as error:
        sys.exit(f"flappybot: {error}. Check the path, its permissions and the free space.")
