"""The commands that work on a real window: calibrate, run and record."""

import math
from contextlib import suppress
from pathlib import Path

from bot.agents.factory import require_libraries
from bot.commands.options import RunOptions
from bot.commands.session import session_at
from bot.display.preview import Preview
from bot.play.recorder import recorder_for
from bot.terminal import say
from bot.window.attach import Game, Where, attached, opened
from calibration.control.rig import Stopped
from calibration.overrides import Overrides
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.capture.recording import require_unused


def calibrate(
    where: Where, name: str | None, overrides: Overrides, watch: bool, preview: Preview | None
) -> None:
    with opened(where) as game:
        folder, others = _folder_for(game, name), _others_for(game, name)
        with session_at(game, folder, overrides, preview, others) as session:
            session.measure(watch, to_stderr=False)


def run(where: Where, name: str | None, overrides: Overrides, options: RunOptions) -> None:
    require_libraries(options.choice)
    if options.record:
        require_unused(options.record)
    if not name and where == Where() and (last := ProfileFolder.last_used()):
        name = last.name
    with opened(where, lambda: ProfileFolder.named(name).load().window if name else None) as game:
        folder = _folder_for(game, name)
        game, stored = _with_profile(game, folder)
        profile = stored and overrides.apply(stored)
        others = _others_for(game, name)
        with session_at(game, folder, overrides, options.preview, others) as session:
            if options.watch:
                session.watch(profile, options)
            else:
                session.play(profile, options)


def record(title: str, path: Path, duration_s: float | None) -> None:
    require_unused(path)
    with opened(Where(title)) as game:
        game, profile = _with_profile(game, _folder_for(game, None))
        with attached(game) as rig, recorder_for(path, rig, profile) as recorder:
            say(f"Recording {game.identity.title!r}. {game.how_to_stop}")
            rig.guard.look_on()
            until_s = rig.now() + (duration_s or math.inf)
            with suppress(Stopped):
                while rig.now() < until_s:
                    recorder.add(rig.next_frame())
    print(f"Recorded {recorder.pictures} frames in {path}")


def _folder_for(game: Game, name: str | None) -> ProfileFolder:
    return ProfileFolder.for_window(game.identity) if name is None else ProfileFolder.named(name)


def _others_for(game: Game, name: str | None) -> list[ProfileFolder]:
    return ProfileFolder.titled_like(game.identity) if name is None else []


def _with_profile(game: Game, folder: ProfileFolder) -> tuple[Game, Profile | None]:
    """The stored profile and its region, unless it is of another size or region."""
    profile = folder.load() if folder.exists else None
    if profile and (fitted := game.fitted_to(profile)):
        # A box that is dragged again is never quite the same.
        if not game.where.region or fitted.target.region.is_like(game.target.region):
            return fitted, profile
    return game, None
