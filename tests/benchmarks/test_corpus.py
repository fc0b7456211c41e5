"""The corpus: that its truth is what was drawn, and that its scorer notices what is wrong."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.arena import ROOT
from benchmarks.clones import bundled_game
from benchmarks.corpus.distortion import Distortion
from benchmarks.corpus.footage import load
from benchmarks.corpus.outlines import openings
from benchmarks.corpus.page import page_game
from benchmarks.corpus.recipe import Recipe
from benchmarks.corpus.recorder import record
from benchmarks.corpus.scoring import judge, score_game
from benchmarks.corpus.shots import Box
from bundled_game.rules import FLOOR, Rules
from tests.marks import thorough
from vision.scene import Bird, Ending, Gap, Phase, Scene

pytestmark = pytest.mark.slow

# A block that falls a pixel a frame, turned and on a canvas that the page stretches.
FALLING = """<body style="margin: 0">
<canvas width=100 height=100 style="margin: 10px; width: 200px"></canvas><script>
const pen = document.querySelector("canvas").getContext("2d");
let y = 20;
(function paint() {
  pen.reset();
  pen.translate(50, y++);
  pen.rotate(Math.PI / 2);
  pen.fillStyle = "#0000ff";
  pen.fillRect(0, 0, 6, 10);
  requestAnimationFrame(paint);
})();
</script>"""


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    strokes = {"bird": "_paint_bird", "obstacle": r"pipe, \(left|target.blit\( <"}
    recipe = Recipe(**bundled_game("--seed", "1").model_dump(), **strokes, floor=FLOOR, life_s=5)
    record(recipe, ROOT, folder, seconds=9, lives=1)
    return folder


def faultless(truth, bird_error=0.0, edge_error=0.0):
    return [
        Scene(
            moment.time_s,
            tick,
            Phase.PLAYING,
            moment.bird and Bird(moment.bird.x, moment.bird.y + bird_error, 1, 1),
            tuple(Gap(0, *box._replace(top=box.top + edge_error)) for box in moment.openings),
            moment.score,
        )
        for tick, moment in enumerate(truth.moments)
    ]


def test_strokes_make_openings():
    field = Box(0, 300, 0, 400)
    pair = [Box(52, 98, -9, 100), Box(50, 100, 100, 120), Box(50, 100, 220, 500)]
    lower_half, out_of_sight = Box(200, 250, 300, 500), Box(300, 350, 0, 100)
    found = openings([lower_half, out_of_sight, *pair], field)
    assert found == [Box(50, 100, 120, 220), Box(200, 250, 0, 300)]


def test_the_constants_are_the_games_own(game):
    constants, rules = load(game)[1].constants, Rules()
    assert constants.frame_s == pytest.approx(1 / 30)
    assert (constants.pipe_width, constants.scroll_per_frame) == (rules.pipe_width, rules.scroll)
    assert constants.bird_x == pytest.approx(rules.bird_x, abs=2)
    assert constants.climb[0] == pytest.approx(rules.flap, abs=2)


def test_pipes_are_drawn_just_where_the_truth_says(game):
    recording, truth = load(game)
    checked = 0
    for frame, moment in zip(recording.frames(), truth.moments, strict=True):
        for box in moment.openings if moment.alive else ():
            if moment.bird.right < box.left < box.right < recording.size[0]:
                left, right, top, bottom = map(int, box)
                lips = frame.image[[top - 1, bottom], left + 4 : right - 4]
                beside = frame.image[top - 8, [left - 1, left, right - 1, right], :3].astype(int)
                assert (lips == lips[0, 0]).all()
                assert (frame.image[top, left + 4] != lips[0, 0]).any()
                assert np.abs(beside[[0, 3]] - beside[[1, 2]]).max(axis=1).min() > 20
                checked += 1
    assert checked > 50


def test_errors_count_beyond_two_pixels(game):
    truth = load(game)[1]
    pictured = [True] * len(truth.moments)
    near = judge(faultless(truth, 1.9, 1.9), truth, pictured)
    assert near.bird_right == near.flying > 100
    assert near.openings_right == near.openings > 50
    far = judge(faultless(truth, 2.1, 2.1), truth, pictured)
    assert (far.bird_y_right, far.bird_right, far.openings_right) == (0, 0, 0)


def test_deaths_are_found_missed_or_false(game):
    truth = load(game)[1]
    scenes, pictured = faultless(truth), [True] * len(truth.moments)
    assert judge(scenes, truth, pictured).missed_deaths == 1
    died = next(scene.tick for scene in scenes if scene.time_s == truth.lives[0].died_s)
    for tick in died - 30, died + 6:
        scenes[tick] = replace(scenes[tick], ending=Ending(0, True, tick, tick))
    tally = judge(scenes, truth, pictured)
    assert (tally.missed_deaths, tally.false_deaths) == (0, 1)
    assert tally.delays_s == [pytest.approx(0.2)]


@pytest.mark.parametrize("distortion", [Distortion(), thorough(Distortion(size=2, tint=True))])
def test_perception_scores_well_on_the_bundled_game(game, distortion):
    tally = score_game(game, distortion)
    assert tally.bird_y_right > 0.8 * tally.flying
    assert tally.openings_right > 0.8 * tally.openings
    assert len(tally.delays_s) == 1


@pytest.mark.thorough
def test_compression_loses_detail_but_no_frame(game):
    pairs = zip(Distortion().frames(game), Distortion(h264=True).frames(game), strict=True)
    errors = [np.abs(a.image.astype(int) - b.image).mean() for a, b in pairs if a.image is not None]
    assert 0 < min(errors) <= max(errors) < 4


@pytest.mark.live
def test_a_page_is_pictured_in_step_with_its_truth(tmp_path):
    (tmp_path / "index.html").write_text(FALLING)
    recipe = Recipe(
        page="index.html", size=(300, 300), alive="true", score="y", bird="#0000ff", obstacle=""
    )
    with page_game(recipe, tmp_path) as page:
        shots = [page.step([]) for _ in range(10)]
    assert [shot.score for shot in shots] == list(range(22, 32))
    for shot in shots:
        rows, columns = np.nonzero(shot.image[..., 2] < 128)
        drawn = columns.min(), columns.max() + 1, rows.min(), rows.max() + 1
        assert shot.bird == [pytest.approx(drawn)]
