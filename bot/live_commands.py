"""The commands that work on a real window: calibrate, run and record."""

import math
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rich.prompt import IntPrompt

from bot import terminal
from bot.attach import attached, identity
from bot.buttons import STOP_KEY
from bot.model import FILE_NAME, Model
from bot.play import Watcher, play
from bot.q_agent import QAgent
from bot.terminal import say
from bot.trainer import BackgroundTrainer
from calibration import procedure
from calibration.failure import Stage
from calibration.profile import Profile
from calibration.rig import Rig, Stopped
from calibration.store import PICTURE_NAME, PROFILE_NAME, ProfileFolder, write_profile
from vision import selection
from vision.errors import UserError
from vision.picture import Rect
from vision.recording import Recorder, require_unused
from vision.selection import Target
from vision.x11 import Desktop

HOW_TO_STOP = f"{STOP_KEY} or Ctrl-C stops."


@dataclass(frozen=True)
class RunOptions:
    train: bool = False
    duration_s: float | None = None
    episodes: int | None = None
    record: Path | None = None
    as_json: bool = False


def calibrate(title: str | None, region: Rect | None, name: str | None) -> None:
    with closing(Desktop()) as desktop:
        if region:
            target = selection.by_region(desktop, region)
        else:
            target = (
                _offer_windows(desktop) if title is None else selection.by_title(desktop, title)
            )
        folder = _folder_for(target, name)
        with folder.locked(), attached(desktop, target) as rig:
            measure(rig, target, folder, to_stderr=False)


def run(title: str | None, name: str | None, options: RunOptions) -> None:
    if options.record:
        require_unused(options.record)
    with closing(Desktop()) as desktop:
        if title is not None:
            target = selection.by_title(desktop, title)
        elif known := ProfileFolder.named(name) if name else ProfileFolder.last_used():
            target, name = selection.by_title(desktop, known.load().window.title), known.name
        else:
            target = _offer_windows(desktop)
        folder = _folder_for(target, name)
        target, profile = _with_profile(target, folder)
        with folder.locked(), attached(desktop, target) as rig:
            play_and_report(rig, folder, profile or measure(rig, target, folder), options)


def record(title: str, path: Path, duration_s: float | None) -> None:
    require_unused(path)
    with closing(Desktop()) as desktop:
        target = selection.by_title(desktop, title)
        target, profile = _with_profile(target, _folder_for(target, None))
        with attached(desktop, target) as rig, _recorder(path, rig, profile) as recorder:
            say(f"Recording {target.window.title!r}. {HOW_TO_STOP}")
            until_s = rig.now() + (duration_s or math.inf)
            with suppress(Stopped):
                while rig.now() < until_s:
                    recorder.add(rig.next_frame())
    print(f"Recorded {recorder.pictures} frames in {path}")


def measure(rig: Rig, target: Target, folder: ProfileFolder, to_stderr: bool = True) -> Profile:
    say(f"Calibrating {target.window.title!r}. Leave the mouse and keys alone; {HOW_TO_STOP}")
    started_s = rig.now()

    def report(stage: Stage) -> None:
        say(f"{rig.now() - started_s:5.1f} s  {stage}")

    try:
        calibration = procedure.calibrate(rig, identity(target), report)
    except Stopped:
        raise UserError("Stopped before calibration was done. Nothing was changed.") from None
    finally:
        rig.release()
    folder.save(calibration)
    folder.mark_used()
    output = terminal.console(to_stderr)
    output.print(f"Calibrated in {rig.now() - started_s:.1f} s.")
    output.print(terminal.measurements(calibration.profile))
    output.print(f"Saved {folder.path / PROFILE_NAME}, with {PICTURE_NAME}.", soft_wrap=True)
    return calibration.profile


def play_and_report(
    rig: Rig,
    folder: ProfileFolder,
    profile: Profile,
    options: RunOptions,
    watchers: Sequence[Watcher] = (),
) -> None:
    folder.mark_used()
    agent = QAgent(_model_for(folder, profile, options.train).table, profile.layout)
    watchers = [*watchers, terminal.Commentary()]
    with ExitStack() as stack:
        trainer = None
        if options.train:
            trainer = stack.enter_context(BackgroundTrainer(folder.path / FILE_NAME, profile))
        if options.record:
            recorder = stack.enter_context(_recorder(options.record, rig, profile))
            watchers.append(lambda frame, scene, sent: recorder.add(frame, sent))
        say(f"Playing{' and learning' * options.train} as {folder.name!r}. {HOW_TO_STOP}")
        outcome = play(
            rig,
            profile,
            agent,
            trainer=trainer,
            duration_s=options.duration_s or math.inf,
            episodes=options.episodes or math.inf,
            watchers=watchers,
        )
        # Reported before the last save, which may fail.
        terminal.print_outcome(outcome, options.as_json)
        if outcome.failure:
            raise outcome.failure


def _folder_for(target: Target, name: str | None) -> ProfileFolder:
    return ProfileFolder.for_window(identity(target)) if name is None else ProfileFolder.named(name)


def _with_profile(target: Target, folder: ProfileFolder) -> tuple[Target, Profile | None]:
    """The stored profile and its region, unless there is none or it is of another size."""
    profile = folder.load() if folder.exists else None
    if profile and profile.window.size_px == target.size:
        return replace(target, region=profile.window.region_px), profile
    return target, None


def _model_for(folder: ProfileFolder, profile: Profile, train: bool) -> Model:
    path = folder.path / FILE_NAME
    stored = Model.load(path) if path.exists() else None
    if stored and stored.memory.calibrated == profile.physics:
        return stored
    model = Model.solved(profile)
    if stored:
        say("The profile's physics have been edited, so the table is solved from them afresh.")
        if not train:
            return model
        folder.keep_copy(path)
    model.save(path)
    return model


def _recorder(path: Path, rig: Rig, profile: Profile | None) -> Recorder:
    recorder = Recorder(path, rig.camera.bounds[2:])
    if profile:
        write_profile(profile, path / PROFILE_NAME)
        rig.camera.watched = profile.layout.field_px
    return recorder


def _offer_windows(desktop: Desktop) -> Target:
    windows = selection.candidates(desktop)
    if not windows:
        raise UserError("No window is open. Open the game, or run `flappybot game`, and try again.")
    for number, window in enumerate(windows, 1):
        say(f"{number:3}  {window.title!r}")
    numbers = [str(number + 1) for number in range(len(windows))]
    try:
        chosen = IntPrompt.ask(
            "Which is the game?", choices=numbers, show_choices=False, console=terminal.console()
        )
    except EOFError:
        print(file=sys.stderr)
        raise UserError("No window was chosen. Name one with --window TITLE.") from None
    return selection.whole(desktop, windows[chosen - 1])
