"""Deaths of kinds that the bundled game does not show, from made-up sightings."""

from dataclasses import replace

import pytest

from bot.interface import Decision, Moment
from calibration.estimation.segments import SegmentBuffer
from vision.perception.lives import Lives
from vision.picture import Rect
from vision.scene import Bird, Gap, Geometry, Phase, Scene

LOOK = Geometry(Rect(0, 0, 288, 430), 1 / 30, 74, 34, 24, climb=(-9, -17, -24, -30))
ARC = [200 + sum(range(-9, k - 9)) for k in range(19)]
FALL = list(range(200, 400, 10))
BOB = [200 + 4 * abs(k % 16 - 8) for k in range(90)]


def watch(heights, shift=None, gap=None, geometry=LOOK):
    lives, endings = Lives(geometry), []
    for tick, y in enumerate(heights):
        bird = None if y is None else Bird(74, y, 34, 24)
        gaps = (Gap(1, 150 - 4 * tick, 202 - 4 * tick, *gap),) if gap else ()
        if ending := lives.see(tick / 30, tick, bird, gaps, shift):
            endings.append(ending)
    return lives, endings


def test_a_bird_bobbing_in_a_menu_is_not_playing():
    assert watch(BOB, shift=4)[0].phase is Phase.WAITING


@pytest.mark.parametrize("after", [390, None], ids=["lies still", "vanishes"])
def test_a_death_with_the_pipes_still_scrolling_is_dated_back(after):
    lives, (ending,) = watch(ARC * 2 + FALL + [after] * 40, shift=4)
    assert lives.phase is Phase.DEAD
    # From the climb of the last flap, which began at tick 19, to the end of the fall.
    assert 19 < ending.earliest_tick < 28
    assert ending.latest_tick == 57


@pytest.mark.parametrize(("gap", "deaths"), [((130, 360), 0), ((130, 230), 1)])
def test_a_bird_held_level_is_on_the_ground_only_below_every_gap(gap, deaths):
    assert len(watch(ARC * 2 + FALL[:12] + [310] * 50, shift=4, gap=gap)[1]) == deaths


def test_a_silent_return_to_the_menu_is_a_death():
    _, (ending,) = watch(ARC + FALL + BOB)
    assert (ending.died, ending.latest_tick) == (True, 38)


def test_a_bird_above_the_window_is_still_alive():
    climb = [y - 45 * flap for flap in range(4) for y in ARC[:9]]
    lives, endings = watch(climb + [None] * 45 + FALL, shift=4)
    assert (lives.phase, endings) == (Phase.PLAYING, [])


@pytest.mark.parametrize(("gap", "score"), [((130, 230), 1), ((250, 350), 0)])
def test_only_a_pipe_flown_through_counts(gap, score):
    assert watch(ARC * 3, shift=4, gap=gap)[0].score == score


def test_a_pipe_that_is_leaving_the_field_and_shows_no_scroll_is_counted_and_can_kill():
    assert watch(ARC * 3, gap=(130, 230))[0].score == 1
    lives, _ = watch([*FALL[::-1], *ARC[1:9]], gap=(215, 330))
    assert lives.wait(1.5, hidden=False)


@pytest.mark.parametrize(("step", "deaths"), [(4, 0), (0, 1)], ids=["it leaves", "it stands"])
def test_a_pipe_that_pauses_and_then_shows_no_scroll_has_halted_unless_it_leaves(step, deaths):
    lives, left, endings = Lives(LOOK), 140, []
    for tick, y in enumerate(ARC * 2):
        shift = 4 if tick < 25 else 0 if tick < 27 else None
        left -= step if shift is None else shift
        gaps = (Gap(1, left, left + 52, 130, 230),)
        endings.append(lives.see(tick / 30, tick, Bird(74, y, 34, 24), gaps, shift))
    assert sum(map(bool, endings)) == deaths


def test_a_bird_that_sinks_on_through_a_pipe_died_there_and_did_not_pass_it():
    # It meets the upper pipe at tick 17, and is level with the gap as the pipe goes by.
    sinking = [190 + 3 * k for k in range(60)]
    _, (ending,) = watch(ARC[:15] + sinking, shift=4, gap=(215, 330))
    assert (ending.score, ending.latest_tick) == (0, 17)


@pytest.mark.parametrize(("gap", "dead"), [((215, 330), True), ((130, 245), False)])
def test_a_frozen_picture_is_a_death_only_with_the_bird_against_a_pipe(gap, dead):
    lives, _ = watch(ARC[:9] * 2, shift=4, gap=gap)
    assert bool(lives.wait(1.5, hidden=False)) == dead


def test_a_landing_is_a_death_however_soon_the_next_life_begins():
    heights = ARC + FALL + [392, 392, 350, 300] + ARC
    _, (ending,) = watch(heights, geometry=replace(LOOK, floor=404))
    assert (ending.died, ending.latest_tick) == (True, 38)


def stretches(heights, shift):
    lives, segments = Lives(LOOK), SegmentBuffer()
    for tick, y in enumerate(heights):
        bird = None if y is None else Bird(74, y, 34, 24)
        ending = lives.see(tick / 30, tick, bird, (), shift)
        scene = Scene(tick / 30, tick, lives.phase, bird, (), 0, ending=ending)
        scene = replace(scene, unsure_ticks=lives.unsure_ticks(tick))
        if stretch := segments.add(Moment(scene, Decision(), None)):
            yield stretch


@pytest.mark.parametrize(
    ("after", "shift"),
    [([None] * 99, 4), ([230] * 99, 4), (FALL + BOB * 2, None)],
    ids=["vanishes", "sticks in the air", "returns to the menu"],
)
def test_nothing_counts_as_survived_that_a_late_death_is_dated_back_to(after, shift):
    flaps = [y - 170 for y in ARC] if after[0] is None else ARC
    *survived, fatal = stretches(flaps * 12 + after, shift)
    assert survived[-1].moments[-1].scene.tick < fatal.death.earliest_tick
    assert len(fatal.lived) >= 45


def test_a_menus_animation_is_not_learned_as_part_of_the_next_life():
    false_start = ARC[:6] + [ARC[5]] * 60
    first, *_ = stretches(false_start + ARC * 9 + FALL + [390] * 40, None)
    assert first.moments[0].scene.tick >= len(false_start)


DROP = [200 + k * (k + 1) / 2 for k in range(19)]


def test_a_life_with_no_flap_is_noticed_as_the_bird_drops():
    assert watch([200] * 15 + DROP[:14])[0].phase is Phase.PLAYING
    _, (ending,) = watch([200] * 15 + DROP + [DROP[-1]] * 30)
    assert (ending.died, ending.score, ending.latest_tick) == (True, 0, 33)


@pytest.mark.parametrize(("shift", "deaths"), [(4, 2), (None, 1)], ids=["scrolls", "stands"])
def test_a_bird_that_is_put_back_and_falls_at_once_lives_only_in_a_scroll(shift, deaths):
    lying = [390] * 40
    assert len(watch(ARC * 2 + FALL + lying + DROP + lying, shift)[1]) == deaths


def test_a_dead_bird_that_hangs_and_then_falls_dies_once():
    lives, endings = Lives(LOOK), []
    for tick, y in enumerate(ARC * 2 + [200] * 25 + DROP + [DROP[-1]] * 30):
        endings.append(lives.see(tick / 30, tick, Bird(74, y, 34, 24), (), 4 * (tick < 38)))
    assert sum(map(bool, endings)) == 1


def test_a_piece_of_a_board_that_slides_down_is_no_life():
    lives = Lives(LOOK)
    for tick, y in enumerate([200] * 15 + DROP):
        lives.see(tick / 30, tick, Bird(74, y, 41, 12), (), None)
    assert lives.phase is Phase.WAITING


def test_lettering_does_not_stand_in_for_a_bird_that_has_vanished():
    _, (ending,) = watch(ARC * 2 + [None] * 6 + [122, 119] + [119] * 26, shift=4)
    assert (ending.died, ending.latest_tick) == (True, 37)
