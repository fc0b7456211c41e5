"""Runs vision over a recording or an ordinary video, with no display."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from itertools import repeat
from pathlib import Path

import cv2
from rich.progress import track

from bot import terminal
from bot.agents.q.agent import QAgent
from bot.commands.comparison import Comparison
from bot.display.playback import Playback
from bot.display.preview import previewing
from bot.display.results import print_result
from bot.interface import Agent
from bot.planning.solver import Solver
from bot.play.loop import run_loop
from bot.play.outcome import UNLIMITED, Outcome, Turn, Watcher
from bot.play.watching import WatchedGame
from bot.training.evaluation import trained_factories
from calibration.measuring.passive import survey
from calibration.profile import Profile
from calibration.store import PROFILE_NAME, ProfileFolder, read_profile
from vision.capture.camera import Frame
from vision.capture.recording import Recording
from vision.capture.video_reader import VideoReader
from vision.capture.video_writer import VideoWriter
from vision.errors import UserError
from vision.overlay import annotate
from vision.picture import Rect
from vision.scene import Geometry

READ_AHEAD = 8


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
        source = VideoReader(path) if path.is_file() else Recording(path)
        profile = _profile_for(source, path, name)
        geometry = profile.geometry if profile else _surveyed(source, path)
        player = _agent_for(agent, profile, name) if agent or show else None
        comparison = Comparison(player[0]) if player and agent else None
        watchers: list[Watcher] = [comparison] if comparison else []
        if video_path:
            writer = VideoWriter(video_path, source.size, round(1 / geometry.frame_s))
            watchers.append(partial(_annotate, stack.enter_context(closing(writer)), geometry))
        if preview:
            watchers.append(Playback(preview, geometry, profile))
        console = terminal.console()
        quiet = not console.is_terminal
        frames = track(_read(source), "Replaying", source.length, console=console, disable=quiet)
        events = source.events if isinstance(source, Recording) else []
        game = WatchedGame(frames, profile, {at.time_s: at.press for at in events if at.press})
        outcome = Outcome(0, 0)
        run_loop(game, geometry, player[1] if player else None, outcome, UNLIMITED, watchers)
        if outcome.failure:
            raise outcome.failure
    print_result(outcome.scoreboard, as_json, **(comparison.summary() if comparison else {}))
    if comparison and not as_json:
        print(comparison.described())


def _read(source: VideoReader | Recording) -> Iterator[Frame]:
    """Decoding takes as long as seeing, so it runs ahead on another thread."""
    frames = repeat(source.frames())
    with ThreadPoolExecutor(1) as decoder:
        for frame in decoder.map(next, frames, repeat(None), buffersize=READ_AHEAD):
            if frame is None:
                return
            yield frame


def _annotate(video: VideoWriter, geometry: Geometry, turn: Turn) -> None:
    if turn.frame.image is not None:
        video.write(annotate(turn.frame.image, turn.scene, geometry))


def _profile_for(source: VideoReader | Recording, path: Path, name: str | None) -> Profile | None:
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


def _surveyed(source: VideoReader | Recording, path: Path) -> Geometry:
    if geometry := survey(partial(_read, source), Rect(0, 0, *source.size)):
        return geometry
    raise UserError(
        f"No flapping bird was found in {path}. It must show several flaps, with the game "
        "staying in one place. Otherwise, name a profile with --profile."
    )


def _agent_for(
    agent: str | None, profile: Profile | None, name: str | None
) -> tuple[str, Agent] | None:
    """And its name. It plays with the models of the stored profile, if it is the recording's."""
    folder = ProfileFolder.last_used() if name is None else ProfileFolder.named(name)
    if folder and profile and folder.load() == profile:
        (factory,) = trained_factories(folder, [agent or "q"], seed=0)
        return factory.choice.name, factory.agent()
    if profile and agent in (None, "q"):
        return "q", QAgent(Solver(profile))
    if agent:
        raise UserError(f"To replay with {agent}, name the recorded game's profile with --profile.")
    return None
