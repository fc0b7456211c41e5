"""Acting on a glance at the bird must see what the whole picture would show."""

import numpy as np
import pytest

from benchmarks.accuracy import compare
from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.agents.q.agent import QAgent
from bot.planning.solver import Solver
from bot.play.outcome import Limits
from bot.play.playing import play
from tests.marks import thorough
from vision.picture import Rect


class Spy(QAgent):
    def __init__(self, profile):
        super().__init__(Solver(profile))
        self.pairs = []

    def decide(self, scene, picture):
        self._acted_on = scene
        return super().decide(scene, picture)

    def study(self, scene, is_late):
        if scene is not self._acted_on:
            self.pairs.append((self._acted_on, scene))
        super().study(scene, is_late)


@pytest.mark.slow
@pytest.mark.parametrize("setup", [Setup(dropped=0.02), thorough(Setup(scale=1.6, margin_px=30))])
def test_most_frames_are_foreseen_and_as_they_turn_out_to_be(profile, setup):
    bench = Workbench(setup)
    profile = profile if setup.scale == 1 else calibrate_on(bench)
    agent = Spy(profile)
    outcome = play(bench.rig(), profile, agent, Limits(12))
    assert len(agent.pairs) > 0.75 * outcome.frames > 200
    assert all(foreseen.tick == seen.tick for foreseen, seen in agent.pairs)
    errors = compare([foreseen for foreseen, _ in agent.pairs], bench.truths, 288 * setup.scale)
    assert min(len(errors.bird), len(errors.gap)) > 150
    assert max(np.max(errors.bird), np.percentile(errors.gap, 99)) <= 2 * setup.scale


def test_a_frame_that_has_passed_is_completed_with_the_next():
    bench, strip = Workbench(Setup()), Rect(40, 0, 60, 512)
    camera = bench.rig().camera
    for _ in range(12):
        camera.next(bench.now() + 1)
    first = camera.next(bench.now() + 1, strip)
    whole = camera.complete()
    assert (first.image, whole.time_s) == (None, first.time_s)
    assert np.array_equal(strip.crop(whole.image), first.strip)
    second = camera.next(bench.now() + 1, strip)
    bench.sleep(0.04)
    assert camera.complete().time_s == pytest.approx(second.time_s + 0.04)


def test_play_is_seen_at_its_full_rate_straight_after_a_menu_that_seldom_changes():
    bench, blank = Workbench(Setup()), np.zeros((512, 288, 4), np.uint8)
    bench.grab = lambda part=None: blank + int(bench.now() * (10 if bench.now() < 2 else 60)) % 256
    camera, times_s = bench.rig().camera, []
    while bench.now() < 2.5:
        times_s.append(camera.next(bench.now() + 1).time_s)
    assert sum(time_s >= 2 for time_s in times_s) >= 29


def test_a_frame_that_cannot_be_vouched_for_is_never_given_whole():
    bench = Workbench(Setup())
    camera = bench.rig().camera
    frames = [camera.next(bench.now() + 1) for _ in range(12)]
    assert camera.next(bench.now() + 1, Rect(40, 0, 60, 512)).strip is not None
    bench.vouches = lambda: False
    assert not camera.complete().is_new
    assert camera.latest is frames[-1].image


def test_where_every_grab_is_slow_there_is_one_for_each_frame(profile):
    bench, parts = Workbench(Setup()), []
    grab = bench.grab

    def slow_grab(part=None):
        parts.append(part)
        bench.sleep(0.004)
        return grab(part)

    bench.grab = slow_grab
    assert play_on(bench, profile, 8).deaths == 0
    assert any(parts)
    assert not any(parts[-100:])
