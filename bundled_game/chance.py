"""Draws a winnable game at random. Each trait is drawn apart from the others where it can be."""

import colorsys
from dataclasses import replace
from random import Random

from pygame import Color

from bundled_game.design import (
    BIRD,
    BUTTON,
    FLAP,
    NOTHING,
    Death,
    Design,
    Entrance,
    Face,
    LifeCycle,
    Shape,
    Start,
    Style,
    Timing,
    Trigger,
    Wiring,
)
from bundled_game.flight import ADDING, Motion, advance
from bundled_game.rules import BIRD_HEIGHT, BIRD_WIDTH, Ceiling, Flight, Ground, Rules
from bundled_game.themes import THEMES, Theme

TITLES = ("Flappy Pipe Dream", "pygame window", "Game", "Wings: {score}", "")
WAYS_ON = ("Play", "PLAY", "Restart", "RETRY", "Try again", "OK", "Go!")
FOREIGN_WAYS_ON = ("Jugar", "Nochmal", "Rejouer", "Заново", "Uudelleen")
WAYS_OUT = ("Exit", "QUIT", "Share", "Hard mode", "Settings")
# The least difference in brightness, of 255, at which a person would call a thing visible.
VISIBLE = 28


def draw_design(seed: int) -> Design:
    dice = Random(seed)
    return _with_timing(dice, _with_oddities(dice, plain_design(dice)))


def plain_design(dice: Random) -> Design:
    """Of the commoner traits alone."""
    fps = dice.choice([20, 24, 30, 30, 30, 45, 60, 60, 60, 60, 75, 120])
    style, wiring = _style(dice), _wiring(dice)
    rules = _course(dice, _flight(dice, fps, wiring), fps, style.bird_size)
    drift = dice.choice([0, 0, 0, 0, 0.1])
    return Design(rules, wiring, _cycle(dice, wiring), style, fps, drift, dice.choice(TITLES))


def _flight(dice: Random, fps: float, wiring: Wiring) -> Rules:
    rise, ticks = dice.uniform(38, 62), fps * dice.uniform(0.26, 0.4)
    gravity, speed = 2 * rise / ticks**2, 2 * rise / ticks
    arc = Rules(gravity, -speed + gravity / 2, speed * dice.choice([1.1, 1.5, 9]))
    steady = dice.uniform(90, 170) / fps
    sinking = replace(arc, gravity=steady, fall_cap=steady) if dice.random() < 0.6 else arc
    eased = replace(sinking, flight=Flight.EASED, flap=-rise / ticks, climb_ticks=round(ticks))
    jump = replace(sinking, flight=Flight.JUMP, flap=-0.8 * rise)
    additive = replace(arc, flight=Flight.ADDITIVE, flap=-1.15 * speed, fall_cap=1.5 * speed)
    # A held key would repeat those two on every tick.
    others = [eased] if wiring.trigger is Trigger.HELD else [eased, jump, additive]
    rules = dice.choice(others) if dice.random() < 0.35 else arc
    cooldown_s = dice.choice([0] * 7 + [0.2]) * (rules.flight is Flight.PARABOLA)
    return replace(rules, cooldown_ticks=round(cooldown_s * fps))


def _course(dice: Random, flight: Rules, fps: float, bird_size: float) -> Rules:
    """The gap holds a whole flap with room to spare, and the next gap is within easy reach."""
    width = dice.choice([288, 288, 340, 420, 560, 720])
    pipe_width = dice.choice([14, 40, 52, 52, 52, 70, 110])
    speed = dice.uniform(70, 150 + 0.25 * width)
    speed_up = dice.choice([0, 0, 0, 0, 0.2])
    free_s = dice.uniform(0.65, 1.3)
    spacing = pipe_width + bird_size * BIRD_WIDTH + free_s * speed * (1 + speed_up)
    rise = -min(_path(flight, round(fps), every=None))
    climb = -min(_path(flight, round(free_s * fps), round(0.25 * fps))[-1], 0)
    fall = _path(flight, round(free_s * fps), None, flapped=False)[-1]
    slack = dice.uniform(28, 60) + 300 / fps + 20 * (flight.flight is Flight.ADDITIVE)
    hitbox = bird_size * dice.choice([1, 1, 0.85]) / 2
    return replace(
        flight,
        scroll=speed / fps,
        gap=round(bird_size * BIRD_HEIGHT + min(rise, 65) + slack),
        spacing=round(spacing),
        reach_up=hitbox * BIRD_HEIGHT,
        reach_down=hitbox * BIRD_HEIGHT,
        reach_front=hitbox * BIRD_WIDTH,
        reach_back=hitbox * BIRD_WIDTH,
        ceiling=dice.choice(list(Ceiling)),
        ground=dice.choice([Ground.DEADLY] * 4 + [Ground.PAINT, Ground.NONE]),
        width=width,
        bird_x=round(max(width * dice.choice([0, 0.15, 0.25, 0.25, 0.42]), 20 * bird_size)),
        pipe_width=pipe_width,
        extra_gap=dice.choice([0, 0, 0, 50]),
        extra_spacing=dice.choice([0, 0, 0, round(spacing / 2)]),
        largest_shift=round(0.6 * min(climb, fall) + 10),
        missing_half=dice.choice([0] * 6 + [0.15]),
        speed_up=speed_up,
        scrolls_after_death=dice.random() < 0.25,
    )


def _path(rules: Rules, ticks: int, every: int | None, flapped: bool = True) -> list[float]:
    motion, path = Motion(), [0.0]
    for tick in range(ticks):
        motion = advance(rules, motion, flapped and tick % (every or ticks) == 0)
        path.append(path[-1] + motion.step)
    return path


def _wiring(dice: Random) -> Wiring:
    flaps = dice.choice(
        [("space",)] * 3 + [("space", "up", "click")] * 3 + [("space", "up"), ("up",), ("click",)]
    )
    trigger = dice.choice([Trigger.PRESS] * 6 + [Trigger.RELEASE] * 2 + list(Trigger)[2:])
    return Wiring(flaps, trigger, needs_focus=dice.random() < 0.08)


def _cycle(dice: Random, wiring: Wiring) -> LifeCycle:
    title = dice.choice([None] * 7 + [FLAP, "enter", BUTTON])
    restart = dice.choice([FLAP] * 6 + ["enter", "r", BUTTON, BUTTON])
    # A page that took the focus away at each death would not be played by anyone.
    abrupt = [Death.SILENT] if wiring.needs_focus else [Death.SILENT, Death.RELOAD, Death.EXIT]
    way_on = dice.choice(WAYS_ON)
    buttons = [way_on, *dice.sample(WAYS_OUT, dice.choice([0, 0, 1, 1]))]
    if dice.random() < 0.25:
        buttons.reverse()
    return LifeCycle(
        title=title,
        start=dice.choice([Start.FLAP] * 5 + [Start.AT_ONCE] * 4 + [Start.COUNTDOWN]),
        death=dice.choice([Death.CARD] * 6 + [Death.DIALOG] * 2 + [Death.BLANK, *abrupt]),
        restart=restart,
        lock_s=dice.choice([0, 0.4, 0.4, 1, 2]),
        back_to_title=title is not None and dice.random() < 0.3,
        restart_kills=restart in ("enter", "r") and dice.random() < 0.5,
        way_on=way_on,
        buttons=tuple(buttons),
        buttons_in_a_row=dice.random() < 0.4,
    )


def _with_oddities(dice: Random, design: Design) -> Design:
    cycle, rules = design.cycle, design.rules
    cycle = replace(
        cycle,
        face=dice.choice([Face.LABEL] * 3 + [Face.ICON, *Face]),
        entrance=dice.choice([Entrance.SUDDEN] * 2 + list(Entrance)),
    )
    if cycle.face is Face.LABEL and cycle.buttons[0] == cycle.way_on and dice.random() < 0.25:
        way_on = dice.choice(FOREIGN_WAYS_ON)
        cycle = replace(cycle, way_on=way_on, buttons=(way_on, *cycle.buttons[1:]))
    if cycle.death in (Death.CARD, Death.DIALOG) and not cycle.restart_kills:
        # Only a bird that has stayed in view can be clicked.
        bird = [BIRD] * (rules.ground is Ground.DEADLY and cycle.death is Death.CARD)
        restart = dice.choice([cycle.restart] * 14 + ["f5", NOTHING, *bird])
        cycle = replace(cycle, restart=restart, notice=dice.random() < 0.08)
    entry = (rules.bird_x + BIRD_WIDTH) / (0.4 * design.fps) * (dice.random() < 0.06)
    # Flown as a parabola, it is one, so the course still suits it.
    is_plain = rules.flight is Flight.PARABOLA and design.wiring.trigger is not Trigger.HELD
    flight = Flight.STACKED if is_plain and dice.random() < 0.1 else rules.flight
    return replace(design, cycle=cycle, rules=replace(rules, entry=entry, flight=flight))


def _with_timing(dice: Random, design: Design) -> Design:
    rules, kind = design.rules, dice.random()
    if kind < 0.1:
        ticks = max(2, round(design.fps * dice.uniform(0.03, 0.06)))
        return replace(design, rules=replace(rules, pipe_ticks=ticks))
    if kind < 0.35 and rules.flight in (Flight.PARABOLA, *ADDING):
        timing = dice.choice([Timing.BY_CLOCK, Timing.BY_CLOCK, Timing.MIXED])
        drift = dice.choice([0, 0.1, 0.25 if timing is Timing.BY_CLOCK else 0.15])
        return replace(design, timing=timing, fps_drift=drift, fps_jitter=dice.choice([0.1, 0.3]))
    return replace(design, fps_jitter=dice.choice([0] * 4 + [0.3]))


def _style(dice: Random) -> Style:
    flat = dice.random() < 0.35
    skins = [_theme(dice, flat) for _ in range(dice.choice([1, 1, 1, 3]))]
    side, top, bottom = dice.randint(8, 160), dice.randint(8, 90), dice.randint(30, 70)
    return Style(
        skins=tuple(skins),
        shape=dice.choice(list(Shape)) if flat else Shape.BIRD,
        bird_size=dice.choice([0.75, 1, 1, 1, 1.25, 1.5]),
        turns=dice.random() < 0.6,
        plain_pipes=flat,
        parallax=dice.choice([(), (0, 0, 0), (0.08, 0.15, 0.35), (1, 0.25, 0.5)][not flat :]),
        trail=dice.random() < 0.15,
        decoy=dice.random() < 0.25,
        scale=dice.choice([0.8, 1, 1, 1, 1.2, 1.5]),
        margins=dice.choice(
            [(0, 0, 0, 0)] * 6 + [(side, top, side, bottom), (8, top, side, bottom)]
        ),
    )


def _theme(dice: Random, flat: bool) -> Theme:
    if not flat and dice.random() < 0.3:
        return dice.choice(list(THEMES.values()))

    def colour(*behind: str) -> str:
        while True:
            parts = colorsys.hsv_to_rgb(dice.random(), dice.random() ** 0.7, dice.random() ** 0.5)
            drawn = "#" + bytes(round(255 * part) for part in parts).hex()
            if all(abs(_brightness(drawn) - _brightness(other)) >= VISIBLE for other in behind):
                return drawn

    sky = colour()
    horizon = sky if flat else Color(sky).lerp(colour(), 0.3).hex[:7]
    cloud, far, near = (Color(horizon).lerp(colour(), 0.3).hex[:7] for _ in range(3))
    # A plain shape has no outline to set it off from the scenery.
    behind = (sky, cloud, far, near) if flat else (sky,)
    pipe = colour(*behind)
    body = pipe if dice.random() < 0.2 else colour(*behind)
    turf, soil, wing, beak = (colour() for _ in range(4))
    ink = "#15121c" if _brightness(horizon) > 70 else "#e8e4f0"
    return Theme(sky, horizon, cloud, cloud, far, near, pipe, turf, soil, body, wing, beak, ink)


def _brightness(colour: str) -> int:
    return Color(colour).grayscale().r
