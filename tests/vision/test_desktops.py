"""One contract for the three adapters, and the live screen on each."""

import time
from contextlib import closing
from enum import Enum
from types import SimpleNamespace

import numpy as np
import pytest

from benchmarks.arena import managed_display
from benchmarks.bystander import Bystander
from tests.vision.desktop_fakes import MacStage, WindowsStage, X11Stage
from vision.capture import live_screen, selection
from vision.capture.camera import Resized
from vision.capture.grabber import Grabber
from vision.capture.live_screen import LiveScreen
from vision.desktop import WindowClosed, pynput_devices
from vision.desktop.devices import NAMED_KEYS
from vision.errors import UserError
from vision.picture import Rect

TITLE = "Flappy 鳥 [1]/é"


@pytest.fixture(params=["x11", "windows 1.25", "windows 1.5", "windows 2", "macos"])
def stage(request, tmp_path):
    """Where the system allows it, `stage.area` is on a monitor left of and above the main one."""
    system, _, scale = request.param.partition(" ")
    if system == "x11":
        with (
            managed_display(tmp_path, True) as name,
            closing(Bystander(name)) as user,
            closing(Bystander(name)) as popups,
        ):
            stage = X11Stage(user, popups, name)
            stage.area = Rect(500, 200, 300, 500)
            with closing(stage.desktop):
                yield stage
    else:
        stage = WindowsStage(float(scale)) if system == "windows" else MacStage()
        stage.area = Rect(-1500, -700, 300, 500)
        yield stage


@pytest.fixture
def game(stage):
    stage.open(TITLE, stage.area)
    return selection.by_title(stage.desktop, "flappy 鳥").window


def capture_with(monkeypatch, density):
    """Of two monitors, where each pixel's shade is its screen column."""

    def grab(area):
        columns = np.arange(area["left"], area["left"] + area["width"]).repeat(density)
        return np.tile(columns.astype(np.uint8)[:, None], (area["height"] * density, 1, 4))

    everything = Rect(-1920, -1080, 3840, 2280)._asdict()
    monkeypatch.setattr("mss.MSS", lambda: SimpleNamespace(monitors=[everything], grab=grab))
    return Grabber()


def test_title_and_geometry(stage, game):
    desktop, elsewhere = stage.desktop, stage.area.moved(70, 30)
    assert (desktop.title(game), desktop.bounds(game)) == (TITLE, stage.area)
    desktop.stirred(game)
    stage.move(game.id, elsewhere)
    assert (desktop.stirred(game), desktop.bounds(game)) == (True, elsewhere)
    target = selection.by_region(desktop, elsewhere.moved(-20, 10))
    assert (target.window.id, target.region) == (game.id, Rect(0, 10, 280, 490))


def test_focus_minimising_and_closing(stage, game):
    desktop = stage.desktop
    assert desktop.has_focus(game)
    stage.open("notes", stage.area.moved(400, 0))
    assert (desktop.has_focus(game), desktop.focused_message(game)) == (False, None)
    desktop.bring_to_front(game)
    time.sleep(0.2)
    assert (desktop.has_focus(game), desktop.is_shown(game)) == (True, True)
    stage.minimise(game.id)
    assert (desktop.has_focus(game), desktop.is_shown(game)) == (False, False)
    stage.remove(game.id)
    for question in (desktop.bounds, desktop.title, desktop.is_shown):
        with pytest.raises(WindowClosed):
            question(game)
    assert [window.title for window in desktop.windows()] == ["notes"]


def test_covers_message_boxes_and_hands(stage, game):
    desktop, area = stage.desktop, stage.area
    box = stage.open("Game over", Rect(*area.point(0.2, 0.4), 150, 80), owner=game.id)
    message = desktop.focused_message(game)
    assert (message.id, desktop.shows([game, message], area)) == (box, True)
    assert desktop.covered_parts([game, message], area) == []
    stage.remove(box)
    stage.open("", Rect(area.right - 10, area.top + 50, 40, 20), popup=True)
    assert desktop.covered_parts([game], area) == [Rect(area.right - 10, area.top + 50, 10, 20)]
    assert desktop.is_on_top([game], area.point(0.5, 0.5))
    assert not desktop.is_on_top([game], (area.right - 5, area.top + 60))
    for hands in [(area.point(0.1, 0.1), True), (area.point(0.3, 0.2), False)]:
        stage.use_hands(*hands)
        assert desktop.hands() == hands


@pytest.mark.parametrize("density", [1, 2])
def test_the_live_screen(stage, game, monkeypatch, density):
    monkeypatch.setattr(live_screen, "RESIZE_S", 0)
    target, area, field = selection.whole(stage.desktop, game), stage.area, Rect(0, 0, 300, 400)
    screen = LiveScreen(stage.desktop, target, capture_with(monkeypatch, density))
    screen.keep_up(field, field)
    assert screen.grab()[0, :, 0].tolist() == [x % 256 for x in range(area.left, area.right)]
    assert (screen.vouches(), screen.click_target((5, 7))) == (True, (area.left + 5, area.top + 7))

    stage.open("", Rect(area.left + 9, area.top + 450, 20, 20), popup=True)
    assert not screen.vouches()
    assert not screen.grab()[450:470, 9:29].any()
    assert (screen.vouches(), screen.click_target((20, 460))) == (True, None)
    stage.open("", Rect(area.left + 9, area.top + 9, 6, 6), popup=True)
    assert (screen.vouches(), screen.obstacle, screen.grab()) == (False, live_screen.COVERED, None)

    screen.target = selection.Target(game, (150, 250), Rect(10, 10, 100, 200))
    with pytest.raises(Resized):
        screen.keep_up(field.inset(0.1, 0.1), field)
    assert screen.target.region == Rect(20, 20, 200, 400)


@pytest.mark.parametrize("stage", [WindowsStage(1), MacStage()])
def test_a_click_through_overlay_is_no_cover(stage):
    area = Rect(0, 0, 300, 500)
    stage.open(TITLE, area)
    stage.pane(stage.open("", Rect(0, 0, 2000, 900), popup=True)).click_through = True
    game = selection.by_title(stage.desktop, TITLE).window
    assert stage.desktop.covered_parts([game], area) == []


def test_what_is_off_the_screen_is_black(monkeypatch):
    image = capture_with(monkeypatch, 2).grab(Rect(-1923, -1082, 5, 4))
    assert image[..., 0].tolist() == [[0] * 5] * 2 + [[0, 0, 0, 128, 129]] * 2


@pytest.mark.parametrize(("kept", "name"), [("input", "Screen Recording"), ("capture", "Accessib")])
def test_a_missing_permission_is_named(kept, name):
    stage = MacStage()
    stage.desktop.require_permissions()
    stage.granted = {kept}
    with pytest.raises(UserError, match=f"has not granted {name}"):
        stage.desktop.require_permissions()


class Pynput:
    """It plays pynput's keyboard and mouse modules."""

    Key = Enum("Key", {name: SimpleNamespace(vk=200 + at) for at, name in enumerate(NAMED_KEYS)})
    Button = Enum("Button", "left right")
    KeyCode = SimpleNamespace(from_vk=lambda vk, _scan=0: (vk, _scan))

    def __init__(self):
        self.sent, self.hooks, self.Controller = [], {}, lambda: self
        self.press = self.sent.append
        self.touch = lambda key, down: self.sent.append(key)

    def Listener(self, on_press=None, on_release=None, **hooks):  # noqa: N802
        self.hooks |= hooks or {"on_press": on_press, "on_release": on_release}
        return SimpleNamespace(start=int)


@pytest.mark.parametrize(
    ("stage", "typing", "place", "button"),
    [(WindowsStage(1), (82, 0x18), (80, 0x13), "right"), (MacStage(), (31, 0), (15, 0), "left")],
)
def test_devices_under_dvorak_with_swapped_buttons(stage, typing, place, button, monkeypatch):
    monkeypatch.setattr(pynput_devices, "FRESH_S", 60)
    stage.open(TITLE, Rect(0, 0, 300, 500))
    game, pynput, stops = selection.by_title(stage.desktop, TITLE).window, Pynput(), []
    devices = pynput_devices.PynputDevices(
        stage.desktop, stage.desktop, pynput, pynput, lambda: stops.append(1)
    )
    for name in ("r", "space", "click"):
        devices.press(devices.switches(name))
    assert pynput.sent == [typing, place, place, place, Pynput.Key.space, Pynput.Button[button]]

    hooks, letter = SimpleNamespace(**pynput.hooks), SimpleNamespace(vk=typing[0])
    for key, injected in [(Pynput.Key.up, True), (Pynput.Key.f8, False), *[(letter, False)] * 2]:
        hooks.on_press(key, injected)
    for injected in (True, False):
        hooks.on_click(5.0, 7.0, Pynput.Button.left, True, injected)
        hooks.on_scroll(5.0, 7.0, 0, 1, injected)
    stage.use_hands((0, 0), True)
    hooks.on_release(letter, False)
    hooks.on_press(letter, False)
    heard = [each[1:] for each in devices.heard(game)]
    assert (heard, stops) == ([("r", None), ("click", (5, 7)), ("", None), ("", None)], [1])
    stage.open("notes", Rect(0, 0, 100, 100))
    hooks.on_press(Pynput.Key.space, False)
    hooks.on_click(5.0, 7.0, Pynput.Button.left, True, False)
    assert devices.heard(game) == []
