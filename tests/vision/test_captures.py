"""Vision against real screen captures of the bundled game, made by `benchmarks.capture`."""

import json

import cv2
import numpy as np
import pytest

from benchmarks.accuracy import compare, replayed
from benchmarks.truth import Truth, lives_between
from tests.paths import CAPTURES
from vision.capture.recording import Recording

pytestmark = pytest.mark.parametrize("name", ["day", "night-half-size"])


def truths_of(name):
    lines = (CAPTURES / name / "truth.jsonl").read_text().splitlines()
    return [Truth(*json.loads(line)) for line in lines]


def test_positions_and_the_death_match_the_truth(name):
    truths, scenes = truths_of(name), list(replayed(CAPTURES / name))
    errors = compare(scenes, truths, Recording(CAPTURES / name).size[0])
    assert min(len(errors.bird), len(errors.gap)) > 30
    assert np.percentile(errors.bird, 99) <= 2
    assert np.percentile(errors.gap, 99) <= 2

    (life,) = lives_between(truths, 0, np.inf)
    (ending,) = [scene.ending for scene in scenes if scene.ending]
    contact = next(scene for scene in scenes if scene.tick == ending.latest_tick)
    assert contact.time_s == pytest.approx(life.died_s, abs=0.02)


def test_replay_reports_and_draws_without_a_display(name, flappybot, tmp_path):
    (life,) = lives_between(truths_of(name), 0, np.inf)
    done = flappybot("replay", CAPTURES / name, "--json", "--video", tmp_path / "out.mp4")
    assert json.loads(done.stdout) == {"scores": [life.score], "pipes": life.score, "deaths": 1}
    assert life.score > 0
    pictures = sum(event.picture for event in Recording(CAPTURES / name).events)
    assert cv2.VideoCapture(str(tmp_path / "out.mp4")).get(cv2.CAP_PROP_FRAME_COUNT) == pictures
