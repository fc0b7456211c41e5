"""How to record each clone, beyond what its referee knows."""

import tomllib
from pathlib import Path

import typer

from benchmarks.clones import REFEREES, Clone

RECIPES = Path(__file__).with_name("recipes.toml")


class Recipe(Clone):
    """A clone's entry in `clones.toml` together with that in `recipes.toml`."""

    # Of a Swing clone's timer. Here its public fields are read by Python expressions.
    tick_s: float = 0.02
    # Patterns that pick out strokes by their descriptions.
    bird: str
    obstacle: str
    # For a page that draws with elements: an expression for its field and its strokes.
    elements: str = ""
    # From the top of the field. None if no deadly ground is drawn.
    floor: float | None = None
    # False for rocks and walls, whose openings have no left and right to agree on.
    straight_sides: bool = True
    flap: str = "space"
    # What is repeated until a life begins: inputs, as in `way_in`, and seconds to wait.
    # A click may name its place, as in "click 0.5 0.6".
    restart: tuple[str | float, ...] = "space", 1.0
    # The autopilot keeps this share of an opening below the bird,
    clearance: float = 0.1
    # as it will be in so many frames,
    lead: float = 1
    # and leaves this long between flaps. With none, it holds the input down.
    rest_s: float = 0.1
    # How long it flies before it dies on purpose.
    life_s: float = 11
    # The same for the floor, where it can only be reached before the first pipe.
    fall_s: float | None = None
    # Of the display that a page sees. An engine that steps at just this rate would stutter.
    display_hz: float = 60


def recipes(names: list[str]) -> dict[str, Recipe]:
    clones, own = (tomllib.loads(path.read_text("utf-8")) for path in (REFEREES, RECIPES))
    for path, known in (RECIPES, own), (REFEREES, clones):
        if unknown := [name for name in names if name not in known]:
            raise typer.BadParameter(f"describe {', '.join(unknown)} in {path}")
    return {name: Recipe(**clones[name] | own[name]) for name in names}
