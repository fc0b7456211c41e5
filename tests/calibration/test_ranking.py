"""Which input is taken for the flap, and which is tried next."""

from calibration.control.inputs import FLAP_CONTROLS, Control
from calibration.estimation.frame_period import fit_frame_period
from calibration.measuring.bird_search import Verdict
from calibration.measuring.ranking import Ranking


def test_an_input_that_has_lifted_the_bird_leads_after_any_wait_at_a_menu():
    ranking = Ranking(FLAP_CONTROLS, None)
    ranking.weigh(Verdict(Control.CLICK, True, True))
    ranking.weigh(Verdict(Control.UP, True, False))
    for control in 20 * FLAP_CONTROLS:
        ranking.weigh(Verdict(control, None, True))
    assert (ranking.order[0], ranking.promising) == (Control.CLICK, True)


def test_the_best_input_leads_a_new_life_though_it_could_not_lift_the_last_ones_dead_bird():
    ranking = Ranking(FLAP_CONTROLS, Control.SPACE)
    ranking.tried(Control.SPACE, 1)
    assert [ranking.next_to_try(0, now_s) for now_s in (1.2, 3)] == [Control.UP, Control.SPACE]


def test_the_frame_period_is_that_of_play_however_long_a_slow_menu_was_up():
    times_s = [frame / 10 for frame in range(100)] + [10 + frame / 60 for frame in range(12)]
    assert round(1 / fit_frame_period(times_s, False)) == 60
