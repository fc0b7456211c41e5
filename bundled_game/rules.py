"""The rules of flight and course, in unscaled pixels and ticks. Defaults are the classic's."""

from dataclasses import dataclass
from enum import StrEnum

WIDTH, HEIGHT, FLOOR = 288, 512, 404
BIRD_WIDTH, BIRD_HEIGHT = 34, 24
PIPE_WIDTH = 52


class Flight(StrEnum):
    """What a flap does with `Rules.flap`."""

    PARABOLA = "sets the speed"
    ADDITIVE = "adds to the speed"
    STACKED = "stops a fall, and then adds to the speed"
    EASED = "climbs at this mean speed, gently at first"
    JUMP = "moves the bird at once"


class Ceiling(StrEnum):
    OPEN = "the bird can leave the window"
    SOLID = "stops the bird"
    DEADLY = "kills"


class Ground(StrEnum):
    DEADLY = "kills"
    PAINT = "the bird falls through it"
    NONE = "the pipes reach the window's edge"


@dataclass(frozen=True)
class Rules:
    """Speeds are per tick, so a higher frame rate makes a faster game."""

    # A gravity as large as the cap makes the fall steady.
    gravity: float = 1
    flap: float = -9
    fall_cap: float = 10
    scroll: float = 4
    gap: int = 100
    spacing: int = 148
    # How far the hitbox reaches from the bird's centre.
    reach_up: float = BIRD_HEIGHT / 2
    reach_down: float = BIRD_HEIGHT / 2
    reach_front: float = BIRD_WIDTH / 2
    reach_back: float = BIRD_WIDTH / 2
    flight: Flight = Flight.PARABOLA
    # Flaps that add up reach this many times the speed of one.
    fastest_climb: float = 1.8
    climb_ticks: int = 10
    cooldown_ticks: int = 0
    ceiling: Ceiling = Ceiling.OPEN
    ground: Ground = Ground.DEADLY
    width: int = WIDTH
    bird_x: int = 74
    # The bird starts beyond the left edge, and comes in by this much a tick. 0 if it is in place.
    entry: float = 0
    pipe_width: int = PIPE_WIDTH
    # Each gap and spacing is larger by up to this much.
    extra_gap: int = 0
    extra_spacing: int = 0
    # The most that one gap lies above or below the last.
    largest_shift: int = HEIGHT
    # The chance that a pair lacks one half.
    missing_half: float = 0
    # The share by which the scroll has quickened after 80 pipes.
    speed_up: float = 0
    # The pipes have a timer of their own, and move only every so many ticks.
    pipe_ticks: int = 1
    scrolls_after_death: bool = False
    flaps_after_death: bool = False
