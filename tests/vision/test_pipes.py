"""Obstacles in drawn scenes of plain shapes, whose true places are known."""

import threading
from dataclasses import replace

import cv2
import numpy as np
import pytest

from vision.capture.camera import Frame
from vision.perception import view
from vision.perception.tracker import Tracker
from vision.picture import Rect
from vision.scene import Geometry

TOP, BOTTOM, WIDTH, SCROLL = 170, 290, 56, 4
GEOMETRY = Geometry(Rect(0, 0, 720, 512), 1 / 30, 80, 34, 24, (), False, 440, WIDTH, SCROLL)


def picture(lefts, top=TOP, bottom=BOTTOM):
    image = np.full((512, 720, 4), (230, 190, 120, 255), np.uint8)
    for left in lefts:
        image[:top, left : left + WIDTH] = image[bottom:, left : left + WIDTH] = 40, 130, 30, 255
    image[440:] = 70, 130, 180, 255
    return image


def scenes(pictures, geometry=GEOMETRY):
    tracker = Tracker(geometry)
    for tick, image in enumerate(pictures):
        yield tracker.see(Frame(tick / 30, image))
        tracker.study()


def edges(scene):
    return [(gap.left, gap.right, gap.top, gap.bottom) for gap in scene.gaps]


@pytest.mark.parametrize("start", [720, 380], ids=["at the edge", "in the middle"])
def test_a_pair_is_exact_to_the_pixel_wherever_it_appears(start):
    lefts = range(start, start - 50 * SCROLL, -SCROLL)
    seen = list(scenes([picture([])] * 10 + [picture([left]) for left in lefts]))[10:]
    for left, scene in list(zip(lefts, seen, strict=True))[25:]:
        assert edges(scene) == [(left, left + WIDTH, TOP, BOTTOM)]


def test_pipes_are_noticed_as_they_enter_when_the_game_has_become_five_times_as_fast():
    geometry = replace(GEOMETRY, frame_s=1 / 120, scroll_per_frame=1)
    tracker, travel, noticed = Tracker(geometry), 0, {}
    for tick in range(1100):
        travel += min(1 + tick // 120, 5)
        lefts = [left for left in range(720 - travel, 720, 437) if left > 0]
        scene = tracker.see(Frame(tick / 120, picture(lefts)))
        tracker.study()
        for gap in scene.gaps:
            noticed.setdefault(gap.number, 720 - gap.left)
    assert len(noticed) == 10
    assert max(list(noticed.values())[-6:]) < 100


UNMEASURED = replace(GEOMETRY, pipe_width=None, scroll_per_frame=None)


def test_a_pipe_of_unknown_speed_is_followed_up_to_a_bird_at_the_edge():
    lefts = range(400, 10, -SCROLL)
    *_, last = scenes((picture([left]) for left in lefts), replace(UNMEASURED, bird_x=20))
    assert edges(last) == [(lefts[-1], lefts[-1] + WIDTH, TOP, BOTTOM)]


def test_after_a_stall_a_pipe_is_not_taken_for_its_twin():
    tracker = Tracker(UNMEASURED)
    for tick in range(41):
        left = 600 - SCROLL * tick
        scene = tracker.see(Frame(tick / 30 + 0.18 * (tick == 40), picture([left - 170, left])))
        tracker.study()
    assert [gap.left for gap in scene.gaps] == [left - 170, left]


@pytest.mark.parametrize("closes", [False, True], ids=["together", "against each other"])
def test_lips_that_move_up_and_down_are_followed(closes):
    sways = [round(25 * np.sin(tick / 9)) for tick in range(90)]
    places = [
        (720 - SCROLL * tick, TOP + sway, BOTTOM + (-sway if closes else sway))
        for tick, sway in enumerate(sways)
    ]
    seen = list(scenes(picture([left], *lips) for left, *lips in places))
    for (left, *lips), scene in list(zip(places, seen, strict=True))[30:]:
        assert edges(scene) == [pytest.approx((left, left + WIDTH, *lips), abs=1)]


def test_a_score_that_crosses_a_lip_does_not_move_it():
    def scored(left):
        image = picture([left])
        image[TOP - 6 : TOP + 40, 400:470] = 255
        return image

    seen = list(scenes(map(scored, range(720, 300, -SCROLL))))[30:]
    assert {edges(scene)[0][2:] for scene in seen} == {(TOP, BOTTOM)}


def last_edges(draw):
    *_, last = scenes(map(draw, range(720, 499, -SCROLL)))
    return edges(last)


def test_scan_lines_over_a_glow_are_no_lip():
    def lined(left):
        image = np.full((512, 720, 4), 10, np.uint8)
        image[:TOP, left : left + WIDTH] = image[BOTTOM:, left : left + WIDTH] = 90, 40, 250, 255
        image = np.maximum(image, cv2.GaussianBlur(image, (0, 0), 9))
        image[::3] = 0.7 * image[::3]
        return image

    assert last_edges(lined) == [pytest.approx((500, 500 + WIDTH, TOP, BOTTOM), abs=1)]


def test_a_line_of_scenery_just_above_a_lip_is_no_part_of_it():
    def lined(left):
        image = picture([left])
        is_sky = (image[BOTTOM - 4] == image[BOTTOM - 4, 0]).all(axis=1)
        image[BOTTOM - 30 : BOTTOM - 4, is_sky] = 90, 80, 80, 255
        return image

    assert last_edges(lined) == [(500, 500 + WIDTH, TOP, BOTTOM)]


def test_the_opening_between_spikes_is_from_tip_to_tip():
    def spikes(left):
        image = picture([])
        for tip, root in (TOP - 1, 0), (BOTTOM, 440):
            corners = [(-20, root), (24, tip), (32, tip), (76, root)]
            cv2.fillPoly(image, [np.add(corners, (left, 0))], (60, 100, 140, 255))
        return image

    assert last_edges(spikes)[0][2:] == pytest.approx((TOP, BOTTOM), abs=1)


def test_a_lone_upper_half_needs_no_straight_end():
    def rounded(left):
        image = picture([left], TOP - WIDTH // 2, 440)
        middle = left + WIDTH // 2, TOP - WIDTH // 2
        return cv2.circle(image, middle, WIDTH // 2 - 1, (40, 130, 30, 255), -1)

    assert last_edges(rounded) == [pytest.approx((500, 500 + WIDTH, TOP, 440), abs=4)]


def test_a_pair_that_changes_its_looks_is_kept_by_the_one_behind_the_bird():
    def drawn(left):
        image = picture([left - 180, left])
        if left > 300:
            for x in range(left + 6, left + WIDTH - 5, 9):
                image[:TOP, x : x + 4] = image[BOTTOM:440, x : x + 4] = 20, 60, 15, 255
        return image

    tracker = Tracker(replace(GEOMETRY, bird_x=240))
    for tick, left in enumerate(range(900, 199, -SCROLL)):
        scene = tracker.see(Frame(tick / 30, drawn(left)))
        tracker.study()
        assert left > 400 or (left, left + WIDTH, TOP, BOTTOM) in edges(scene)


def test_a_pair_that_stands_still_is_scenery():
    assert not any(scene.gaps for scene in scenes([picture([400])] * 30))


def test_compression_moves_no_edge_by_more_than_a_pixel():
    def compressed(image):
        packed = cv2.imencode(".jpg", image[..., :3], [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
        return cv2.cvtColor(cv2.imdecode(packed, cv2.IMREAD_COLOR), cv2.COLOR_BGR2BGRA)

    *_, last = scenes(compressed(picture([left])) for left in range(720, 499, -SCROLL))
    assert edges(last) == [pytest.approx((500, 500 + WIDTH, TOP, BOTTOM), abs=1)]


def test_a_pair_that_leaves_alone_keeps_its_pace():
    lefts = range(720, -40, -SCROLL)
    *_, last = scenes(picture([left]) if left >= 0 else leaving(left) for left in lefts)
    assert edges(last) == [pytest.approx((-36, WIDTH - 36, TOP, BOTTOM), abs=2)]


def leaving(left):
    image = picture([0])
    image[:, left + WIDTH :] = picture([])[:, left + WIDTH :]
    return image


def test_seeing_goes_on_while_the_network_works(monkeypatch):
    segment, released, outcomes = view.segment, threading.Event(), []

    def slow(*pictures):
        outcomes.append(released.wait(5))
        return segment(*pictures)

    monkeypatch.setattr(view, "segment", slow)
    tracker = Tracker(GEOMETRY)
    for tick, time_s in enumerate([0, 0.01, 0.02, 0.085]):
        tracker.see(Frame(time_s, picture([400 - SCROLL * tick])))
        if tick == 3:
            released.set()
        tracker.study()
    assert outcomes == [True]


def test_a_half_that_hangs_down_to_a_painted_ground_is_an_obstacle():
    def painted(left):
        image = picture([], 0, 512)
        image[400:] = 70, 130, 180, 255
        image[:390, left : left + WIDTH] = 40, 130, 30, 255
        return image

    tracker = Tracker(replace(GEOMETRY, floor=512))
    for tick, left in enumerate(range(720, 499, -SCROLL)):
        scene = tracker.see(Frame(tick / 30, painted(left)))
        tracker.study()
    assert edges(scene) == [(500, 500 + WIDTH, 390, 512)]


def test_a_scroll_of_a_fraction_of_a_pixel_is_not_rounded_up_by_two_pipes():
    lefts = ([int(start - 1.5 * tick) for start in (400, 620.5)] for tick in range(120))
    *_, last = scenes(map(picture, lefts), replace(GEOMETRY, scroll_per_frame=1.5))
    assert (len(last.gaps), last.tick, last.scroll) == (2, 120, 1.5)


def outlined(left, top=TOP, bottom=BOTTOM):
    image = picture([left], top, bottom)
    for rows in slice(0, top), slice(bottom, 440):
        image[rows, left : left + WIDTH] = 40, 20, 50, 255
        image[rows, left + 3 : left + WIDTH - 3][3:-3] = 90, 250, 220, 255
    return image


def halved(pictures):
    half = Geometry(Rect(0, 0, 360, 256), 1 / 30, 40, 17, 12, (), False, 220, WIDTH / 2, SCROLL / 2)
    shrunk = (cv2.resize(image, (360, 256), interpolation=cv2.INTER_AREA) for image in pictures)
    return list(scenes(shrunk, half))


def test_edges_that_fall_within_a_pixel_are_placed_within_it():
    last = halved(outlined(left, TOP + 1) for left in range(721, 500, -SCROLL))[-1]
    true = np.array([501, 501 + WIDTH, TOP + 1, BOTTOM]) / 2
    assert edges(last) == [pytest.approx(true, abs=0.3)]


def test_lips_that_move_by_half_a_pixel_are_followed():
    seen = halved(outlined(720 - SCROLL * k, TOP + k, BOTTOM + k) for k in range(90))
    assert edges(seen[-1])[0][2:] == pytest.approx(((TOP + 89) / 2, (BOTTOM + 89) / 2), abs=1)


def test_a_moving_lip_that_is_hidden_moves_with_the_other():
    def covered(tick):
        image = picture([720 - SCROLL * tick], TOP + tick // 2, BOTTOM + tick // 2)
        image[120:235, 300:520] = 255
        return image

    *_, last = scenes(map(covered, range(90)))
    assert edges(last)[0][2:] == pytest.approx((TOP + 44, BOTTOM + 44), abs=1)
