"""The ways back from a death, on the virtual clock."""

from dataclasses import replace
from itertools import pairwise
from statistics import median

import cv2
import pytest

from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bundled_game.cabinet import Page
from bundled_game.design import (
    BIRD,
    BUTTON,
    FLAP,
    NOTHING,
    Death,
    Entrance,
    Face,
    LifeCycle,
    Start,
    Style,
    Trigger,
    Wiring,
)
from bundled_game.world import Stage
from calibration.control.guard import ELSEWHERE
from calibration.control.inputs import FLAP_CONTROLS, Control, Spot
from calibration.control.restart import PACE_S, STEP_S, Restarter
from calibration.control.rig import HOLD_S
from calibration.measuring.probe import find_flap
from tests.calibration.test_clones import ROOMY, bench_for, played
from tests.marks import thorough
from vision.errors import UserError
from vision.perception.menus import find_buttons, thumbnail
from vision.perception.view import View
from vision.picture import Rect

WAYS_OUT = "Exit", "Share", "Hard mode", "Settings"


def dead(cycle):
    bench = bench_for(cycle=cycle)
    bench.world.start()
    bench.sleep(3)
    return bench


@pytest.mark.parametrize("face", list(Face))
@pytest.mark.parametrize("way_on", ["Play", "Retry"])
@pytest.mark.parametrize("way_out", WAYS_OUT)
def test_the_way_in_comes_first_and_no_way_out_is_offered(face, way_on, way_out):
    bench = dead(LifeCycle(restart=BUTTON, way_on=way_on, buttons=(way_out, way_on), face=face))
    points = [
        box.point(0.5, 0.5)
        for box in find_buttons(View.of(*[bench.grab()] * 2, Rect(0, 0, *bench.size)), None)
    ]
    assert bench.cabinet.buttons[way_on].collidepoint(points[0])
    assert not any(map(bench.cabinet.buttons[way_out].collidepoint, points))


def by_button(*buttons, **traits):
    return LifeCycle(restart=BUTTON, way_on=buttons[0], buttons=buttons, **traits)


@pytest.mark.slow
@pytest.mark.parametrize(
    "cycle",
    [
        thorough(by_button("Retry", "Share", face=Face.BARE_ICON, title=BUTTON)),
        by_button("Aloita", "Exit", entrance=Entrance.FADE),
        thorough(by_button("Play", "Share", entrance=Entrance.SLIDE, lock_s=2)),
        by_button("OK", notice=True, title="r", back_to_title=True),
        thorough(LifeCycle(restart=BIRD)),
    ],
    ids=["an arrow alone", "an unknown word fades in", "slides in", "three steps", "the bird"],
)
def test_odd_ways_back_are_found_and_used(cycle):
    bench = bench_for(replace(ROOMY, reach_up=75), cycle=cycle)
    _, run = played(bench, 14)
    assert run.deaths >= 2
    assert (bench.cabinet.misclicks, bench.rig().needs_relaunch) == (0, False)


@pytest.mark.slow
def test_a_dead_bird_that_still_flaps_is_restarted():
    rules = replace(ROOMY, reach_up=75, flaps_after_death=True)
    bench = bench_for(rules, cycle=LifeCycle(restart="r"))
    bench.world.start()
    while bench.now() < 4:
        bench.world.bird_y = 100
        bench.sleep(0.1)
    bench.sleep(2)
    profile = calibrate_on(bench)
    assert bench.now() < 90
    assert play_on(bench, profile, 22).deaths >= 2


@pytest.mark.slow
def test_a_wrong_flap_is_searched_for_again_once_it_has_brought_no_flight(monkeypatch):
    bench = bench_for(wiring=Wiring(("click",)), cycle=LifeCycle(start=Start.AT_ONCE, restart="r"))
    found_s, down, up = [], bench.down, bench.up

    def mistaken_at_first(rig, restarter, candidates):
        finding = find_flap(rig, restarter, candidates)
        found_s.append(bench.now())
        restarter.flap = finding.flap if found_s[1:] else Control.UP
        return replace(finding, flap=restarter.flap)

    def heard(control):
        """The mistake seems right for a moment."""
        seems_right = found_s and bench.now() < found_s[0] + 1.5 and control is Control.UP
        return Control.CLICK if seems_right else control

    bench.down = lambda control, point: down(heard(control), point or (250, 200))
    bench.up = lambda control, **how: up(heard(control), **how)
    monkeypatch.setattr("calibration.measuring.procedure.find_flap", mistaken_at_first)
    assert calibrate_on(bench).controls.flap is Control.CLICK


def test_a_letter_that_the_screen_asks_for_is_pressed():
    bench = bench_for(cycle=LifeCycle(restart="s"))
    grab = bench.grab

    def prompting(part=None):
        if bench.world.stage is not Stage.OVER or (image := grab()) is None:
            return grab(part)
        image = cv2.putText(image.copy(), "Press S to retry", (40, 480), 0, 0.8, (0, 0, 0), 2)
        return part.crop(image) if part else image

    bench.grab = prompting
    assert Control.S in calibrate_on(bench).controls.restart


def test_a_game_that_nothing_restarts_is_launched_again_and_then_with_no_search():
    bench = bench_for(replace(ROOMY, reach_up=75), cycle=LifeCycle(restart=NOTHING))
    _, run = played(bench, 15)
    assert run.deaths >= 2
    assert {control for s, control in bench.sent if s > run.outcome.started_s} <= {*FLAP_CONTROLS}


def test_a_game_that_is_out_of_sight_is_not_ended():
    bench = bench_for()
    rig = bench.rig()
    rig.next_frame()
    bench.hidden = True
    assert (rig.relaunch(), bench.closed) == (False, None)


def test_poor_lives_are_followed_by_a_rest_in_which_timers_run_out(profile):
    bench, dead_s = Workbench(Setup()), [0.0]

    def spoil(turn):
        if bench.world.stage is Stage.OVER:
            dead_s.append(bench.cabinet.stage_s)
        bench.deaf = max(dead_s) < 3 and bench.cabinet.stage_s > 1 and bench.truths[-1].alive

    assert play_on(bench, profile, 22, watchers=(spoil,)).scores[2] >= 5


@pytest.mark.slow
@pytest.mark.parametrize(("way_on", "first"), [("RESTART", True), ("Go on", False)])
def test_the_button_that_restarts_is_clicked_and_no_other(way_on, first):
    buttons = (way_on, "Exit") if first else ("Exit", way_on)
    cycle = LifeCycle(restart=BUTTON, way_on=way_on, buttons=buttons)
    bench = bench_for(cycle=cycle, style=Style(margins=(60, 40, 60, 50)))
    (spot,) = [step for step in calibrate_on(bench).controls.restart if isinstance(step, Spot)]
    bench.sleep(1)
    assert bench.cabinet.buttons[way_on].collidepoint(spot.point)
    assert bench.cabinet.misclicks == 0


@pytest.mark.parametrize("retitled", [True, False])
def test_nothing_is_pressed_once_a_click_has_led_elsewhere(retitled):
    cycle = LifeCycle(restart=BUTTON, way_on="None", buttons=("Play",))
    bench = bench_for(cycle=cycle, style=Style(decoy=True))
    if not retitled:
        bench.title = lambda: "Game"
    with pytest.raises(UserError, match=ELSEWHERE):
        calibrate_on(bench)
    assert (bench.cabinet.page, bench.sent[-1][1]) == (Page.ELSEWHERE, Control.CLICK)
    assert bench.cabinet.misclicks == 1


def test_restart_keys_come_only_while_dead_and_a_reload_last():
    bench = bench_for(cycle=LifeCycle(restart="f5"))
    assert Control.F5 in calibrate_on(bench).controls.restart
    sent = [control for _, control in bench.sent]
    assert {Control.ENTER, Control.R, Control.CLICK} <= set(sent[: sent.index(Control.F5)])
    for time_s, control in bench.sent:
        assert control in FLAP_CONTROLS or not bench.truths[int(time_s * 30)].alive


@pytest.mark.slow
@pytest.mark.parametrize(
    "cycle",
    [
        LifeCycle(title="enter", start=Start.COUNTDOWN, restart="enter", restart_kills=True),
        LifeCycle(start=Start.AT_ONCE, death=Death.SILENT),
        thorough(LifeCycle(start=Start.AT_ONCE, death=Death.RELOAD)),
        LifeCycle(start=Start.AT_ONCE, death=Death.EXIT),
        thorough(
            LifeCycle(
                title=BUTTON, death=Death.DIALOG, lock_s=2, back_to_title=True, buttons=("Play",)
            )
        ),
    ],
    ids=["countdown", "silent", "reload", "exit", "two steps"],
)
def test_every_death_is_seen_and_followed_by_a_life(cycle):
    bench = bench_for(replace(ROOMY, reach_up=75), cycle=cycle)
    _, run = played(bench, 20)
    assert run.deaths >= 2
    assert run.outcome.scoreboard.deaths == pytest.approx(run.deaths, abs=1)


def test_play_finds_a_way_back_that_the_profile_does_not_know(profile):
    bench = Workbench(Setup(restart=Control.R))
    bench.world.start()
    bench.sleep(3)
    assert bench.world.stage is Stage.OVER
    assert play_on(bench, profile, 15).scores >= [3]


def test_blind_flaps_slow_down_when_they_bring_no_life_and_then_speed_up_again():
    bench = bench_for()
    bench.deaf, rig = True, bench.rig()
    restarter = Restarter(rig, Control.SPACE)
    while bench.now() < 3 * PACE_S:
        restarter.advance(rig.next_frame(), None)
    waits_s = [[], [], []]
    for (time_s, control), (next_s, _) in pairwise(bench.sent):
        if control is Control.SPACE and 1 < time_s % PACE_S < PACE_S - 1:
            waits_s[int(time_s // PACE_S)].append(next_s - time_s)
    assert list(map(median, waits_s)) == pytest.approx([STEP_S, 2 * STEP_S, STEP_S], abs=0.08)


def test_a_click_is_let_go_before_another_button_takes_the_place_of_its_own():
    cycle = by_button("Play", "Settings", title="enter", back_to_title=True, lock_s=0)
    bench = bench_for(cycle=cycle, wiring=Wiring(("click",), Trigger.HELD))
    bench.cabinet.page = Page.GAME
    bench.world.start()
    bench.sleep(3)
    rig, point = bench.rig(), bench.cabinet.buttons["Play"].center
    assert rig.press(Spot.at(point, thumbnail(rig.next_frame().image, point)), HOLD_S)
    for _ in range(9):
        rig.next_frame()
    assert (bench.cabinet.page, bench.cabinet.misclicks) == (Page.TITLE, 0)
    assert bench.cabinet.buttons["Settings"].collidepoint(point)


def test_a_title_is_not_launched_again_for_ignoring_the_wrong_flap():
    bench = bench_for(cycle=LifeCycle(title=FLAP, restart=NOTHING), wiring=Wiring(("space",)))
    rig = bench.rig()
    restarter, rig.needs_relaunch = Restarter(rig, Control.CLICK), True
    restarter.keys = FLAP_CONTROLS
    while bench.world.stage is not Stage.FLYING and not bench.closed and bench.now() < 15:
        restarter.advance(rig.next_frame(), None)
    assert bench.world.stage is Stage.FLYING
