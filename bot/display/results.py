"""Prints what was measured and what was scored."""

import json
from itertools import zip_longest

import numpy as np

from bot.play.outcome import Outcome
from bot.play.scoreboard import Scoreboard
from bot.terminal import say
from calibration.profile import Profile


def measurements(profile: Profile) -> dict[str, str]:
    layout, controls, physics = profile.layout, profile.controls, profile.physics
    field, apex = layout.field_px, int(np.argmin(physics.leap))

    def measured(name: str, unit: str, factor: float = 1) -> str:
        value, error = getattr(physics, name), profile.uncertainty.get(name, 0)
        return f"{factor * value:.1f} ± {factor * error:.1f} {unit}"

    return {
        "Field": f"{field.width}x{field.height} at {field.left},{field.top}",
        "Flap": f"{controls.flap}, held {1000 * controls.hold_s:.0f} ms",
        "Restart": ", then ".join(map(str, controls.restart)) + ", repeated",
        "Frame": f"{measured('frame_s', 'ms', 1000)} ({1 / physics.frame_s:.1f} fps)",
        "Delay": f"{measured('delay_s', 'ms', 1000)}; {physics.late_share:.0%} of presses late",
        "Bird": f"{layout.bird_width_px:g}x{layout.bird_height_px:g} px at x={layout.bird_x_px:g}",
        "Flight": f"rises {-physics.leap[apex]:.1f} px in {apex + 1} frames"
        + ", and flaps add up" * (physics.boost_px > 0)
        + f", with {1000 * physics.cooldown_s:.0f} ms between flaps" * (physics.cooldown_s > 0),
        "Scroll": measured("scroll_px_s", "px/s"),
        "Gap": measured("gap_px", "px"),
        "Pipe width": measured("pipe_width_px", "px"),
        "Spacing": measured("spacing_px", "px"),
        "Floor": f"y={layout.floor_px:g}",
    }


def print_result(scoreboard: Scoreboard, as_json: bool, **extra: object) -> None:
    """`extra` goes into the JSON only."""
    if as_json:
        print(json.dumps(scoreboard.summary() | extra))
    else:
        print(
            f"Pipes: {sum(scoreboard.scores)}. Deaths: {scoreboard.deaths}. "
            f"Best life: {max(scoreboard.scores, default=0)}. (Counted from the screen.)"
        )


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    reactions_ms = outcome.reactions_ms([50, 99])
    if reactions_ms:
        say("Reaction: {:.2f} ms median, {:.2f} ms at p99.".format(*reactions_ms))
    print_result(
        outcome.scoreboard,
        as_json,
        causes=[life.cause for life in outcome.scoreboard.lives if life.cause],
        frames=outcome.frames,
        reaction_ms=dict(zip_longest(("p50", "p99"), reactions_ms)),
        clock_s=(outcome.started_s, outcome.ended_s),
    )
