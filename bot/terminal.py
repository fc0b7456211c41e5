"""What the user reads. Results go to stdout, and everything else to stderr."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import zip_longest

import numpy as np
from rich.console import Console
from rich.progress import Progress
from rich.table import Table

from bot.outcome import Outcome
from bot.tally import Tally
from calibration.profile import Profile


@cache
def console(stderr: bool = True) -> Console:
    # Titles and paths are the user's text, not markup.
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str) -> None:
    console().print(text, soft_wrap=True)


@contextmanager
def progress(what: str) -> Iterator[Callable[[float], None]]:
    """Gives a function that moves a bar to a share of the whole."""
    output = console()
    with Progress(console=output, transient=True, disable=not output.is_terminal) as bar:
        task = bar.add_task(what, total=1)
        yield lambda share: bar.update(task, completed=share)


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


def two_columns(rows: dict[str, str]) -> Table:
    table = Table(show_header=False, box=None)
    sign = "+/-" if console(stderr=False).options.ascii_only else "±"
    for name, value in rows.items():
        table.add_row(name, value.replace(" ± ", f" {sign} "))
    return table


def print_result(tally: Tally, as_json: bool, **extra: object) -> None:
    """`extra` goes into the JSON only."""
    if as_json:
        print(json.dumps(tally.summary() | extra))
    else:
        print(
            f"Pipes: {sum(tally.scores)}. Deaths: {tally.deaths}. "
            f"Best life: {max(tally.scores, default=0)}. (Counted from the screen.)"
        )


def print_outcome(outcome: Outcome, as_json: bool) -> None:
    reactions_ms = outcome.reactions_ms([50, 99])
    if reactions_ms:
        say("Reaction: {:.2f} ms median, {:.2f} ms at p99.".format(*reactions_ms))
    print_result(
        outcome.tally,
        as_json,
        causes=[life.cause for life in outcome.tally.lives if life.cause],
        frames=outcome.frames,
        reaction_ms=dict(zip_longest(("p50", "p99"), reactions_ms)),
        clock_s=(outcome.started_s, outcome.ended_s),
    )
