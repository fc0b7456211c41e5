import numpy as np
import pytest

from vision.perception.silhouette import measure_bird
from vision.picture import Rect


@pytest.mark.parametrize("seed", range(4))
def test_a_dense_trail_of_the_birds_colour_is_no_part_of_it(seed):
    dice, sightings = np.random.default_rng(seed), []
    for y in [150, 240, 330] * 3:
        image = np.full((600, 400, 4), 25, np.uint8)
        Rect(112, y - 25, 50, 50).crop(image)[:] = 200
        for behind, below in zip(dice.exponential(14, 260), dice.uniform(0, 75, 260), strict=True):
            Rect(max(110 - round(behind), 0), y + round(below), 5, 5).crop(image)[:] = 200
        sightings.append((image, y))
    assert measure_bird(sightings, 137) == pytest.approx((112, -25, 50, 50), abs=9)
