"""The history of a run, life by life, with a line for each death and milestone."""

from bot.insight.coroner import Coroner
from bot.outcome import Turn
from bot.runs import Life
from bot.terminal import say
from vision.scene import Phase

MILESTONE_PIPES = 25


class Chronicle:
    def __init__(self) -> None:
        self.lives: list[Life] = []
        # Only while an agent plays.
        self.coroner: Coroner | None = None
        # Of the lives that have ended.
        self.pipes = self.best = self.deaths = 0
        # Of the life in progress.
        self.score = 0
        self._began_s: float | None = None
        self._seen_s = 0.0

    def __call__(self, turn: Turn) -> None:
        scene, self._seen_s = turn.scene, turn.scene.time_s
        if self.coroner:
            self.coroner.note(turn)
        if ending := scene.ending:
            self.score, life = scene.score, self._life(scene.score, ending.died)
            if ending.died and self.coroner:
                life = self.coroner.explained(life, ending)
            self._add(life)
            cut = "was cut short by a crash" if turn.frame.closed else "ended out of sight"
            why = f" Likely cause: {life.cause}. {life.reason}" * bool(life.cause)
            end = "died" if ending.died else cut
            say(f"Life {len(self.lives)}: {end} after {scene.score} pipes.{why}")
        elif scene.phase is Phase.PLAYING:
            if scene.score > self.score and scene.score % MILESTONE_PIPES == 0:
                say(f"Life {len(self.lives) + 1}: {scene.score} pipes and flying.")
            self.score = scene.score
            self._began_s = scene.time_s if self._began_s is None else self._began_s
        elif scene.phase is not Phase.SIGHT_LOST:
            # What seemed to be a life was a menu's animation.
            self._began_s = None

    def cut(self) -> None:
        """Play has stopped, so any life in progress ends here."""
        if self._began_s is not None:
            self._add(self._life(self.score, died=False))

    def _life(self, score: int, died: bool) -> Life:
        seconds = 0 if self._began_s is None else self._seen_s - self._began_s
        return Life(seconds=round(seconds, 1), score=score, died=died)

    def _add(self, life: Life) -> None:
        self.lives.append(life)
        self.pipes, self.best = self.pipes + life.score, max(self.best, life.score)
        self.deaths += life.died
        self.score, self._began_s = 0, None
