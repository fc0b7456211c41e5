"""The `profiles` commands."""

import shutil
import zipfile

import pytest
from typer.testing import CliRunner

from bot.cli.app import app
from bot.commands import export
from bot.display.clips import stored_clips
from bot.storage.runs import runs_of
from calibration.store import ProfileFolder, write_profile
from tests.paths import SAMPLES
from vision.errors import UserError


def profiles(*arguments, answer=None):
    line = ["profiles", *map(str, arguments)]
    return CliRunner().invoke(app, line, answer, {"COLUMNS": "200"}, catch_exceptions=False)


def files_of(folder):
    files = (path for path in folder.path.rglob("*") if path.is_file())
    return {path.relative_to(folder.path): path.read_bytes() for path in files}


def repacked(path, rename=str, **changes):
    with zipfile.ZipFile(SAMPLES / "export-1.zip") as old, zipfile.ZipFile(path, "w", 8) as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            new.writestr(rename(name), content)
    return path


@pytest.fixture
def folder():
    profiles("import", SAMPLES / "export-1.zip")
    return ProfileFolder.named("sample")


def test_the_stored_sample_opens_whole(folder):
    (run,) = runs_of(folder)
    ((death, _),) = stored_clips(folder)
    assert (folder.load().physics.cooldown_s, folder.flaps()) == (0.1, [[0, -9, -17]])
    assert (run.lives[0].cause, len(run.reaction_ms), death.life) == ("stall", 101, run.lives[0])
    assert sorted(path.stem for path in folder.path.glob("*.npz")) == ["q-classic", "q-table"]


def test_listing_and_showing_keep_a_title_as_text(folder, profile):
    window = profile.window.model_copy(update={"title": "[red]x\x1b[2J"})
    odd, damaged = ProfileFolder.named("odd"), ProfileFolder.named("damaged")
    write_profile(profile.model_copy(update={"window": window}), odd.path / "profile.toml")
    shutil.copytree(odd.path, damaged.path)
    (damaged.path / "profile.toml").write_text("format = ")
    _, broken, strange, sample = profiles().stdout.splitlines()
    assert ("damaged;" in broken, r"'[red]x\x1b[2J'" in strange) == (True, True)
    assert sample.split()[-4:] == ["q,", "q-classic", "1", "7"]
    assert all(part in profiles("show", "Sample").stdout for part in ("Scroll", str(folder.path)))
    assert profiles("remove", "damaged", "--yes").exit_code == 0


def test_export_then_import_gives_the_same_files(folder, tmp_path):
    shutil.copy(SAMPLES / "dqn-1.npz", folder.path / "dqn.npz")
    shutil.copy(SAMPLES / "screens-1.npz", folder.path / "screens.npz")
    assert "screens" not in profiles().stdout
    profiles("export", "sample", path := tmp_path / "a b.zip")
    profiles("import", path, "Twin")
    assert files_of(ProfileFolder.named("twin")) == files_of(folder)
    for arguments in (("export", "sample", path), ("import", path), ("rename", "twin", "sample")):
        with pytest.raises(UserError, match="already"):
            profiles(*arguments)


def test_renaming_keeps_everything_and_the_last_used(folder):
    folder.mark_used()
    before = files_of(folder)
    profiles("rename", "sample", "../New Name")
    assert (ProfileFolder.last_used().name, folder.path.exists()) == ("new-name", False)
    assert files_of(ProfileFolder.last_used()) == before


def test_removing_asks_first_and_spares_a_profile_in_use(folder, home):
    assert (profiles("remove", "sample", answer="n\n").exit_code, folder.exists) == (1, True)
    for arguments in (("remove", "sample", "--yes"), ("rename", "sample", "other")):
        with folder.locked(), pytest.raises(UserError, match="Another flappybot"):
            profiles(*arguments)
    profiles("remove", "sample", answer="y\n")
    assert [path for path in home.rglob("*.*") if path.is_file()] == []


def test_a_parcel_that_was_zipped_again_reads_the_same(folder, tmp_path):
    litter = {"../__MACOSX/sample/._flappybot.json": "x", ".DS_Store": "x", "runs/": ""}
    profiles("import", repacked(tmp_path / "a.zip", lambda n: f"sample/{n}", **litter), "again")
    assert files_of(ProfileFolder.named("again")) == files_of(folder)


def test_no_member_is_written_outside_the_profile(tmp_path):
    escapes = ["../../../out.json", str(tmp_path / "out.json"), "runs/../../../../out.json"]
    profiles("import", repacked(tmp_path / "a.zip", **dict.fromkeys(escapes, "x")))
    assert (ProfileFolder.named("sample").exists, list(tmp_path.rglob("out.json"))) == (True, [])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"q-table.npz": "x"}, r"a\.zip/q-table\.npz is damaged.*Nothing was imported"),
        ({"dqn.npz": "x"}, "is not a model"),
        ({"profile.toml": "format = 9"}, "Upgrade flappybot"),
        ({"flappybot.json": '{"format": 2}'}, "Upgrade flappybot"),
        ({"runs/1_q.json": "{}"}, "cannot be used"),
        ({"calibration.png": bytes(2_000_001)}, "over the limit"),
    ],
)
def test_a_bad_parcel_adds_nothing(tmp_path, home, monkeypatch, changes, message):
    monkeypatch.setattr(export, "LARGEST_BYTES", 2_000_000)
    with pytest.raises(UserError, match=message):
        profiles("import", repacked(tmp_path / "a.zip", **changes))
    assert [path.name for path in home.rglob("*")] == ["profiles"]


def test_other_files_are_not_parcels(tmp_path):
    (tmp_path / "cut.zip").write_bytes((SAMPLES / "export-1.zip").read_bytes()[:-99])
    for path, message in ((tmp_path / "cut.zip", "damaged"), (SAMPLES / "dqn-1.npz", "no profile")):
        with pytest.raises(UserError, match=message):
            profiles("import", path)


def test_the_shell_completes_commands_and_profiles(folder, flappybot, monkeypatch):
    monkeypatch.setenv("_FLAPPYBOT_COMPLETE", "complete_bash")
    for line, completed in (("prof", "profiles"), ("report --profile s", "sample")):
        monkeypatch.setenv("COMP_WORDS", f"flappybot {line}")
        monkeypatch.setenv("COMP_CWORD", str(len(line.split())))
        assert flappybot().stdout.split() == [completed]
