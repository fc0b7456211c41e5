"""The shipped network, on the bundled game, which it was not trained on."""

import cv2
import numpy as np
import pytest

from benchmarks.workbench import Setup, Workbench
from bundled_game.themes import ThemeName
from vision.classes import ROWS, Label
from vision.perception.network import WEIGHTS, segment


def test_the_weights_are_small():
    assert WEIGHTS.stat().st_size <= 2_000_000


@pytest.mark.parametrize("shape", [(512, 288), (64, 64), (2000, 64), (64, 4096), (1080, 1920)])
def test_the_cells_cover_a_picture_of_any_size(shape):
    picture = np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8)
    seen = segment(picture, picture)
    assert seen.logits.shape[:2] == (len(Label), ROWS)
    assert np.array_equal(seen.labels, seen.logits.argmax(axis=0))
    assert np.multiply(seen.labels.shape, (seen.down, seen.across)) == pytest.approx(shape)


@pytest.mark.parametrize("theme", ThemeName)
def test_it_finds_the_bird_and_the_floor_of_a_start_screen(theme):
    bench = Workbench(Setup(theme=theme))
    before = bench.grab()
    bench.sleep(0.07)
    seen = segment(before, bench.grab())
    x, y = int(bench.world.rules.bird_x / seen.across), int(bench.world.bird_y / seen.down)
    assert (seen.labels[y, x], seen.labels[-5, x]) == (Label.BIRD, Label.FLOOR)
    assert seen.verdict > 0


def test_a_document_is_all_page():
    page = np.full((600, 800, 4), 255, np.uint8)
    for y in range(30, 600, 26):
        cv2.putText(page, f"Dear reader, line {y} of a mail " * 2, (20, y), 0, 0.6, (0, 0, 0))
    seen = segment(page, page)
    assert (seen.verdict < 0, (seen.labels == Label.PAGE).mean() > 0.99) == (True, True)
