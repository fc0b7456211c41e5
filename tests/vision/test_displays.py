"""Play through what a real display does to the picture, and the tracker on any picture at all."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.play.scoreboard import Scoreboard
from tests.marks import thorough
from vision.capture.camera import Closure, Frame
from vision.perception.tracker import Tracker
from vision.picture import Rect

# From a narrow gamut to a wide one, roughly. Columns are blue, green, red and alpha.
GAMUT = np.array([[0.91, 0.07, 0.02, 0], [0, 0.97, 0.03, 0], [0, 0.18, 0.82, 0], [0, 0, 0, 1]])


def seen_through(bench, change):
    grab, latest = bench.grab, [None, None]

    def changed(part=None):
        if (image := grab()) is not latest[0]:
            latest[:] = image, change(image)
        return part.crop(latest[1]) if part else latest[1]

    bench.grab, bench.size = changed, change(grab()).shape[1::-1]
    return bench


@pytest.mark.slow
@pytest.mark.parametrize("scale", [1.25, thorough(1.5), thorough(2)])
def test_a_stretched_window_with_shifted_colours_is_measured_and_played(scale):
    def stretched(image):
        return cv2.resize(cv2.transform(image, GAMUT), None, fx=scale, fy=scale)

    bench = seen_through(Workbench(Setup()), stretched)
    profile = calibrate_on(bench)
    assert profile.physics.gap_px == pytest.approx(100 * scale, rel=0.04)
    run = play_on(bench, profile, 20)
    assert (run.deaths, run.scores[0] >= 12) == (0, True)


@pytest.mark.slow
def test_the_essential_part_of_the_field_is_enough(profile):
    def cut(image):
        shown = np.zeros_like(image)
        profile.essential.crop(shown)[:] = profile.essential.crop(image)
        return shown

    run = play_on(seen_through(Workbench(Setup()), cut), profile, 60)
    assert (run.deaths, run.outcome.scoreboard.scores) == (0, run.scores)
    assert run.scores[0] >= 45


@pytest.fixture(scope="module")
def flight(profile):
    frames, bench = [], Workbench(Setup())
    play_on(bench, profile, 8, watchers=(lambda turn: frames.append(turn.frame),))
    return [frame.image for frame in frames if frame.image is not None]


MISHAPS = "none", "jump", "rewind", "noise", "blank", "mirror", "hidden", "frozen", "closed"


@pytest.mark.slow
@given(st.lists(st.tuples(st.sampled_from(MISHAPS), st.integers(1, 30)), max_size=8))
def test_the_tracker_keeps_its_invariants_whatever_it_is_shown(profile, flight, spells):
    tracker, scoreboard, dice = Tracker(profile.geometry), Scoreboard(), np.random.default_rng(0)
    time_s = at = tick = 0
    for mishap, length in [("none", 100), *spells]:
        at += 40 * (mishap == "jump")
        for _ in range(length):
            time_s, at = time_s + 1 / 30, at + (-1 if mishap == "rewind" else 1)
            image = flight[at % len(flight)]
            frame = {
                "noise": lambda t, i: Frame(t, dice.integers(0, 256, i.shape, np.uint8)),
                "blank": lambda t, i: Frame(t, np.zeros_like(i)),
                "mirror": lambda t, i: Frame(t, cv2.flip(i, 0)),
                "hidden": lambda t, _: Frame(t, hidden=True),
                "frozen": lambda t, _: Frame(t),
                "closed": lambda t, _: Frame(t, closed=Closure.CRASHED),
            }.get(mishap, Frame)(time_s, image)
            scene = tracker.see(frame)
            tracker.study()
            scoreboard.add(scene)
            assert scene.tick >= tick
            assert all(gap.left < gap.right and gap.top < gap.bottom for gap in scene.gaps)
            assert not (mishap in ("hidden", "closed") and scene.ending and scene.ending.died)
            tick = scene.tick
    assert scoreboard.scores and sum(scoreboard.scores) <= time_s + len(spells)


@pytest.mark.parametrize("waits_s", [0, 0.016], ids=["by the pixel", "tied to the display"])
def test_a_small_field_is_polled_by_itself_unless_that_saves_no_time(waits_s):
    bench, wholes = Workbench(Setup(margin_px=400)), []
    grab, rig = bench.grab, bench.rig()

    def timed(part=None):
        wholes.append(not part)
        bench.sleep(waits_s or (0.0002 if part else 0.002))
        return grab(part)

    bench.grab = timed
    rig.camera.watch(Rect(*bench.cabinet.field))
    while bench.now() < 8:
        rig.next_frame()
    assert all(wholes[-50:]) if waits_s else np.mean(wholes[-50:]) < 0.6
