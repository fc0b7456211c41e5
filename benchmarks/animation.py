"""Makes the README's animation, of the bundled game on the virtual clock."""

from pathlib import Path

import cv2
import typer
from PIL import Image

from benchmarks.virtual import calibrate_on, play_on
from benchmarks.workbench import Setup, Workbench
from bot.insight.illustrator import Illustrator, cut_down
from bot.outcome import Turn
from bot.q.model import Model

FROM_S, TO_S = 4, 9


def main(output: Path) -> None:
    profile, pictures = calibrate_on(Workbench(Setup())), []
    illustrator = Illustrator(profile.look, profile.physics)

    def draw(turn: Turn) -> None:
        illustrator.follow(turn)
        if turn.frame.is_new and turn.frame.time_s > FROM_S:
            picture = illustrator.draw(cut_down(turn, illustrator.field))
            pictures.append(Image.fromarray(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)))

    play_on(Workbench(Setup(seed=3)), profile, Model.solved(profile), TO_S, watchers=(draw,))
    pictures[0].save(output, append_images=pictures[2::2], save_all=True, duration=67, quality=55)


if __name__ == "__main__":
    typer.run(main)
