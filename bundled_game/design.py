"""All that one game of this kind can differ in from another. Defaults are the classic's."""

from dataclasses import dataclass, field
from enum import StrEnum

from bundled_game.rules import Rules
from bundled_game.themes import THEMES, Theme, ThemeName


class Trigger(StrEnum):
    PRESS = "on press"
    RELEASE = "on release"
    POLLED = "when a tick first finds it down"
    HELD = "on every tick that finds it down"


@dataclass(frozen=True)
class Wiring:
    """Inputs go by name: "space", "up", "enter", "r", "f5", "click" and so on."""

    flaps: tuple[str, ...] = ("space", "up", "w", "click")
    trigger: Trigger = Trigger.PRESS
    # Keys are ignored until the field has been clicked.
    needs_focus: bool = False


class Start(StrEnum):
    FLAP = "waits for a flap"
    COUNTDOWN = "counts down"
    AT_ONCE = "drops the bird at once"


class Death(StrEnum):
    CARD = "the bird falls, under a card"
    DIALOG = "all freezes, under a dialog"
    BLANK = "bird and pipes vanish"
    SILENT = "starts over with no sign"
    RELOAD = "the page reloads"
    EXIT = "the process exits"


class Face(StrEnum):
    """Of a button."""

    LABEL = "words in a box"
    ICON = "an icon in a box"
    BARE_LABEL = "words alone"
    BARE_ICON = "an icon alone"


class Entrance(StrEnum):
    SUDDEN = "buttons appear at once"
    SLIDE = "they slide up"
    FADE = "they fade in"


# Ways on besides keys. BIRD is a click on the dead bird, and NOTHING leaves only a new launch.
FLAP, BUTTON, BIRD, NOTHING = "flap", "button", "bird", "nothing"


@dataclass(frozen=True)
class LifeCycle:
    # What leaves the title screen, if there is one, and the death screen.
    title: str | None = None
    start: Start = Start.FLAP
    death: Death = Death.CARD
    restart: str = FLAP
    # A player still tapping at the moment of death should get to see the score.
    lock_s: float = 0.4
    back_to_title: bool = False
    # The restart key also ends a life in progress.
    restart_kills: bool = False
    # The label of the button that leads on, and those of all the menus' buttons in order.
    way_on: str = "Play"
    buttons: tuple[str, ...] = ()
    buttons_in_a_row: bool = False
    face: Face = Face.LABEL
    entrance: Entrance = Entrance.SUDDEN
    # A notice lies over the death screen until Enter is pressed.
    notice: bool = False


class Shape(StrEnum):
    BIRD = "bird"
    DISC = "disc"
    SQUARE = "square"


@dataclass(frozen=True)
class Style:
    # One after another, a life each.
    skins: tuple[Theme, ...] = (THEMES[ThemeName.DAY],)
    shape: Shape = Shape.BIRD
    bird_size: float = 1
    turns: bool = True
    plain_pipes: bool = False
    # The share of the scroll for clouds, far hills and near hills; empty for a bare sky.
    parallax: tuple[float, ...] = (0.08, 0.15, 0.35)
    trail: bool = False
    decoy: bool = False
    scale: float = 1
    # Left, top, right and bottom, as a web page would have.
    margins: tuple[int, int, int, int] = (0, 0, 0, 0)


class Timing(StrEnum):
    """What a longer frame does."""

    BY_FRAME = "it slows the game"
    BY_CLOCK = "all moves further in it"
    MIXED = "the pipes move further and the bird gains more speed, but it moves by its speed alone"


@dataclass(frozen=True)
class Design:
    rules: Rules = field(default_factory=Rules)
    wiring: Wiring = Wiring()
    cycle: LifeCycle = LifeCycle()
    style: Style = Style()
    fps: float = 30
    # The share by which the frame rate wanders.
    fps_drift: float = 0
    # "{score}" in it is filled in.
    title: str = "Flappy Pipe Dream"
    timing: Timing = Timing.BY_FRAME
    # The share by which one frame's length differs from the next's.
    fps_jitter: float = 0
