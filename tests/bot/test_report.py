"""The report, as text and in Chromium."""

import csv
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.commands import export
from bot.interface import CurvePoint, Grade
from bot.planning.solver import Solver
from bot.report import charts, history, page
from bot.storage.runs import Life, Run, runs_of
from calibration.store import ProfileFolder, write_profile
from tests.paths import SAMPLES
from vision.errors import UserError

HOSTILE = "</title><script>alert(1)</script> {{ 7 * 7 }} $\\frac$"
INSPECTOR = """
<iframe width=1280 src=report.html></iframe><iframe width=360 src=report.html></iframe>
<script>onload = () => document.body.textContent = JSON.stringify([0, 1].map(n => {
  const page = frames[n].document, root = page.documentElement;
  return {overflow: root.scrollWidth - root.clientWidth,
          heading: page.querySelector("h1").textContent,
          pictures: [...page.images].map(image => image.naturalWidth > 0)};
}))</script>"""


@pytest.mark.slow
def test_the_whole_page_in_chromium_at_desktop_and_phone_widths(flappybot, tmp_path):
    export.unpack(SAMPLES / "export-1.zip", None)
    folder = ProfileFolder.named("sample")
    profile = folder.load()
    window = profile.window.model_copy(update={"title": HOSTILE})
    write_profile(profile.model_copy(update={"window": window}), folder.path / "profile.toml")
    shutil.copy(SAMPLES / "dqn-1.npz", folder.path / "dqn.npz")
    curve = [CurvePoint(updates=n, grade=Grade(pipes=n), loss=1 / n, epsilon=0.1) for n in (1, 9)]
    Run(agent="dqn", where="simulator", seconds=1, curve=curve).save(folder)
    done = flappybot("report", "--output", tmp_path / "report.html")
    assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr

    text = (tmp_path / "report.html").read_text()
    assert "<script" not in text
    assert {link[:5] for link in re.findall('(?:src|href)="([^#"]+)', text)} == {"data:"}
    captions = "field, the bird", "fitted", "Each life", "grab to press", "Loss", "Exploration"
    assert all(caption in text for caption in (*captions, "top of a flap", "Scene 1", "Stall."))
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    options = f"--headless --allow-file-access-from-files --user-data-dir={tmp_path / 'browser'}"
    offline = "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    command = ["chromium", *options.split(), *offline, *as_root, "--dump-dom", "inspector.html"]
    dom = subprocess.check_output(command, cwd=tmp_path, text=True, timeout=90)
    for view in json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.S)[1])):
        assert (view["overflow"], view["heading"]) == (0, HOSTILE)
        assert view["pictures"] == [True] * text.count("<img")


def test_a_report_replaces_only_a_report(profile, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(page, "FRAMES", 1)
    write_profile(profile, ProfileFolder.named("bare").path / "profile.toml")
    Path("bare-report.html").write_bytes(page.PAGE_START + b"stale")
    page.report(None, None, Path("lives.csv"))
    assert "No network has been trained" in Path("bare-report.html").read_text()
    Path("notes.txt").write_text("mine")
    for output, table in ((Path("notes.txt"), None), (None, Path("notes.txt")), (tmp_path, None)):
        with pytest.raises(UserError, match="not a report's"):
            page.report(None, output, table)
    assert Path("notes.txt").read_text() == "mine"


def test_the_csv_has_every_life_and_no_formula():
    folder = ProfileFolder.named("game")
    life = Life(seconds=2.5, score=3, died=True, cause="stall", reason='=1+1, "é"')
    Run(agent="q", where="live", seconds=9, scores=[3], lives=[life]).save(folder)
    Run(agent="@q", where="live", seconds=9, scores=[4, 5], unfinished=[6]).save(folder)
    text = history.as_csv(runs_of(folder)).decode("utf-8-sig")
    rows = [
        (r["agent"], r["score"], r["died"], r["reason"]) for r in csv.DictReader(text.splitlines())
    ]
    assert rows == [
        ("q", "3", "1", '\'=1+1, "é"'),
        ("'@q", "4", "1", ""),
        ("'@q", "5", "1", ""),
        ("'@q", "6", "0", ""),
    ]


def test_the_map_shows_the_plans_choice_at_each_place(profile):
    (picture,) = charts.policy(Solver(profile), 17).axes[0].images
    left, right, bottom, top = picture.get_extent()
    rows, columns = picture.get_array().shape
    shown = []
    for distance, above in ((40, -25), (40, 15), (100, -90), (100, 60)):
        cell = (top - above) / (top - bottom) * rows, (-distance - left) / (right - left) * columns
        shown.append(bool(picture.get_array()[int(cell[0]), int(cell[1])]))
    assert shown == [True, False, True, False]
