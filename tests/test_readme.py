"""The README's commands are run as written, and the links of every page are followed."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import cv2
import pytest

from benchmarks.arena import ROOT, wait_for_line

BLOCKS = re.findall(r"```sh\n(.*?)```", (ROOT / "README.md").read_text(), re.S)
DEMO, TEST, INSTALL, RUN, REPORT = "".join(BLOCKS).splitlines()


@contextmanager
def started(line, folder, environment):
    """As in a terminal, where Ctrl-C reaches the whole group."""
    piped = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    options = {"cwd": folder, "env": environment, "start_new_session": True}
    with subprocess.Popen(f"exec {line}", shell=True, **options, **piped) as process:
        try:
            yield process
        finally:
            process.kill()


def interrupted(line, folder, environment):
    """Its stdout, once it has been stopped at its first line of status."""
    with started(line, folder, environment) as process:
        wait_for_line(process, "Status")
        os.killpg(process.pid, signal.SIGINT)
        output, messages = process.communicate(timeout=30)
    assert "Traceback" not in messages, messages
    return output


@pytest.fixture
def checkout(tmp_path):
    """One in which everything is installed already."""
    for name in ("Makefile", "scripts", "pyproject.toml"):
        (tmp_path / name).symlink_to(ROOT / name)
    (tmp_path / ".venv").mkdir()
    (tmp_path / ".venv" / "bin").symlink_to(Path(sys.executable).parent)
    (tmp_path / ".venv" / "installed").touch()
    return tmp_path


def test_the_test_command_is_the_one_that_ci_runs():
    assert TEST.split("#")[0].strip() in (ROOT / ".ci" / "run").read_text().splitlines()


@pytest.mark.live
def test_the_demo_makes_its_own_display_and_leaves_a_clip(checkout, home):
    output = interrupted(DEMO, checkout, os.environ)
    assert int(re.search(r"Pipes: (\d+)", output)[1]) >= 1
    (clip,) = (home / "clips").iterdir()
    assert str(clip) in output
    assert cv2.VideoCapture(str(clip)).get(cv2.CAP_PROP_FRAME_COUNT) > 60


@pytest.mark.live
def test_attaching_and_then_reporting(checkout, calibrated):
    place, _ = calibrated
    subprocess.run(INSTALL, shell=True, cwd=checkout, check=True)
    assert "Pipes" in interrupted(RUN, checkout, place.environment)
    assert max(truth.score for truth in place.truths()) >= 2
    subprocess.run(REPORT, shell=True, cwd=checkout, check=True)
    assert "Each life, counted from the screen" in (checkout / "game-report.html").read_text()


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")([^)"]+)', page.read_text()):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.is_file(), link
        headings = re.findall("^#+ (.*)", target.read_text(), re.M) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], (
            link
        )
