"""The live buttons on a plain X window: what they send, and what they hear of the user."""

import subprocess
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from Xlib import X, Xatom

from benchmarks.arena import managed_display, window_titled
from benchmarks.bystander import INPUTS, Bystander
from bot.window.buttons import LiveButtons
from calibration.control.inputs import Control
from vision.capture import live_screen, selection
from vision.capture.live_screen import LiveScreen
from vision.desktop.x11 import X11Desktop
from vision.desktop.xkb import Xkb
from vision.picture import Rect

pytestmark = pytest.mark.live
SPACE, R, P, O, W = 65, 27, 33, 32, 25  # noqa: E741
CLICK_AT = 30, 40


def until(condition):
    limit_s = time.perf_counter() + 10
    while not (found := condition()):
        assert time.perf_counter() < limit_s
        time.sleep(0.005)
    return found


class Table(SimpleNamespace):
    """The game is one X client, and the user with their other windows another."""

    def run(self, *command):
        subprocess.run([command[0], "-display", self.name, *command[1:]], check=True)

    def activate(self, window):
        self.user.activate(window)
        until(lambda: self.user.display.get_input_focus().focus == self.user.window(window.id))

    def heard(self):
        # The answer to this comes after all earlier input.
        self.desktop.hands()
        return [(each.control, each.point) for each in self.buttons.user_inputs()]

    def click(self, x, y, button=1):
        self.user.move_pointer((self.screen.place.left + x, self.screen.place.top + y))
        self.user.click(button)
        self.await_the_pointer()

    def await_the_pointer(self):
        """The server holds back all of the mouse's input until the manager has seen a click."""
        x, y = self.desktop.hands().pointer
        self.user.move_pointer((x + 1, y))
        until(lambda: self.desktop.hands().pointer == (x + 1, y))
        self.user.move_pointer((x, y))

    def down(self, control):
        until(self.screen.is_clear)
        return self.buttons.down(control, CLICK_AT)

    def tap(self, control):
        assert self.down(control)
        self.buttons.up(control)

    def received(self, count):
        """The game's next presses and releases; a release has a negative code."""
        self.desktop.hands()
        display, self.events = self.game.display, []

        def enough():
            display.sync()
            events = [display.next_event() for _ in range(display.pending_events())]
            self.events += [event for event in events if event.type in INPUTS]
            return len(self.events) >= count

        until(enough)
        return [
            e.detail * (1 if e.type in (X.KeyPress, X.ButtonPress) else -1) for e in self.events
        ]


@pytest.fixture(scope="module")
def display(tmp_path_factory):
    with managed_display(tmp_path_factory.mktemp("display"), True) as name:
        yield name


@pytest.fixture
def table(display, monkeypatch):
    monkeypatch.setattr(live_screen, "REDRAW_S", 0)
    with (
        closing(Bystander(display)) as game,
        closing(Bystander(display)) as user,
        closing(X11Desktop(display)) as desktop,
    ):
        table = Table(name=display, game=game, user=user, desktop=desktop, stops=[])
        table.window = game.open("flappy", Rect(0, 0, 300, 400))
        game.configure(table.window, x=500, y=200)
        table.activate(table.window)
        window_titled(desktop, "flappy")
        target = selection.by_title(desktop, "flappy")
        target = selection.Target(target.window, target.size, Rect(10, 10, 280, 380))
        table.screen = LiveScreen(desktop, target, SimpleNamespace(screen=user.screen))
        until(lambda: table.screen.is_clear() and table.screen.place.left > 499)
        with closing(LiveButtons(desktop, table.screen, lambda: table.stops.append(1))) as buttons:
            table.buttons = buttons
            yield table


def test_only_what_the_user_aims_at_the_game_is_heard_however_late(table):
    user, before_s = table.user, time.perf_counter()
    table.tap(Control.SPACE)
    table.tap(Control.CLICK)
    for key in ("x", "F2", "F8", "space"):
        user.key(key)
    user.key("Control_L", X.KeyPress)
    user.key("r")
    user.key("Control_L", X.KeyRelease)
    for button in (1, 3, 4):
        table.click(-5, 40, button)
    notes = user.open("notes", Rect(0, 0, 100, 100))
    user.configure(notes, x=0, y=0)
    table.activate(notes)
    user.key("s")
    user.move_pointer((50, 60))
    user.click()
    table.await_the_pointer()
    table.activate(table.window)
    user.key("Return")
    user.move_pointer(table.screen.place.point(0.5, 0.5))
    after_s = time.perf_counter()
    time.sleep(0.05)
    inputs = table.buttons.user_inputs()
    controls = ["x", None, "space", None, None, "click", None, None, "enter"]
    assert [each.control for each in inputs] == controls
    assert [each.point for each in inputs if each.point] == [(-5, 40)]
    times_s = [before_s - 0.01, *(each.time_s for each in inputs), after_s]
    times_s = [round(time_s, 4) for time_s in times_s]
    assert times_s == sorted(times_s)
    assert (table.stops, table.heard()) == ([1], [])


def test_auto_repeat_is_no_press(table):
    table.user.key("a", X.KeyPress)
    table.received(3)
    table.user.key("a", X.KeyRelease)
    assert table.heard() == [("a", None)]


def test_the_games_menu_and_dialog_count_and_anothers_menu_does_not(table):
    user = table.user
    with user.menu():
        user.key("a")
    with table.game.menu():
        user.key("b")
        user.move_pointer((5, 5))
        user.click()
    assert table.heard() == [("b", None), (None, None)]
    box = table.game.open("Game over", Rect(0, 0, 200, 90))
    box.set_wm_transient_for(table.window)
    table.game.display.sync()
    table.activate(box)
    assert table.heard() == []
    user.key("Return")
    table.game.remove(box)
    assert table.heard() == [("enter", None)]


@pytest.mark.parametrize("kind", ["TOOLTIP", "MENU", ""])
def test_of_the_games_own_popups_only_a_tooltip_is_no_cover(table, kind):
    game, area = table.game, Rect(*table.screen.place[:2], 20, 20)
    popup = game.open("", area, popup=True)
    if kind:
        name, value = (game.display.get_atom(f"_NET_WM_WINDOW_TYPE{x}") for x in ("", f"_{kind}"))
        popup.change_property(name, Xatom.ATOM, 32, [value])
        game.display.sync()
    covers = table.desktop.covered_parts([table.screen.window], table.screen.place)
    assert covers == [area] * (kind != "TOOLTIP")


def test_no_press_follows_an_input_that_has_not_been_handed_over(table):
    table.user.move_pointer(table.screen.place.point(0.5, 0.5))
    for act in [table.user.click, lambda: table.user.key("space")] * 50:
        assert table.down(Control.SPACE)
        table.buttons.up(Control.SPACE)
        act()
        assert not table.buttons.down(Control.SPACE, CLICK_AT)
        assert len(table.heard()) == 1
        table.await_the_pointer()
    table.user.key("F8")
    assert not table.down(Control.SPACE)


def test_closing_lets_go_of_a_held_key(table):
    assert table.down(Control.SPACE)
    table.buttons.close()
    assert table.received(2)[-1] == -SPACE
    assert not any(table.user.display.query_keymap())


@pytest.mark.parametrize("cause", ["asked", "click", "Tab", "a"])
def test_a_release_that_may_go_astray_is_kept_until_the_next_press(table, cause):
    assert table.down(Control.SPACE)
    if cause == "click":
        table.click(5, 5)
    elif cause != "asked":
        table.user.key(cause)
    table.heard()
    table.buttons.up(Control.SPACE, swallow=cause == "asked")
    assert (-SPACE in table.received(1)) == (cause == "a")
    assert not any(table.user.display.query_keymap())
    table.tap(Control.R)
    assert table.received(2) == [-SPACE] * (cause != "a") + [R, -R]
    assert table.heard() == []


def test_a_click_is_the_primary_button_whichever_that_is(table):
    for mapping, primary in [("3 2 1", 3), ("2 1 3", 2), ("1 2 3", 1)]:
        table.run("xmodmap", "-e", f"pointer = {mapping}")
        table.tap(Control.CLICK)
        assert table.received(2) == [1, -1]
        table.click(*CLICK_AT, button=primary)
        table.click(*CLICK_AT, button=primary % 3 + 1)
        assert table.heard() == [("click", CLICK_AT), (None, None)]
        assert table.received(4)[:2] == [1, -1]


def test_a_letter_is_pressed_by_character_and_by_place_as_the_layout_changes(table):
    def presses(control):
        table.tap(control)
        return [code for code in table.received(2) if code > 0]

    def heard_for(code):
        for kind in (X.KeyPress, X.KeyRelease):
            table.user.display.xtest_fake_input(kind, code)
        table.user.display.sync()
        table.received(2)
        return table.heard()[0][0]

    table.run("setxkbmap", "ru")
    assert (presses(Control.R), presses(Control.SPACE), heard_for(R)) == ([R], [SPACE], "r")
    # Here R's place types P, whose second press undoes a pause, and W's a comma.
    table.run("setxkbmap", "us", "-variant", "dvorak")
    assert (presses(Control.R), heard_for(O), heard_for(W)) == ([O, R, R], "r", "w")
    # And here A's place types Q.
    table.run("setxkbmap", "fr")
    assert (presses(Control.W), presses(Control.A), presses(Control.R)) == ([52, W], [24], [R])
    table.run("setxkbmap", "ru,us")
    # Only a client that has asked for XKB is told the group of a key.
    Xkb(table.game.display)
    assert (presses(Control.R), table.events[0].state >> 13) == ([R], 1)
    assert (heard_for(P), table.events[0].state >> 13) == ("p", 0)
    table.run("setxkbmap", "us")
    assert (presses(Control.R), any(table.user.display.query_keymap())) == ([R], False)
