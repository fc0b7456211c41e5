"""The clips of a profile's latest deaths."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bot.display.overlay import Overlay
from bot.play.outcome import Turn
from bot.storage.runs import Life, StoredDeath
from calibration.store import ProfileFolder
from vision.capture.video_writer import VideoWriter
from vision.files import read_versioned, replacing

FOLDER_NAME, KEPT = "deaths", 30
FPS = 15


def save_clip(
    folder: ProfileFolder, agent: str, life: Life, turns: Sequence[Turn], overlay: Overlay
) -> None:
    """The turns that have a picture make its frames. The oldest clips give way."""
    path = folder.path / FOLDER_NAME / f"{life.ended:%Y-%m-%d_%H-%M-%S-%f}.mp4"
    pictures = []
    for turn in turns:
        overlay.follow(turn)
        if turn.frame.image is not None:
            pictures.append(overlay.draw(turn, life.cause or ""))
    if not pictures:
        return
    height, width, _ = pictures[0].shape
    with closing(VideoWriter(path, (width, height), FPS)) as video:
        for picture in pictures + pictures[-1:] * FPS:
            video.write(picture)
    # A clip counts once its record is there.
    with replacing(path.with_suffix(".json")) as file:
        file.write(StoredDeath(agent=agent, life=life).model_dump_json(indent=1).encode())
    for old in sorted(path.parent.glob("????-??-??_*.mp4"), key=_age)[:-KEPT]:
        old.with_suffix(".json").unlink(missing_ok=True)
        old.unlink()


def stored_clips(folder: ProfileFolder) -> list[tuple[StoredDeath, Path]]:
    """Newest first."""
    clips = [
        (read_versioned(StoredDeath, path.read_bytes(), path, "Remove it"), clip)
        for path in folder.path.glob(f"{FOLDER_NAME}/*.json")
        if (clip := path.with_suffix(".mp4")).exists()
    ]
    return sorted(clips, key=lambda clip: clip[0].life.ended, reverse=True)


def _age(path: Path) -> tuple[float, str]:
    return path.stat().st_mtime, path.name
