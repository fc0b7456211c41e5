import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.virtual import calibrate_on
from benchmarks.workbench import Setup, Workbench
from bundled_game.rules import Rules
from bundled_game.themes import ThemeName
from bundled_game.world import Stage
from calibration.control.inputs import Control
from calibration.control.restart import Restarter
from calibration.control.rig import Rig
from calibration.estimation.cooldown import Cooldown, fit_cooldown
from calibration.estimation.fitting import Estimate, Press, Trace
from calibration.estimation.flap_fit import FlapFit, fit_flaps
from calibration.estimation.stalls import Stalls
from calibration.measuring.failure import CalibrationFailed
from calibration.measuring.probe import find_flap
from calibration.measuring.procedure import Hints, calibrate
from calibration.measuring.trial import TrialFlights
from tests.marks import thorough
from vision.scene import Bird, Phase, Scene

CURVES = {
    "parabola": np.arange(-9, 21),
    "instant jump, steady fall": np.array([-25] + [1.5] * 29),
    "eased climb": np.array([-6, -10, -12, -10, -6, -2, 1, 2, 3] + [4] * 21),
}


@given(st.sampled_from(list(CURVES)), st.integers(1, 9), st.integers(0, 1000))
def test_a_planted_curve_and_delay_are_recovered_through_noise(name, delay, seed):
    dice, steps = np.random.default_rng(seed), CURVES[name]
    pressed = np.cumsum(dice.integers(15, 26, 25)).tolist()
    y, age, trace = 200.0, 0, Trace(presses=[Press(tick, tick / 30) for tick in pressed])
    for tick in range(pressed[-1] + 15):
        age = 0 if tick - delay in pressed else min(age + 1, 29)
        y += steps[age]
        if dice.random() > 0.02:
            bird = Bird(70, y + dice.uniform(-0.5, 0.5), 34, 24)
            trace.scenes.append(Scene(tick / 30, tick, Phase.PLAYING, bird, (), 0))
    fit = fit_flaps(trace, 1 / 30, 24)
    assert fit.delay_s.value == pytest.approx(delay / 30)
    assert fit.late_share == 0
    assert np.cumsum([step.value for step in fit.steps[:15]]) == pytest.approx(
        steps[:15].cumsum(), abs=1
    )


@pytest.mark.parametrize("adds_up", [False, True])
def test_early_flaps_that_overshoot_make_the_climb_a_cooldown(adds_up):
    dues = np.cumsum(4 * [20, 20, 3]).tolist()
    heights, speed = [0.0], 0
    for tick in range(dues[-1] + 20):
        speed = min(speed, 0) * adds_up - 9 if tick in dues else speed + 1
        heights.append(heights[-1] + speed)
    curve = np.cumsum([0, *range(-9, 12)])
    assert fit_cooldown(dues, np.array(heights), curve, 1 / 30, 24) == (9 * adds_up, adds_up)


def test_a_delay_is_fitted_to_flaps_whose_first_frame_was_missed():
    arc = [*range(189, 262, 4), 263, None, 265, 267, 270, 273, 276, 280, None, 249, 249, 218, 219]
    path = [*arc, 188, 188, None] * 4
    trace = Trace(presses=[Press(tick, tick / 48) for tick in range(25, len(path), len(arc) + 3)])
    for tick, y in enumerate(path):
        bird = y and Bird(70, y, 42, 30)
        trace.scenes.append(Scene(tick / 48, tick, Phase.PLAYING, bird, (), 0))
    assert fit_flaps(trace, 1 / 48, 30).delay_s.value == pytest.approx(2 / 48, abs=1 / 47)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("setup", "delay_frames"),
    [
        (Setup(), 1),
        (Setup(theme=ThemeName.NIGHT, scale=2, delay_s=0.08), 3),
        (Setup(Rules(0.3, -5, 7, 2.5, 135, 230), ThemeName.DUSK, fps=60, dropped=0.03), 1),
        thorough(
            Setup(Rules(0.08, -2.2, 9, 0.95, 120, 240), fps=120, margin_px=120, delay_s=0.02), 3
        ),
    ],
)
def test_planted_physics_are_recovered(setup, delay_frames):
    bench = Workbench(setup)
    profile = calibrate_on(bench)
    rules, scale, margin = setup.rules, setup.scale, setup.margin_px
    physics, layout = profile.physics, profile.layout
    arc = scale * np.cumsum(
        rules.flap + rules.gravity * np.arange(-rules.flap / rules.gravity * 1.5)
    )

    assert physics.frame_s == pytest.approx(1 / setup.fps, rel=0.01)
    assert physics.delay_frames == delay_frames
    assert [physics.drop(k + 1) for k in range(len(arc))] == pytest.approx(arc, abs=2 * scale)
    assert physics.scroll_px_s == pytest.approx(scale * rules.scroll * setup.fps, rel=0.01)
    measured = physics.gap_px, physics.spacing_px, physics.pipe_width_px
    assert measured == pytest.approx(scale * np.array([rules.gap, rules.spacing, 52]), abs=2)
    placed = layout.bird_x_px, layout.floor_px, layout.field_px.left, layout.field_px.right
    assert placed == pytest.approx(margin + scale * np.array([74, 404, 0, 288]), abs=2)
    size = layout.bird_width_px, layout.bird_height_px
    assert size == pytest.approx((34 * scale, 24 * scale), abs=2 * scale)
    assert bench.world.stage is Stage.OVER


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flown_s", "flap", "restart"),
    [
        (0.3, Control.SPACE, None),
        (0.3, Control.UP, Control.R),
        (3, Control.CLICK, Control.ENTER),
        thorough(3, Control.SPACE, None),
        thorough(3, Control.UP, Control.R),
        thorough(0.3, Control.CLICK, Control.ENTER),
    ],
)
def test_controls_are_found_from_any_screen(flown_s, flap, restart):
    bench = Workbench(Setup(flap=flap, restart=restart))
    bench.down(flap, (9, 9))
    bench.up(flap)
    bench.sleep(flown_s)
    controls = calibrate_on(bench).controls
    assert controls.flap is flap
    assert set(controls.restart) == {flap, restart or flap}
    assert bench.now() < 60


def test_the_hold_is_as_long_as_the_game_needs(profile):
    assert profile.controls.hold_s < 0.05
    assert calibrate_on(Workbench(Setup(shortest_hold_s=0.06))).controls.hold_s >= 0.06


def test_a_bird_that_only_bobs_fails_at_the_controls():
    bench = Workbench(Setup())
    bench.down = lambda control, point: True
    with pytest.raises(CalibrationFailed, match=r"finding the flap.*no bird rose.*start screen"):
        calibrate_on(bench)
    assert bench.now() < 30


def test_the_end_of_the_curve_comes_from_a_fall_whose_flap_was_not_seen():
    curve = np.cumsum(np.arange(-9, 25))
    hops = [300 + y for _ in range(6) for y in curve[:19]]
    # A new life is recognised in mid-climb.
    path = dict(enumerate(hops)) | dict(enumerate(200 + curve[4:], start=150))
    trace = Trace(
        [Scene(t / 30, t, Phase.PLAYING, Bird(74, y, 34, 24), (), 0) for t, y in path.items()],
        [Press(tick, tick / 30) for tick in range(18, 100, 19)],
    )
    flight = fit_flaps(trace, 1 / 30, 24).flight
    assert flight[:30] == pytest.approx(curve[:30], abs=0.5)


def test_a_game_that_cannot_be_restarted_fails_at_the_restart():
    class Keys:
        """Every key gets through but the one that this game restarts by."""

        def down(self, control, point):
            return control is Control.R or bench.down(control, point)

        def __getattr__(self, name):
            return getattr(bench, name)

    bench = Workbench(Setup(restart=Control.R))
    rig = Rig(bench, bench, Keys(), threading.Event(), launched=True)
    with pytest.raises(CalibrationFailed, match="finding the way back from death"):
        calibrate(rig, bench.identity, lambda stage: None, Hints())


@pytest.mark.slow
@pytest.mark.parametrize("covered_s", [thorough(1), 7, thorough(12)])
def test_calibration_waits_out_a_cover_and_measures_nothing_across_it(profile, covered_s):
    bench = Workbench(Setup())

    def cover(frame):
        bench.hidden = covered_s < frame.time_s < covered_s + 40

    rig = Rig(bench, bench, bench, threading.Event(), cover, launched=True)
    physics = calibrate(rig, bench.identity, lambda stage: None, Hints()).profile.physics
    assert bench.now() > covered_s + 40
    assert physics.flight_px[:18] == pytest.approx(profile.physics.flight_px[:18], abs=1.5)
    assert (physics.gap_px, physics.scroll_px_s) == pytest.approx((100, 120), abs=1.5)


def test_a_drop_that_a_pipe_cuts_short_is_not_taken_for_the_floor():
    bench = Workbench(Setup(Rules(scroll=7, gap=150, spacing=330)))
    assert calibrate_on(bench).layout.floor_px == 404


def test_a_long_steady_fall_is_one_step_of_the_curve_despite_rounding():
    drops = np.floor(-24.5 + 1.5 * np.arange(1, 85)) - 2 * (np.arange(1, 85) > 80)
    steps = [Estimate(step, 0, 5) for step in np.diff(drops, prepend=0)]
    flight = FlapFit(
        Estimate(0, 0, 1), 0, Stalls(0, 0), 9, 9, steps, (0,), Cooldown(), None, []
    ).flight
    assert flight == pytest.approx((-23, -22, -20.5), abs=0.1)


@pytest.mark.parametrize("last", [0, 30], ids=["a landing", "two frames at once"])
def test_one_odd_step_at_the_end_does_not_set_the_speed_of_the_fall(last):
    steps = [Estimate(step, 0, 5) for step in (*range(-9, 10), last)]
    flight = FlapFit(
        Estimate(0, 0, 1), 0, Stalls(0, 0), 9, 9, steps, (0,), Cooldown(), None, []
    ).flight
    assert flight[-1] - flight[-2] == pytest.approx(9, abs=1)


@pytest.mark.slow
def test_a_last_fit_that_has_lost_the_fall_does_not_replace_a_whole_one(monkeypatch):
    def fit(trace, frame_s, bird_height):
        whole = fit_flaps(trace, frame_s, bird_height)
        return (
            replace(whole, steps=whole.steps[:5])
            if bench.world.stage is not Stage.FLYING
            else whole
        )

    bench = Workbench(Setup())
    monkeypatch.setattr("calibration.measuring.procedure.fit_flaps", fit)
    flight = calibrate_on(bench).physics.flight_px
    assert flight[-1] > 0 > min(flight)


def test_trial_flights_do_not_repeat_a_flap_that_is_yet_to_show():
    bench = Workbench(Setup(delay_s=0.1))
    rig = bench.rig()
    restarter = Restarter(rig, Control.SPACE)
    finding = find_flap(rig, restarter, [Control.SPACE])
    assert finding.pressed_s == pytest.approx(bench.sent[-1][0], abs=0.002)
    sent, far_above = len(bench.sent), 1.0
    trial = TrialFlights(rig, replace(finding, pressed_s=rig.now()), restarter, print)
    until_s = rig.now() + 0.1
    while trial.advance().time_s < until_s:
        trial.steer(far_above)
    assert (len(bench.sent), bool(trial.scene.bird)) == (sent, True)
