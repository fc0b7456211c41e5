import numpy as np
import pytest

from calibration.measuring.procedure import Calibration
from calibration.store import PROFILE_NAME, ProfileFolder, read_profile, write_profile
from vision.capture.camera import Frame
from vision.capture.recording import LOG_NAME, Recorder, Recording
from vision.errors import UserError
from vision.files import replacing


def calibration(profile, **window):
    identity = profile.window.model_copy(update=window)
    return Calibration(
        profile.model_copy(update={"window": identity}), np.zeros((4, 4, 3), np.uint8)
    )


def test_a_profile_reads_the_same_as_windows_saves_it(profile, tmp_path):
    path = tmp_path / PROFILE_NAME
    write_profile(profile, path)
    assert read_profile(path) == profile
    text = path.read_text().replace("gap_px = 100.0", "gap_px = 100").replace("space", "Space")
    text = text.replace("[physics]", "[Physics]").replace("floor_px", "FLOOR_PX")
    path.write_text(text, "utf-8-sig", newline="\r\n")
    assert read_profile(path) == profile


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format = 2", "format = 3", "Upgrade flappybot"),
        ("format = 2", "", "format"),
        ("format = 2", 'format = "2"', "format: Input should be 1 or 2"),
        ("delay_s =", "dealy_s =", "physics.dealy_s"),
        ('flap = "space"', 'flap = "delete"', "controls.flap"),
        ("floor_px = 404.0", "floor_px = 900", "floor_px must lie inside"),
        ("[layout]", "[layout", "not valid TOML"),
        ("[layout]", "[layout]\nFloor_px = 1", "'floor_px' is given twice"),
        ("[layout]", '[layout]\n"\\u001b[2J" = 1', r"layout.\\x1b\[2j"),
        ("[layout]", "#" * 10**6 + "\n[layout]", "over the limit"),
        ("[window]", '[window]\nlaunch = "sh"', "window.launch"),
        ("region_px]\nleft = 0", "region_px]\nleft = -300", "region_px must lie inside"),
        ("gap_px = 100.0", "gap_px = 5000", "gap_px is too large"),
        ("gap_px = 100.0", "gap_px = nan", "physics.gap_px"),
        ("[uncertainty]", "[uncertainty]\ngap = 1", "uncertainty.gap"),
    ],
    ids=lambda text: text[-20:],
)
def test_a_faulty_profile_is_explained(profile, tmp_path, old, new, message):
    path = tmp_path / PROFILE_NAME
    write_profile(profile, path)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=message) as caught:
        read_profile(path)
    assert str(path) in str(caught.value)


def test_games_that_share_a_title_keep_their_own_profiles(profile, home):
    games = [calibration(profile, title="../Flappy [1]", application=app) for app in "ab"]
    for game in games:
        ProfileFolder.for_window(game.profile.window).save(game)
    folders = [ProfileFolder.for_window(game.profile.window) for game in games]
    assert [folder.path for folder in folders] == [
        home / "profiles" / name for name in ("flappy-1", "flappy-1-2")
    ]
    assert [folder.load() for folder in folders] == [game.profile for game in games]


def test_recalibrating_keeps_what_was_there(profile):
    folder = ProfileFolder.named("game")
    folder.save(calibration(profile, title="old"))
    (folder.path / "q-table.npz").write_text("learned")
    folder.save(calibration(profile, title="new"))
    folder.save(calibration(profile, title="new"))
    shelf, _ = sorted((folder.path / "earlier").iterdir())
    assert (folder.load().window.title, read_profile(shelf / PROFILE_NAME).window.title) == (
        "new",
        "old",
    )
    assert (shelf / "q-table.npz").read_text() == "learned"
    assert not (folder.path / "q-table.npz").exists()


@pytest.mark.parametrize(
    "title", ["../../x", "C:\\a/b", "[bold]鳥[/]", "\x1b[2J\n", "ё" * 900, "..", ""]
)
def test_any_title_gives_one_plain_folder_and_comes_back_whole(profile, home, title):
    game = calibration(profile, title=title)
    folder = ProfileFolder.for_window(game.profile.window)
    folder.save(game)
    assert folder.path.resolve().parent == (home / "profiles").resolve()
    assert folder.name.replace("-", "").isalnum()
    assert folder.load().window.title == title


def test_a_profile_serves_one_run_at_a_time():
    folder = ProfileFolder.named("game")
    with folder.locked(), pytest.raises(UserError, match="Another flappybot"), folder.locked():
        pass


def test_a_failed_save_leaves_the_old_file(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as file:
        file.write(b"half")
        raise OSError("full")
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_recording_is_lossless_at_an_odd_size_and_survives_a_cut(tmp_path):
    images = np.random.default_rng(0).integers(0, 256, (3, 67, 91, 4), np.uint8)
    frames = [
        Frame(0.1, images[0]),
        Frame(0.15, hidden=True),
        Frame(0.17, images[1]),
        Frame(1, images[2]),
    ]
    with Recorder(tmp_path / "rec", (91, 67)) as recorder:
        for frame, press in zip(frames, (None, None, "space", None), strict=True):
            recorder.add(frame, press)
    recording = Recording(tmp_path / "rec")
    back = list(recording.frames())
    assert [(f.time_s, f.hidden) for f in back] == [(f.time_s, f.hidden) for f in frames]
    assert np.array_equal([f.image[..., :3] for f in back if f.image is not None], images[..., :3])
    assert [event.press for event in recording.events] == [None, None, "space", None]

    log = tmp_path / "rec" / LOG_NAME
    log.write_bytes(log.read_bytes()[:-5])
    assert len(list(Recording(tmp_path / "rec").frames())) == 3
    with pytest.raises(UserError, match="already exists"):
        Recorder(tmp_path / "rec", (91, 67))
