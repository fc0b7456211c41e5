"""The drawn scenes that the segmentation network learns from."""

from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vision.classes import COLUMN_STEP, ROWS, Label
from vision.training.canvas import Canvas
from vision.training.dice import Dice
from vision.training.games import draw_game
from vision.training.scenes import example

seeds = st.integers(0, 2**48)


@given(seeds, st.integers(3, 11))
def test_a_seed_gives_one_example_of_the_size_asked_for(seed, steps):
    columns = steps * COLUMN_STEP
    (pictures, labels), again = example(seed, columns), example(seed, columns)
    assert (pictures.shape, labels.shape) == ((ROWS, columns, 6), (ROWS, columns))
    assert np.array_equal(pictures, again[0])
    assert set(np.unique(labels)) <= set(Label)


@given(seeds)
def test_the_two_moments_are_of_one_game(seed):
    """What both show of the obstacles must agree at some one shift."""
    moments = [Canvas.blank(400, 300), Canvas.blank(400, 300)]
    for later, canvas in enumerate(moments):
        draw_game(canvas, Dice(seed), later)
    before, now = ((canvas.labels == Label.OBSTACLE).astype(np.float32) for canvas in moments)
    hidden = np.isin([canvas.labels for canvas in moments], (Label.BIRD, Label.BUTTON)).sum()
    misfits = cv2.matchTemplate(before, now[:, 30:-30], cv2.TM_SQDIFF)
    assert misfits.min() <= 0.3 * now.sum() + hidden + 300


def test_every_label_is_common_and_some_windows_hold_no_game():
    drawn = [frozenset(np.unique(example(seed, 128)[1]).tolist()) for seed in range(150)]
    counts = Counter(label for labels in drawn for label in labels)
    assert min(counts[label] for label in Label) > 15
    assert drawn.count({Label.PAGE}) / 150 == pytest.approx(0.15, abs=0.08)
