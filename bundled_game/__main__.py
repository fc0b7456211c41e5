"""The game's command line."""

import os
import sys
from typing import Annotated

import typer
lazy import pygame

from bundled_game.design import Design, Style
from bundled_game.rules import Rules
from bundled_game.themes import THEMES, ThemeName
lazy from bundled_game import window
lazy from bundled_game.cabinet import Cabinet
lazy from bundled_game.chance import draw_design

app = typer.Typer(add_completion=False)


@app.command()
def main(
    context: typer.Context,
    theme: Annotated[ThemeName, typer.Option(help="The palette.")] = ThemeName.DAY,
    scale: Annotated[float, typer.Option(min=0.5, max=4, help="Size, times 288x512.")] = 1,
    fps: Annotated[float, typer.Option(min=10, max=480, help="More is a faster game.")] = 30,
    gap: Annotated[int, typer.Option(min=60, max=220, help="Gap height at scale 1.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Fixes the order of the gaps.")] = None,
    random: Annotated[
        int | None,
        typer.Option(metavar="SEED", help="Draw another game altogether: art, flight, controls."),
    ] = None,
) -> None:
    """Play the bundled game. Space, Up, W or a click flaps; Escape quits."""
    sources = {
        name: context.get_parameter_source(name) for name in ("theme", "scale", "fps", "gap")
    }
    given = [name for name, source in sources.items() if source and source.name != "DEFAULT"]
    if random is not None and given:
        raise typer.BadParameter(f"--random draws the {given[0]} itself, so leave that out")
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    if sys.platform == "linux":
        # Left to choose with no display about, SDL would draw where nobody can see.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11")
    try:
        pygame.display.init()
    except pygame.error as error:
        sys.exit(f"There is no display to open the game on ({error}). Run it from a desktop.")
    classic = Design(Rules(gap=gap), style=Style((THEMES[theme],), scale=scale), fps=fps)
    window.play(Cabinet(classic if random is None else draw_design(random), seed))


if __name__ == "__main__":
    app(prog_name="flappybot game")
