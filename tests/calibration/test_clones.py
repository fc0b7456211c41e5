"""Games unlike the classic one, on the virtual clock: calibrated and played with nothing given."""

import math
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import variety
from benchmarks.virtual import calibrate_on, calibration_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.play.restarts import GameChanged
from bundled_game.design import Design, Style, Timing, Trigger, Wiring
from bundled_game.rules import Flight, Ground, Rules
from bundled_game.themes import THEMES
from calibration.control.inputs import Control
from tests.marks import thorough
from vision.scene import Phase

ROOMY = Rules(gap=130, spacing=220, largest_shift=70)


def bench_for(rules=ROOMY, **parts):
    return Workbench(Setup(design=Design(rules, **parts)))


def played(bench, duration_s=20):
    profile = calibrate_on(bench)
    return profile, play_on(bench, profile, duration_s)


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, *map(thorough, range(2, 6))])
def test_a_fixed_sample_of_random_games(seed):
    result = variety.attempt(seed, pipes=10, deaths=2)
    assert (result.fault, result.misclicks) == ("", 0)
    assert (result.missed_deaths, result.false_deaths) == (0, 0)
    assert result.calibration_s < 90


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes",
    [
        {"flight": Flight.EASED, "flap": -5, "gravity": 4, "fall_cap": 4},
        thorough({"flight": Flight.JUMP, "flap": -35}),
        {"extra_gap": 60, "extra_spacing": 120, "missing_half": 0.3},
        {"ground": Ground.PAINT},
        thorough({"pipe_width": 125, "spacing": 300, "width": 420}),
    ],
    ids=["eased and steady", "jump", "uneven course", "painted ground", "wide pipes"],
)
def test_flights_and_courses_are_flown_without_training(changes):
    # The network can take a lone half for a building if it is plain.
    style = Style((THEMES["dusk"],), plain_pipes="missing_half" not in changes)
    bench = bench_for(replace(ROOMY, **changes), style=style)
    _, run = played(bench)
    assert (run.deaths, run.scores >= [6]) == (0, True)
    # The run may end on the very frame of a pass, which a pixel's error moves by one.
    bench.sleep(bench.cabinet.frame_s)
    assert run.outcome.scoreboard.scores in (run.scores, [bench.world.score])


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(227, id="pipes behind a card"),
        thorough(5093, id="slow bird by a decoy"),
        thorough(5097, id="small eased flap"),
        thorough(5133, id="bird by a margin"),
        thorough(6020, id="large wings in a menu"),
        pytest.param(6066, id="a flap that only checks the fall"),
        thorough(8004, id="buttons that appear under a click"),
        thorough(7122, id="a button that brings a new skin"),
        pytest.param(8655, id="half a second of life, and a click that also restarts"),
        thorough(8859, id="half a second of life, and the second key"),
    ],
)
def test_games_that_hide_the_bird_or_the_way_in_are_calibrated(seed):
    bench = variety.draw(seed, is_plain=True)
    layout, truth = calibrate_on(bench).layout, bench.truths[-1]
    assert layout.bird_x_px == pytest.approx(truth.bird_x, abs=4)
    assert bench.cabinet.misclicks == 0


@pytest.mark.slow
@pytest.mark.parametrize("seed", [9016, thorough(9019)])
def test_each_input_gets_its_turn_where_a_life_has_time_for_only_two(seed):
    profile = calibration_on(variety.draw(seed), is_rough=True).profile
    assert profile.controls.flap is Control.SPACE


@pytest.mark.thorough
def test_clouds_and_soil_at_pipe_speed_are_no_part_of_any_pipe():
    rules = replace(ROOMY, spacing=170, missing_half=0.3, ground=Ground.PAINT)
    bench = bench_for(rules, style=Style((THEMES["dusk"],), parallax=(1, 0.25, 0.5)))
    profile, errors = calibrate_on(bench), {}

    def compare(turn):
        for pipe in bench.world.pipes:
            if turn.scene.fresh and 100 < pipe.left < 110:
                (gap,) = [gap for gap in turn.scene.gaps if abs(gap.left - pipe.left) < 9]
                bottom = pipe.gap_top + pipe.gap if pipe.lower else profile.layout.floor_px
                errors[gap.number] = gap.top - pipe.gap_top * pipe.upper, gap.bottom - bottom

    run = play_on(bench, profile, 70, watchers=(compare,))
    assert run.outcome.scoreboard.scores == run.scores >= [40]
    assert max(abs(error) for lips in errors.values() for error in lips) <= 3


def test_a_scroll_of_half_a_working_pixel_a_frame_is_counted_once():
    rules = replace(ROOMY, gravity=0.06, flap=-2.3, fall_cap=2.5, scroll=0.6, spacing=150)
    theme = replace(THEMES["day"], pipe="#0a0a18")
    bench = bench_for(rules, style=Style((theme,), scale=1.5), fps=120)
    assert calibrate_on(bench).physics.scroll_px_s == pytest.approx(108, abs=1)


@pytest.mark.parametrize("moved_px", [thorough(-17), 17])
def test_a_bird_that_starts_in_another_column_is_followed(profile, moved_px):
    bench, scenes = Workbench(Setup(Rules(bird_x=Rules.bird_x + moved_px))), []
    watchers = (lambda turn: scenes.append(turn.scene),)
    run = play_on(bench, profile, 20, watchers=watchers)
    assert scenes[-1].column_offset == pytest.approx(moved_px, abs=2)
    assert run.deaths == 0


@pytest.mark.parametrize("moved_px", [-32, thorough(32)])
def test_a_bird_that_starts_a_whole_width_away_is_found_by_the_network(profile, moved_px):
    bench, scenes = Workbench(Setup(Rules(bird_x=Rules.bird_x + moved_px))), []
    run = play_on(bench, profile, 12, watchers=(lambda turn: scenes.append(turn.scene),))
    assert scenes[-1].column_offset == pytest.approx(moved_px, abs=2)
    assert max(run.scores) >= 3


@pytest.mark.slow
@pytest.mark.parametrize("fps", [thorough(40), 50])
def test_a_game_that_is_slower_than_its_display_is_counted_in_its_own_steps(fps):
    pace = 30 / fps
    rules = Rules(pace**2 * Rules.gravity, pace * Rules.flap, pace * Rules.fall_cap, scroll=2)
    bench = Workbench(Setup(rules=rules, fps=fps, display_hz=60))
    profile = calibrate_on(bench)
    assert profile.physics.frame_s == pytest.approx(1 / fps, rel=0.01)
    assert len(play_on(bench, profile, 30).scores) == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "timing"),
    [
        (replace(ROOMY, pipe_ticks=2), {}),
        thorough(ROOMY, {"timing": Timing.BY_CLOCK, "fps_jitter": 0.4, "fps_drift": 0.25}),
        (ROOMY, {"timing": Timing.MIXED, "fps_jitter": 0.3, "fps_drift": 0.15}),
    ],
    ids=["pipes on their own timer", "by the clock", "mixed"],
)
def test_each_way_of_keeping_time_is_flown(rules, timing):
    bench, scenes = bench_for(rules, **timing), []
    watchers = (lambda turn: scenes.append(turn.scene),)
    assert play_on(bench, calibrate_on(bench), 15, watchers=watchers).deaths == 0
    assert scenes[-1].arrears[1] == pytest.approx(ROOMY.scroll * (rules.pipe_ticks - 1), abs=0.3)


@pytest.mark.parametrize(("ground", "floor_px"), [(Ground.DEADLY, 404), (Ground.NONE, 512)])
def test_a_rough_calibration_hands_over_a_life_in_mid_flight(ground, floor_px):
    bench = bench_for(replace(ROOMY, ground=ground))
    calibration = calibration_on(bench, is_rough=True)
    profile = calibration.profile
    assert (profile.layout.floor_px, bench.now() < 11) == (pytest.approx(floor_px, abs=2), True)
    life = bench.world.lives
    play_on(bench, profile, 12, train=True, pilot=calibration.pilot)
    assert (bench.world.lives, bench.truths[-1].alive) == (life, True)
    assert not calibration.pilot.has_bird


@pytest.mark.slow
@pytest.mark.parametrize("seed", [9529, 9524], ids=["to the bird", "to the lower pipes"])
def test_a_field_under_still_scenery_is_not_narrowed(seed):
    bench = variety.draw(seed)
    field = calibration_on(bench, is_rough=True).profile.layout.field_px
    true = bench.cabinet.field
    assert (field.top, field.width) == pytest.approx((true.top, true.width), abs=4)
    # A field that no profile can hold makes calibration start over.
    assert bench.now() < 12


def test_play_takes_no_bird_over_inside_a_pipe_that_it_cannot_see():
    bench = bench_for(replace(ROOMY, pipe_width=125, spacing=300, width=420))
    calibration, world = calibration_on(bench, is_rough=True), bench.world
    life, pilot, trial = world.lives, calibration.pilot, calibration.pilot._trial
    while not any(0 < world.bird_x - pipe.left < 10 for pipe in world.pipes):
        trial.fly(0.01)
    inside, pipe = [], world.pipes[0]

    def watch(turn):
        if pipe in world.pipes and world.bird_x - pipe.left < 125:
            inside.append(pilot.has_bird)
        if turn.sent and turn.scene.phase is Phase.PLAYING:
            assert turn.pressed_s is not None

    play_on(bench, calibration.profile, 2.5, watchers=(watch,), pilot=pilot)
    assert (set(inside), pilot.has_bird) == ({True}, False)
    assert (world.lives, bench.truths[-1].alive) == (life, True)


@pytest.mark.slow
def test_an_additive_flap_is_measured():
    profile, run = played(bench_for(replace(ROOMY, flight=Flight.ADDITIVE, flap=-11, gap=150)))
    assert profile.physics.boost_px == pytest.approx(11, abs=1)
    assert max(run.scores) >= 8


@pytest.mark.thorough
def test_a_flap_that_only_a_dive_weakens_is_learned_from_uneven_frames():
    flight = Rules(0.48, -16, 30, 2.4, flight=Flight.ADDITIVE, fastest_climb=0.48)
    rules = replace(flight, gap=117, spacing=240, width=384, bird_x=169, largest_shift=250)
    bench = Workbench(Setup(design=Design(rules, fps=60), display_hz=48, display_jitter=0.4))
    calibration = calibration_on(bench, is_rough=True)
    run = play_on(bench, calibration.profile, 30, train=True, pilot=calibration.pilot)
    physics = run.profile.physics
    assert physics.boost_px / physics.frame_s == pytest.approx(16 * 60, rel=0.1)
    assert physics.rise(physics.apex_frames) == pytest.approx(65, abs=5)
    assert physics.rise(physics.flight_frames) < 40


@pytest.mark.slow
def test_a_flap_that_only_adds_to_a_climb_is_learned():
    bench = bench_for(replace(ROOMY, flight=Flight.STACKED, largest_shift=140))
    run = play_on(bench, calibrate_on(bench), 60, train=True)
    physics = run.profile.physics
    assert (physics.stops_fall, physics.boost_px) == (True, pytest.approx(9, abs=1.5))
    assert max(run.scores) >= 20


@pytest.mark.thorough
def test_a_jump_with_a_steady_fall_is_not_taken_for_a_flap_that_adds_speed():
    bench = variety.draw(9037)
    profile, pilot = (measured := calibration_on(bench, is_rough=True)).profile, measured.pilot
    run = play_on(bench, profile, 40, train=True, pilot=pilot)
    assert (run.profile.physics.boost_px, run.deaths) == (0, 0)


@pytest.mark.thorough
def test_lost_presses_do_not_make_a_flap_additive():
    bench = variety.draw(6054, is_plain=True)
    profile = calibrate_on(bench)
    umpire = variety.Umpire(bench, math.inf, pipes=0, deaths=8)
    run = play_on(bench, profile, 45, train=True, watchers=(umpire,))
    assert (run.deaths >= 5, run.profile.physics.boost_px) == (True, 0)


@pytest.mark.thorough
def test_an_eased_flap_is_left_to_climb_and_a_late_pipe_is_met():
    bench = variety.draw(6050, is_plain=True)
    _, run = played(bench, 45)
    assert run.deaths == 0
    sent_s = [time_s for time_s, _ in bench.sent if time_s > run.lives[-1].began_s + 1]
    assert np.diff(sent_s).min() > 0.15


@pytest.mark.slow
def test_a_cooldown_is_learned():
    bench = bench_for(replace(ROOMY, cooldown_ticks=7, largest_shift=100))
    profile = calibrate_on(bench)
    run = play_on(bench, profile, 45, train=True)
    assert 4 < run.profile.physics.cooldown_s * 30 < 10
    assert max(run.scores) >= 15


def test_a_game_that_speeds_up_and_drifts_is_followed_without_training():
    bench = bench_for(replace(ROOMY, speed_up=0.4), fps_drift=0.15)
    profile, scenes = calibrate_on(bench), []

    def hurry(turn):
        scenes.append(turn.scene)
        bench.world.score += bench.world.score % 8 == 1 and 7

    run = play_on(bench, profile, 35, watchers=(hurry,))
    assert run.deaths == 0
    assert scenes[-1].scroll == pytest.approx(1.4 * ROOMY.scroll, rel=0.03)


@pytest.mark.slow
@pytest.mark.parametrize("trigger", list(Trigger))
def test_a_click_is_found_however_it_is_read(trigger):
    profile, run = played(bench_for(wiring=Wiring(("click",), trigger)), 10)
    assert profile.controls.flap is Control.CLICK
    assert run.scores >= [3]


def test_a_game_that_has_become_another_is_reported(profile):
    bench = Workbench(Setup(replace(ROOMY, bird_x=170), flap=Control.UP))
    bench.rig().relaunch = lambda: False
    assert isinstance(play_on(bench, profile, 99).outcome.failure, GameChanged)
