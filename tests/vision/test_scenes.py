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
from vision.training.scenes import NO_GAME, UNSAID, example

seeds = st.integers(0, 2**48)


@given(seeds, st.integers(2, 11))
def test_a_seed_gives_one_example_of_the_size_asked_for(seed, steps):
    columns = steps * COLUMN_STEP
    (pictures, shares, _), again = example(seed, columns), example(seed, columns)
    assert (pictures.shape, shares.shape) == ((ROWS, columns, 6), (len(Label), ROWS, columns))
    assert np.array_equal(pictures, again.pictures)
    assert np.abs(shares.sum(axis=0, dtype=int) - 255).max() <= len(Label)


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
    drawn = [example(seed, 160) for seed in range(100)]
    labels = [frozenset(np.flatnonzero(shares.any(axis=(1, 2)))) for _, shares, _ in drawn]
    assert min(Counter(label for shown in labels for label in shown)[at] for at in Label) >= 5
    pages = [one.verdict for one, shown in zip(drawn, labels, strict=True) if shown == {Label.PAGE}]
    assert (set(pages), len(pages) / 100) == ({0}, pytest.approx(NO_GAME, abs=0.1))


def test_a_strip_is_all_field_and_has_no_verdict():
    strips = [example(seed, 64) for seed in range(20)]
    assert {(strip.verdict, strip.shares[Label.PAGE].max()) for strip in strips} == {(UNSAID, 0)}
