import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.workbench import Setup, Workbench
from vision.classes import ROWS, Label
from vision.perception.network import Segmentation
from vision.perception.playfield import FieldWatch, field_in, view_of_field
from vision.perception.view import View
from vision.picture import Rect
from vision.training.canvas import Canvas
from vision.training.dice import Dice
from vision.training.pages import draw_page


def page(seed, width=900, height=700):
    canvas = Canvas.blank(width, height)
    draw_page(canvas, Dice(seed), 0, is_busy=True)
    return cv2.cvtColor(canvas.image, cv2.COLOR_BGR2BGRA)


def field_of(image):
    return field_in(view_of_field(image, image, Rect(0, 0, *image.shape[1::-1])))


def all_sky(image):
    (height, width), logits = image.shape[:2], np.zeros((len(Label), ROWS, ROWS), np.float32)
    logits[Label.SCENERY] = 1
    return View(
        image, Rect(0, 0, width, height), Segmentation(logits, width / ROWS, height / ROWS, 0)
    )


@given(st.integers(0, 2**32), st.integers(64, 900), st.integers(64, 700))
def test_a_field_is_a_fair_part_of_its_window_whatever_that_shows(seed, width, height):
    field = field_of(page(seed, width, height))
    assert Rect(0, 0, width, height).holds(field)
    assert min(field[2:]) > min(width, height) / 25


def test_a_field_that_was_seen_in_play_outlasts_a_screen_that_hides_its_borders():
    place, blank = Rect(300, 120, 288, 512), np.full((700, 900, 4), 255, np.uint8)
    watch, image = FieldWatch(Rect(0, 0, 900, 700), lambda view: None), blank.copy()
    place.crop(image)[:] = Workbench(Setup()).grab()
    for look in range(5):
        watch.see(image, look / 4, in_play=lambda: True)
    for look in range(5, 12):
        watch.see(blank, look / 4, in_play=lambda: False)
    assert watch.field == place != field_of(blank)


@pytest.mark.parametrize("place", [Rect(40, 120, 288, 512), Rect(560, 60, 288, 512)])
def test_a_game_is_found_in_a_document(place):
    image = np.full((700, 900, 4), 255, np.uint8)
    for y in range(30, 700, 26):
        cv2.putText(image, f"Dear reader, line {y} of a mail " * 3, (20, y), 0, 0.6, (0, 0, 0))
    place.crop(image)[:] = Workbench(Setup()).grab()
    assert field_of(image) == place


@pytest.mark.parametrize(("left", "shade"), [(12, 255), (400, 0), (790, 235)])
def test_a_blank_page_is_no_part_of_the_field_though_the_network_calls_it_sky(left, shade):
    image, place = np.full((860, 1100, 4), shade, np.uint8), Rect(left, 12, 280, 480)
    game = place.crop(image)
    game[:], game[330:360, 80:110] = (200, 200, 120, 255), (0, 200, 255, 255)
    game[:150, 200:240] = game[280:, 200:240] = (0, 140, 40, 255)
    assert field_in(all_sky(image)) == place
    assert field_in(all_sky(game)) == (0, 0, 280, 480)
