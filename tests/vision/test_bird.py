"""Birds with glows, trails and thin parts, in drawn scenes whose truth is known."""

import cv2
import numpy as np
import pytest

from vision.perception.bird import BirdFinder
from vision.perception.glance import Glance
from vision.perception.outline import outline
from vision.picture import Rect
from vision.scene import Bird, Geometry

SKY, BODY, FIELD = (30, 20, 20, 255), (60, 220, 250, 255), Rect(0, 0, 120, 400)
BOX = Rect(8, 30, 30, 24)


def sky(rows=90, columns=50):
    return np.full((rows, columns, 4), SKY, np.uint8)


def outline_in(image, hidden=slice(0), size=BOX[2:]):
    mask = (image != SKY).any(axis=2)
    mask[hidden] = False
    return outline(image, mask.view(np.uint8), 42, 13, *size)


def square():
    BOX.crop(image := sky())[:] = BODY
    return image


def test_a_glow_is_no_part_of_the_bird():
    glow = cv2.GaussianBlur(np.roll(square(), 3, axis=0), (0, 0), 4) // 2 + sky() // 2
    assert outline_in(np.maximum(square(), glow))[:] == pytest.approx(BOX.grown(1), abs=2)


@pytest.mark.parametrize(("climb", "left"), [((-9, -17), 45), ((), 40)], ids=["known", "guessed"])
def test_a_bird_that_runs_on_out_of_its_column_keeps_its_width_if_that_is_known(climb, left):
    finder = BirdFinder(Geometry(FIELD, 1 / 30, 60, 30, 24, climb), 60)
    image = sky(400, 120)
    image[188:212, 45:75] = image[192:208, :45] = BODY
    bird = finder.find(image, (), 1)
    assert (bird.x - bird.width / 2, bird.x + bird.width / 2, bird.y) == (left, 75, 200)


def test_a_band_in_a_colour_of_the_scenery_does_not_halve_it():
    assert outline_in(square(), hidden=slice(34, 40)) == BOX


def test_a_crest_on_a_thin_stalk_is_part_of_it():
    image = cv2.circle(sky(), (23, 42), 12, BODY, -1)
    image[27:30, 23], image[24:26, 21:26] = BODY, BODY
    assert outline_in(image, size=(25, 31)) == Rect(11, 24, 25, 31)


def flying(y, scale=1, seed=0):
    """Over a sky that is new in each picture."""
    image = sky(400, 120) + np.random.default_rng(seed).integers(0, 12, (400, 120, 4), np.uint8)
    top = round(y - 12 * scale)
    image[max(top, 0) : top + 24 * scale, 60 - 15 * scale : 60 + 15 * scale] = BODY
    return image


@pytest.mark.parametrize("seed", range(12))
def test_a_glance_finds_a_bird_of_one_colour_to_the_pixel(seed):
    dice = np.random.default_rng(seed)
    scale, y, speed, kick = dice.integers((1, 60, -10, -20), (4, 340, 10, 20)).tolist()
    glance = Glance(flying(y, scale), FIELD, Bird(60, y, 30 * scale, 24 * scale), speed)
    later = flying(y + speed + kick, scale, seed + 1)
    assert glance.patch.pixels < FIELD.pixels / 4
    assert glance.find(glance.patch.crop(later)).y == y + speed + kick


@pytest.mark.parametrize("y", [150, 300], ids=["partly in reach", "gone"])
def test_a_glance_finds_no_bird_that_has_leapt(y):
    glance = Glance(flying(200), FIELD, Bird(60, 200, 30, 24), 0)
    assert glance.find(glance.patch.crop(flying(y))) is None


@pytest.mark.parametrize(("y", "speed"), [(5, 0), (395, 0), (380, 60)])
def test_there_is_no_glance_at_a_bird_that_is_leaving_the_field(y, speed):
    assert not Glance(flying(y), FIELD, Bird(60, y, 30, 24), speed).is_possible
