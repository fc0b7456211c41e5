"""Runs vision over a recording or an ordinary video, with no display."""

from contextlib import ExitStack, closing
from pathlib import Path

import cv2
from rich.progress import track

from bot import terminal
from bot.comparison import Comparison
from bot.evaluation import trained_entrants
from bot.insight.preview import previewing
from bot.insight.screening import Screening
from bot.outcome import Turn
from bot.q.agent import QAgent
from bot.q.model import Model
from bot.tally import Tally
from calibration.onlooker import survey
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, read_profile
from vision.errors import UserError
from vision.footage import Footage
from vision.overlay import annotate
from vision.picture import Rect
from vision.recording import Recording
from vision.scene import Look
from vision.tracker import Tracker
from vision.video import VideoFile


def replay(
    path: Path,
    name: str | None,
    video_path: Path | None,
    as_json: bool,
    show: bool,
    agent: str | None,
) -> None:
    """An `agent` that is named is compared with the recording. Otherwise `show` draws q's view."""
    cv2.setNumThreads(1)
    with ExitStack() as stack:
        preview = stack.enter_context(previewing(show))
        source = Footage(path) if path.is_file() else Recording(path)
        profile = _profile_for(source, path, name)
        look = profile.look if profile else _surveyed(source, path)
        tracker, tally, console = Tracker(look), Tally(), terminal.console()
        comparison = _comparison(agent, profile, name) if agent or show else None
        video, screening = None, preview and Screening(preview, look, profile)
        if video_path:
            fps = round(1 / look.frame_s)
            video = stack.enter_context(closing(VideoFile(video_path, source.size, fps)))
        quiet = not console.is_terminal
        frames = track(source.frames(), "Replaying", source.length, console=console, disable=quiet)
        events = source.events if isinstance(source, Recording) else []
        presses = {event.time_s: event.press for event in events if event.press}
        for frame in frames:
            scene = tracker.see(frame)
            tracker.study()
            tally.add(scene)
            if video and frame.image is not None:
                video.write(annotate(frame.image, scene, look))
            press = presses.get(frame.time_s)
            turn = comparison.turn(frame, scene, press) if comparison else Turn(frame, scene)
            if screening:
                screening(turn)
    compared = comparison if agent else None
    terminal.print_result(tally, as_json, **(compared.summary() if compared else {}))
    if compared and not as_json:
        print(compared.described())


def _profile_for(source: Footage | Recording, path: Path, name: str | None) -> Profile | None:
    """The one that is named, or else one that fits."""
    if name is not None:
        profile = ProfileFolder.named(name).load()
        if profile.window.region_px[2:] != source.size:
            raise UserError(
                f"The profile of {profile.window.title!r} is not of this recording's size. "
                "Leave out --profile, or name one that was calibrated on the recorded game."
            )
        return profile
    if (path / PROFILE_NAME).exists():
        own = read_profile(path / PROFILE_NAME)
        if own.window.region_px[2:] != source.size:
            raise UserError(f"{path / PROFILE_NAME} is not of this recording's size. Move it away.")
        return own
    last = ProfileFolder.last_used() if isinstance(source, Recording) else None
    return last.load() if last and last.load().window.region_px[2:] == source.size else None


def _surveyed(source: Footage | Recording, path: Path) -> Look:
    if look := survey(source.frames, Rect(0, 0, *source.size)):
        return look
    raise UserError(
        f"No flapping bird was found in {path}. It must show several flaps, with the game "
        "staying in one place. Crop it to the game, or name a profile with --profile."
    )


def _comparison(agent: str | None, profile: Profile | None, name: str | None) -> Comparison | None:
    """With the models of the stored profile, if it is the recording's."""
    folder = ProfileFolder.last_used() if name is None else ProfileFolder.named(name)
    if folder and profile and folder.load() == profile:
        (entrant,) = trained_entrants(folder, [agent or "q"], seed=0)
        return Comparison(entrant.plan.name, entrant.agent(), profile)
    if profile and agent in (None, "q"):
        return Comparison("q", QAgent(Model.solved(profile).table, profile), profile)
    if agent:
        raise UserError(f"To replay with {agent}, name the recorded game's profile with --profile.")
    return None
