"""Prints a line for each ending and milestone."""

from bot.play.outcome import Turn
from bot.play.scoreboard import Scoreboard
from bot.terminal import say

MILESTONE_PIPES = 25


class Announcer:
    """A watcher. To name causes of death, it must come after the death log."""

    def __init__(self, scoreboard: Scoreboard) -> None:
        self._scoreboard, self._score = scoreboard, 0

    def __call__(self, turn: Turn) -> None:
        lives, score = self._scoreboard.lives, self._scoreboard.score
        if turn.scene.ending:
            life = lives[-1]
            cut = "was cut short by a crash" if turn.frame.closed else "ended out of sight"
            why = f" Likely cause: {life.cause}. {life.reason}" * bool(life.cause)
            end = "died" if life.died else cut
            say(f"Life {len(lives)}: {end} after {life.score} pipes.{why}")
        elif score > self._score and score % MILESTONE_PIPES == 0:
            say(f"Life {len(lives) + 1}: {score} pipes and flying.")
        self._score = score
