"""Makes the README's animation, of the bundled game on the virtual clock."""

from pathlib import Path

import cv2
import typer
from PIL import Image

from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.display.overlay import Overlay, cut_down
from bot.play.outcome import Turn

FROM_S, TO_S = 4, 9


def main(output: Path) -> None:
    profile, pictures = calibrate_on(Workbench(Setup())), []
    overlay = Overlay(profile.geometry, profile.physics)

    def draw(turn: Turn) -> None:
        overlay.follow(turn)
        if turn.frame.is_new and turn.frame.time_s > FROM_S:
            picture = overlay.draw(cut_down(turn, overlay.field))
            pictures.append(Image.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)))

    play_on(Workbench(Setup(seed=3)), profile, TO_S, watchers=(draw,))
    pictures[0].save(output, append_images=pictures[2::2], save_all=True, duration=67, quality=55)


if __name__ == "__main__":
    typer.run(main)
