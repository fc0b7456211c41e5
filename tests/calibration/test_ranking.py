"""Which input is taken for the flap, and which is tried next."""

import pytest

from calibration.control.inputs import FLAP_CONTROLS, Control
from calibration.estimation.frame_period import fit_frame_period
from calibration.measuring.bird_search import Verdict
from calibration.measuring.ranking import Ranking


@pytest.mark.parametrize("seen", [None, Control.CLICK])
def test_an_input_that_has_lifted_the_bird_leads_after_any_wait_at_a_menu(seen):
    ranking = Ranking(FLAP_CONTROLS, seen)
    if not seen:
        ranking.weigh(Verdict(Control.CLICK, True, True))
    ranking.weigh(Verdict(Control.UP, True, False))
    for control in 20 * FLAP_CONTROLS:
        ranking.weigh(Verdict(control, None, True))
    assert (ranking.order[0], ranking.promising) == (Control.CLICK, True)


def test_the_best_input_leads_a_new_life_though_it_could_not_lift_the_last_ones_dead_bird():
    ranking = Ranking(FLAP_CONTROLS, Control.SPACE)
    ranking.tried(Control.SPACE, 1)
    assert [ranking.next_to_try(0, now_s) for now_s in (1.2, 3)] == [Control.UP, Control.SPACE]


def test_one_false_rise_does_not_keep_the_other_inputs_from_lives_with_time_for_one():
    ranking, leaders = Ranking(FLAP_CONTROLS, None), []
    ranking.weigh(Verdict(Control.SPACE, True, True))
    for now_s in range(4):
        leaders.append(ranking.next_to_try(0, now_s))
        ranking.tried(leaders[-1], now_s)
        ranking.weigh(Verdict(leaders[-1], None, True))
    assert leaders == [Control.SPACE, Control.SPACE, Control.UP, Control.CLICK]


def test_an_input_that_a_lift_has_followed_is_repeated_before_its_verdict():
    ranking = Ranking(FLAP_CONTROLS, None)
    ranking.tried(Control.UP, 1)
    assert [ranking.next_to_try(lifted_s, 1.3) for lifted_s in (0.5, 1.1)] == ["space", "up"]


def test_the_frame_period_is_that_of_play_however_long_a_slow_menu_was_up():
    times_s = [frame / 10 for frame in range(100)] + [10 + frame / 60 for frame in range(12)]
    assert round(1 / fit_frame_period(times_s, False)) == 60
