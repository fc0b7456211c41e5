"""The game's command line."""

import os
import sys
from typing import Annotated

import typer

from bundled_game.themes import THEMES, ThemeName
from bundled_game.world import Rules, World

app = typer.Typer(add_completion=False)


@app.command()
def main(
    theme: Annotated[ThemeName, typer.Option(help="The palette.")] = ThemeName.DAY,
    scale: Annotated[float, typer.Option(min=0.5, max=4, help="Size, times 288x512.")] = 1,
    fps: Annotated[float, typer.Option(min=10, max=480, help="More is a faster game.")] = 30,
    gap: Annotated[int, typer.Option(min=60, max=220, help="Gap height at scale 1.")] = 100,
    seed: Annotated[int | None, typer.Option(help="Fixes the order of the gaps.")] = None,
) -> None:
    """Play the bundled game. Space, Up, W or a click flaps; Escape quits."""
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    if sys.platform == "linux":
        # Left to choose with no display about, SDL would draw where nobody can see.
        os.environ.setdefault("SDL_VIDEODRIVER", "x11")
    import pygame

    from bundled_game import painter, window

    try:
        pygame.display.init()
    except pygame.error as error:
        sys.exit(f"There is no display to open the game on ({error}). Run it from a desktop.")
    window.play(World(Rules(gap=gap), seed), painter.Painter(THEMES[theme], scale), fps)


if __name__ == "__main__":
    app(prog_name="flappybot game")
