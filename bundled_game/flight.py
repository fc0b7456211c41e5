"""How the bird moves."""

import math
from typing import NamedTuple

from bundled_game.rules import Flight, Rules

LONG_AGO = 10_000
ADDING = Flight.ADDITIVE, Flight.STACKED


class Motion(NamedTuple):
    # The change in y on the latest tick.
    step: float = 0
    ticks_since_flap: int = LONG_AGO


def advance(rules: Rules, motion: Motion, pressed: bool, ticks: float = 1) -> Motion:
    """Gravity acts for so many `ticks`."""
    flap = pressed and motion.ticks_since_flap + 1 >= rules.cooldown_ticks
    age = 0 if flap else min(motion.ticks_since_flap + 1, LONG_AGO)
    # Only a speed outlasts the flap; a climb or a jump ends at rest.
    carried = rules.flight in (Flight.PARABOLA, *ADDING) or motion.step > 0
    step = min(motion.step * carried + ticks * rules.gravity, rules.fall_cap)
    if rules.flight is Flight.EASED and age < rules.climb_ticks:
        step = rules.flap * (1 - math.cos(math.pi * (age + 0.5) / rules.climb_ticks))
    elif flap and rules.flight in ADDING:
        kept = min(step, 0) if rules.flight is Flight.STACKED else step
        step = max(kept + rules.flap, rules.fastest_climb * rules.flap)
    elif flap:
        step = rules.flap
    return Motion(step, age)
