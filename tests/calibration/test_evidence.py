"""Input needs evidence that the window is a game, on the virtual clock."""

import random
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.starts import is_found_within, start_a_life, starts_unaided
from benchmarks.virtual import calibrate_on, calibration_on, play_on
from benchmarks.workbench import Setup, Workbench
from bundled_game.design import BIRD, BUTTON, Death, LifeCycle, Start, Style, Wiring
from bundled_game.rules import Ground, Rules
from calibration.control.evidence import Evidence
from calibration.control.guard import ELSEWHERE, NO_EVIDENCE, REST_S
from calibration.control.inputs import Control, Spot, UserInput
from calibration.control.recognition import Recogniser, Screens
from tests.marks import thorough
from vision.errors import UserError
from vision.perception.landmarks import Grid, Views
from vision.picture import Rect

CLASSIC = Setup().classic()
IN_A_PAGE = replace(CLASSIC, style=Style(margins=(200, 100, 200, 90)))
PLAIN = replace(IN_A_PAGE, rules=Rules(ground=Ground.NONE))


class Window(Workbench):
    """A game that was not launched. `shows` may put anything else in its place."""

    def __init__(self, design=IN_A_PAGE):
        super().__init__(Setup(design=design, launched=False))
        self.shows, self.clicks = None, []

    def grab(self, part=None):
        image = super().grab()
        image = self.shows(image) if self.shows else image
        return part.crop(image) if part else image

    def down(self, control, point):
        self.clicks += [point] * (control is Control.CLICK)
        return super().down(control, point)


def document(image, paper=(255, 255, 255, 0)):
    return written(image.shape, paper)


@cache
def written(shape, paper):
    page = np.full(shape, paper, np.uint8)
    for y in range(30, len(page), 26):
        cv2.putText(page, f"Dear reader, line {y} of a mail " * 3, (20, y), 0, 0.6, (30, 30, 30), 1)
    return page


def scrolled(image):
    return np.roll(image, -70, axis=0)


def zoomed(image):
    height, width = image.shape[:2]
    return cv2.resize(image, None, fx=1.15, fy=1.15)[:height, 50 : 50 + width].copy()


def with_dialog(image):
    image = image // 2
    cv2.rectangle(image, (110, 90), (580, 230), (255, 255, 255), -1)
    return image


def with_find_bar(image):
    image = image.copy()
    cv2.rectangle(image, (330, 95), (640, 150), (255, 255, 255), -1)
    return image


@pytest.fixture(scope="module")
def known():
    """The game in its page, as one command leaves it to the next."""
    window = Window()
    start_a_life(window)
    return calibrate_on(window), window.rig().guard.screens


def recalled(known):
    window = Window()
    window.rig().guard.recall(known[1])
    return window


def play(window, profile, duration_s, *watchers):
    return play_on(window, profile, duration_s, watchers=watchers)


def in_a_document(image):
    page = document(image).copy()
    Rect(200, 100, 288, 512).crop(page)[:] = Rect(200, 100, 288, 512).crop(image)
    return page


def unremarkable(**changes):
    """With no ground, and among text, its start screen could be any illustration."""
    window = Window(replace(PLAIN, **changes))
    window.shows = in_a_document
    return window


@pytest.mark.slow
@pytest.mark.parametrize(
    "still", [thorough(document), lambda image: document(image, (232, 168, 74, 0)), in_a_document]
)
def test_a_document_gets_nothing_whatever_its_colour_or_pictures(known, still):
    window = recalled(known)
    page = still(window.grab())
    window.shows = lambda image: page
    window.user_press(Control.SPACE)
    assert NO_EVIDENCE in str(play(window, known[0], 25).outcome.failure)
    assert window.sent == []


@pytest.fixture(scope="module")
def film(profile):
    """Five seconds of the start screen, and then play."""
    bench, film = Workbench(Setup()), []
    while bench.now() < 5:
        film.append(bench.rig().next_frame().image)
    play(bench, profile, 20, lambda turn: film.append(turn.frame.image))
    return [image for image in film if image is not None]


def video(film, from_s, design, player):
    window = Window(design)

    def shows(image):
        pressed_s = window.sent[0][0] if window.sent else window.now()
        now_s = {"deaf": window.now(), "pauses": pressed_s, "resumes": window.now() - pressed_s}[
            player
        ]
        image = image.copy()
        Rect(*window.cabinet.field).crop(image)[:] = film[round(30 * (now_s + from_s))]
        return image

    window.shows = shows
    return window


@pytest.mark.slow
@pytest.mark.parametrize("from_s", [0, thorough(2.5), thorough(3.6), thorough(4), 7])
@pytest.mark.parametrize(
    ("design", "player"),
    [(IN_A_PAGE, "deaf"), (IN_A_PAGE, "pauses"), (IN_A_PAGE, "resumes"), (CLASSIC, "pauses")],
)
def test_a_video_in_a_page_or_a_player_gets_one_probe_at_most(film, from_s, design, player):
    window = video(film, from_s, design, player)
    assert not is_found_within(window, 8)
    window.user_press(Control.SPACE)
    assert not is_found_within(window, 5)
    assert len(window.sent) in ({1} if from_s < 1 else {0, 1})


@pytest.mark.slow
@pytest.mark.parametrize("design", [CLASSIC, IN_A_PAGE], ids=["player", "page"])
def test_a_video_that_is_paused_in_a_long_fall_gets_no_second_probe(design):
    falling = replace(CLASSIC, rules=Rules(fall_cap=1.5), cycle=LifeCycle(start=Start.AT_ONCE))
    bench, film = Workbench(Setup(design=falling)), []
    while bench.now() < 10:
        film.append(bench.grab())
        bench.sleep(1 / 30)
    window = video(film, 0, design, "pauses")
    assert (is_found_within(window, 9), len(window.sent)) == (False, 1)


@pytest.mark.slow
def test_a_bare_video_that_cannot_be_paused_gets_nothing_once_it_has_flown(film):
    window = video(film, 0, CLASSIC, "deaf")
    assert not is_found_within(window, 15)
    assert 0 < window.sent[-1][0] < 5.5


def test_a_bare_picture_gets_one_round_of_probes(film):
    window = Window(CLASSIC)
    window.shows = lambda image: film[0]
    assert not is_found_within(window, 15)
    sent = [control for _, control in window.sent]
    assert sent == ["space", "enter", "click", "up", "r", "space", "enter"]


@pytest.mark.parametrize("change", [document, scrolled], ids=["another page", "scrolled"])
def test_no_probe_follows_one_that_has_led_away_from_the_picture(change):
    window = Window()
    still = window.grab()
    away = change(change(still))
    window.shows = lambda image: away if window.sent else still
    assert not is_found_within(window, 8)
    assert [control for _, control in window.sent] == [Control.CLICK]


@pytest.mark.parametrize("shows", [None, document])
def test_the_window_is_looked_at_again_before_a_probe_that_took_long_to_choose(shows):
    window = Window()
    rig = window.rig()
    while not rig.guard.probe and window.now() < 5:
        rig.camera.next(window.now())
    window.sleep(0.1)
    window.shows = shows
    assert rig.press(rig.guard.probe, 0.05) == (not shows) == bool(window.sent)


def test_a_picture_in_a_document_gets_nothing_while_something_else_moves():
    window = Window()
    page = in_a_document(window.grab())

    def blinking(image):
        image = page.copy()
        image[300:340, 20:60] = 200 * (int(5 * window.now()) % 2)
        return image

    window.shows = blinking
    assert (is_found_within(window, 5), window.sent) == (False, [])


def test_a_picture_in_a_document_gets_nothing_once_the_user_has_scrolled_it():
    window = Window()
    page = in_a_document(window.grab())
    window.shows = lambda image: page
    is_found_within(window, 2)
    window.user_press(None)
    page = np.roll(page, -20, axis=0)
    assert (is_found_within(window, 6), window.sent) == (False, [])


def test_a_window_that_shrinks_away_from_its_picture_gets_no_more_probes():
    window = Window()
    still = window.grab()
    window.shows = lambda image: still[:, : window.size[0]].copy()
    while not window.sent:
        window.rig().next_frame()
    window.size = 150, window.size[1]
    assert (is_found_within(window, 3), len(window.sent)) == (False, 1)


def test_no_probe_follows_an_input_of_the_users(film):
    window = Window(CLASSIC)
    window.shows = lambda image: film[0]
    while not window.sent:
        window.rig().next_frame()
    window.user_press(None)
    assert (is_found_within(window, 8), len(window.sent)) == (False, 1)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("design", "flap", "cycle"),
    [
        (CLASSIC, "up", LifeCycle()),
        thorough(CLASSIC, "click", LifeCycle(title="enter", start=Start.COUNTDOWN)),
        (CLASSIC, "space", LifeCycle(title=BUTTON, buttons=("Exit", "Play"))),
        thorough(CLASSIC, "space", LifeCycle(start=Start.AT_ONCE, death=Death.SILENT)),
        (IN_A_PAGE, "space", LifeCycle(start=Start.AT_ONCE, death=Death.DIALOG, restart="r")),
        (PLAIN, "up", LifeCycle()),
        (IN_A_PAGE, "up", LifeCycle(start=Start.AT_ONCE, death=Death.SILENT, restart="f5")),
        (CLASSIC, "space", LifeCycle(start=Start.AT_ONCE, death=Death.SILENT, restart=BIRD)),
    ],
    ids=["up", "countdown", "button", "falling", "dead", "keys in a page", "reload", "dead bird"],
)
def test_a_game_starts_unaided_from_any_screen(design, flap, cycle):
    window = Window(replace(design, wiring=Wiring((flap,)), cycle=cycle))
    window.sleep(2)
    assert starts_unaided(window)
    assert window.rig().guard.field == tuple(window.cabinet.field)
    assert window.rig().guard.flap is not Control.F5


@pytest.mark.slow
def test_a_game_starts_unaided_by_the_key_that_it_asks_for():
    window = Window(replace(CLASSIC, cycle=LifeCycle(title="s")))
    prompt = "Press S to start", (40, 480), 0, 0.8, (0, 0, 0), 2
    window.shows = lambda image: cv2.putText(image.copy(), *prompt)
    assert starts_unaided(window)


@pytest.mark.parametrize("is_a_game", [True, False])
def test_a_bare_screen_that_asks_to_be_played_gets_a_click_and_its_key(is_a_game):
    window = Window(replace(CLASSIC, wiring=Wiring(("space",))))
    bare = np.full_like(window.grab(), 255)
    cv2.putText(bare, "Press space to play", (62, 260), 0, 0.6, (0, 0, 0), 1)
    window.shows = lambda image: image if is_a_game and len(window.sent) > 1 else bare
    assert is_found_within(window, 10) == is_a_game
    assert [control for _, control in window.sent] == [Control.CLICK, Control.SPACE]


@pytest.mark.slow
def test_a_slow_fall_is_left_alone_until_it_has_proved_the_game():
    window = Window(replace(CLASSIC, rules=Rules(flap=-7, fall_cap=2.6)))
    assert is_found_within(window, 7)
    assert len(window.sent) == 1


@pytest.mark.parametrize(
    ("design", "probe"), [(CLASSIC, Control.SPACE), (IN_A_PAGE, Control.CLICK)]
)
def test_a_start_screen_that_answers_its_probe_needs_no_help(design, probe):
    window = Window(replace(design, wiring=Wiring()))
    assert is_found_within(window, 5)
    assert [control for _, control in window.sent] == [probe]
    assert window.rig().guard.field == tuple(window.cabinet.field)


@pytest.mark.slow
@pytest.mark.parametrize(
    "cycle",
    [
        LifeCycle(),
        LifeCycle(start=Start.AT_ONCE, restart="r"),
        thorough(LifeCycle(death=Death.RELOAD)),
    ],
    ids=["waits", "drops at once", "reloads"],
)
def test_any_other_game_gets_nothing_until_the_user_has_flapped_once(cycle):
    window = unremarkable(cycle=cycle)
    assert (is_found_within(window, 5), window.sent) == (False, [])
    start_a_life(window)
    assert is_found_within(window, 3)
    assert calibrate_on(window).physics.gap_px == pytest.approx(100, abs=2)
    assert all(map(window.cabinet.field.collidepoint, window.clicks))


@pytest.mark.slow
def test_a_key_that_the_user_has_flapped_with_is_found_though_no_probe_tries_it():
    window = unremarkable(wiring=Wiring(("a",)))
    start_a_life(window)
    assert is_found_within(window, 4)
    assert calibrate_on(window).controls.flap is Control.A


@pytest.mark.slow
def test_space_never_reaches_a_page_whose_game_goes_by_clicks():
    cycle = LifeCycle(title=BUTTON, restart=BUTTON, buttons=("Play",))
    window = Window(replace(IN_A_PAGE, wiring=Wiring(("click",)), cycle=cycle))
    assert starts_unaided(window)
    assert calibrate_on(window).controls.flap is Control.CLICK
    assert Control.SPACE not in {control for _, control in window.sent}


def test_stored_screens_are_evidence_and_a_click_comes_before_any_key(known):
    window = recalled(known)
    assert play(window, known[0], 8).scores >= [2]
    assert [control for _, control in window.sent[:2]] == [Control.CLICK, Control.SPACE]


@pytest.mark.slow
@pytest.mark.parametrize("by_user", [True, False], ids=["by the user", "by itself"])
@pytest.mark.parametrize("change", [document, scrolled, zoomed, with_dialog])
def test_play_pauses_for_a_change_in_the_window_and_then_goes_on(known, change, by_user):
    window, stored = recalled(known), []

    def user(turn):
        away = 4 < window.now() < 9
        if by_user and away != bool(window.shows):
            window.user_press(None)
        window.shows = change if away else None
        stored.extend([turn.frame.time_s] * (turn.frame.image is not None))

    run = play(window, known[0], 17, user)
    assert [time_s for time_s in stored if 4.1 < time_s < 9] == []
    assert [time_s for time_s, _ in window.sent if 4.1 < time_s < 9] == []
    assert (run.deaths, run.outcome.scoreboard.deaths, run.scores[-1] > 0) == (1, 0, True)


@pytest.mark.parametrize("shows", [None, with_find_bar], ids=["unseen", "a bar over the field"])
def test_no_key_follows_the_users_shortcut_until_they_rest_and_the_field_is_clicked(known, shows):
    window, typing = recalled(known), [(4, None), (5, Control.A), (6, Control.B)]

    def user(turn):
        if typing and window.now() > typing[0][0]:
            window.user_press(typing.pop(0)[1])
        window.shows = shows if 4 < window.now() < 10 else None

    play(window, known[0], 12, user)
    time_s, control = next(sent for sent in window.sent if sent[0] > 4.1)
    assert (control, time_s > (10 if shows else 8)) == (Control.CLICK, True)


@pytest.mark.parametrize("shows", [None, scrolled, document])
def test_after_the_users_input_an_unknown_screen_will_do_if_it_is_a_game_in_place(profile, shows):
    window = Window(CLASSIC)
    window.rig().guard.recall(Screens(window.size, Rect(0, 0, *window.size), []))
    assert is_found_within(window, 5)
    window.user_press(None)
    window.shows, sent = shows, len(window.sent)
    play(window, profile, 5)
    assert (len(window.sent) > sent) == (not shows)


def test_a_new_screen_of_the_games_own_is_no_pause_even_beside_an_advertisement(known):
    window, obstacles = recalled(known), set()

    def page(image):
        image = image.copy()
        image[200:330, 20:100] = round(50 * window.now()) * 37 % 256
        if window.now() > 4:
            Rect(200, 100, 288, 512).crop(image)[:] = 255
        return image

    window.shows = page
    play(window, known[0], 7, lambda turn: obstacles.add(turn.frame.obstacle))
    assert (obstacles, window.sent[-1][0] > 6) == ({""}, True)


def with_panel(area):
    def drawn(page):
        page = page.copy()
        area.crop(page)[:] = 250
        return page

    return drawn


@pytest.mark.parametrize(
    ("change", "known"),
    [
        pytest.param(with_panel(Rect(800, 300, 250, 250)), True, id="another advertisement"),
        pytest.param(with_panel(Rect(600, 80, 450, 150)), False, id="a dialog beside the field"),
        pytest.param(with_panel(Rect(110, 300, 470, 150)), False, id="a dialog across it"),
        pytest.param(lambda page: page // 2, False, id="a shade"),
        pytest.param(scrolled, False, id="a scroll"),
    ],
)
def test_a_ticker_does_not_make_an_unknown_screen_foreign_and_hides_no_change(change, known):
    recogniser = Recogniser(Screens((1100, 700), Rect(200, 100, 288, 512), []), str)
    recogniser.is_framed, game = True, Window().grab()[:700]
    for frame in range(40):
        page = cv2.copyMakeBorder(game, 0, 0, 0, 1100 - game.shape[1], cv2.BORDER_REPLICATE)
        cv2.putText(page, "Win a bicycle", (750 - 9 * frame, 85), 0, 1, (0, 0, 200), 3)
        if not frame:
            recogniser.trust(page)
        assert recogniser.recognises(page, frame / 30)
    assert {recogniser.recognises(change(page), 2 + frame / 30) for frame in range(5)} == {known}


@pytest.mark.parametrize("light", [1, 0.4])
@pytest.mark.parametrize(
    ("page_px", "thing_px", "known"), [(1900, 290, True), (1900, 450, False), (600, 450, False)]
)
def test_a_dialog_is_told_from_a_wide_pipe_where_the_game_fills_the_page(
    page_px, thing_px, known, light
):
    recogniser = Recogniser(Screens((page_px, 1000), Rect(0, 90, page_px, 910), []), str)
    recogniser.is_framed, sky = True, np.full((1000, page_px, 4), 120, np.uint8)
    recogniser.trust(sky)
    recogniser.study(0)
    sky[90:] = 120 * light
    Rect((page_px - thing_px) // 2, 90, thing_px, 210).crop(sky)[:] = 250
    assert recogniser.recognises(sky, 1) == known


@pytest.mark.parametrize(
    "inputs",
    [[(Control.CLICK, (370, 20))], [(None, None), (Control.A, None)]],
    ids=["a click on a tab", "a letter in the address bar"],
)
def test_a_flight_on_the_bots_last_flap_is_no_answer_to_the_user(known, inputs):
    window, left_s = recalled(known), []

    def user(turn):
        if not left_s and window.now() > 4 and window.now() - window.sent[-1][0] < 0.05:
            left_s.append(window.now())
            # The game gets none of these.
            window._user_inputs.extend(UserInput(window.now(), *heard) for heard in inputs)

    play(window, known[0], 9, user)
    time_s, control = next(sent for sent in window.sent if sent[0] > left_s[0] + 0.1)
    assert (control, time_s - left_s[0] >= REST_S) == (Control.CLICK, True)


def test_a_click_beside_the_field_proves_nothing_even_if_the_bird_flies():
    window = unremarkable()
    assert not is_found_within(window, 2)
    start_a_life(window)
    window._user_inputs[:] = [UserInput(window.now(), Control.CLICK, (370, 20))]
    assert not is_found_within(window, 4)


def test_a_flap_of_the_users_own_is_no_pause(known):
    window, obstacles = recalled(known), set()

    def user(turn):
        obstacles.add(turn.frame.obstacle)
        if turn.scene.tick == 90:
            window.user_press(Control.SPACE)

    play(window, known[0], 6, user)
    assert obstacles == {""}


@pytest.mark.parametrize("other_page", [True, False])
def test_a_launched_game_may_change_its_title_but_not_its_picture_as_well(profile, other_page):
    bench = Workbench(Setup())
    grab, bench.title = bench.grab, lambda: "Inbox" if bench.now() > 6.15 else "Game"

    def switch(turn):
        if turn.frame.time_s > 6.15 and other_page:
            bench.grab = lambda part=None: (part or Rect(0, 0, 288, 512)).crop(document(grab()))

    failure = play(bench, profile, 30 if other_page else 9, switch).outcome.failure
    assert (bench.sent[-1][0] < 6.2, ELSEWHERE in str(failure)) == (other_page, other_page)


@pytest.mark.slow
def test_an_advertisement_that_changes_faster_than_the_game_is_not_measured(known):
    window = recalled(known)

    def page(image):
        image = image.copy()
        image[200:330, 20:100] = round(75 * window.now()) * 37 % 256
        return image

    window.shows = page
    window.rig().next_frame()
    assert calibration_on(window, is_rough=True).profile.physics.frame_s == pytest.approx(
        1 / 30, 0.02
    )


def test_the_guard_outlasts_each_spell_of_play(known):
    window = recalled(known)
    play(window, known[0], 3)
    window.shows, sent = document, len(window.sent)
    with pytest.raises(UserError, match=ELSEWHERE):
        calibrate_on(window)
    assert len(window.sent) == sent


@pytest.mark.parametrize("shows", [None, with_dialog])
def test_the_window_is_looked_at_again_before_a_step_that_took_long_to_choose(known, shows):
    window = recalled(known)
    window.rig().next_frame()
    window.sleep(0.1)
    window.shows = shows
    assert window.rig().press(Control.CLICK, 0.05) == (not shows) == bool(window.sent)


def test_a_click_outside_the_field_is_sent_only_where_it_was_named(known):
    rig, outside = recalled(known).rig(), Spot.at((20, 300))
    rig.next_frame()
    assert not rig.press(outside, 0.05)
    rig.guard.allow([outside])
    assert rig.press(outside, 0.05)


@given(st.integers(0, 2**32 - 1), st.integers(1, 40), st.floats(0.35, 1))
def test_a_screen_is_known_however_dim_and_noise_never_is(seed, grain, light):
    image = Workbench(Setup()).grab()
    grid = Grid(bounds := Rect(0, 0, 288, 512))
    views = Views(grid.cells(bounds))
    views.learn(grid.sample(image), grid.sample(image))
    noise = np.random.default_rng(seed).integers(0, 256, (512 // grain, 288 // grain, 4), np.uint8)
    noise = cv2.resize(noise, bounds[2:], interpolation=cv2.INTER_NEAREST)
    known = [
        views.recognise(grid.sample(picture), strictly=True, dimmed=False, any_skin=False)
        for picture in ((light * image).astype(np.uint8), noise)
    ]
    assert known == [True, False]


def fooled_by_a_ball(seed):
    """It bounces by itself, in the frames that a busy machine sees, while the user presses."""
    dice, evidence = random.Random(seed), Evidence(Rect(0, 0, 240, 480))
    period_s, height = dice.uniform(0.6, 2.4), dice.uniform(90, 380)
    slowest_s, now_s = dice.choice([0.04, 0.08, 0.16]), dice.uniform(0, 3)
    presses_s = sorted(now_s + dice.uniform(2, 4) for _ in range(dice.randint(1, 4)))
    until_s = presses_s[-1] + 3
    while (now_s := now_s + dice.uniform(0.03, slowest_s)) < until_s:
        while presses_s and presses_s[0] < now_s:
            evidence.pressed(UserInput(presses_s.pop(0), Control.SPACE))
        y = 40 + height * (2 * (now_s / period_s % 1) - 1) ** 2
        image = np.full((480, 240, 4), 230, np.uint8)
        if evidence.see(cv2.circle(image, (90, round(y)), 14, (40, 60, 220), -1), now_s):
            return True
    return False


@pytest.mark.slow
@given(st.integers(0, 2**32 - 1))
def test_what_bounces_by_itself_proves_nothing_whenever_the_user_presses(seed):
    assert not fooled_by_a_ball(seed)


@pytest.mark.parametrize("pressed", [True, False])
def test_a_jump_smaller_than_the_bird_is_proof_only_after_a_press(pressed):
    evidence, proofs = Evidence(Rect(0, 0, 240, 480)), []
    for frame in range(130):
        if frame == 10:
            evidence.pressed(UserInput(frame / 30, Control.SPACE if pressed else None))
        y, image = min(100 + 3 * frame - 25 * (frame > 10), 320), np.full((480, 240, 4), 230, "u1")
        Rect(60, y, 38, 28).crop(image)[:] = np.arange(28)[:, None, None] % 5 * 40
        proofs.append(evidence.see(image, frame / 30))
    assert any(proofs) == pressed
