"""The one record of a run's lives, which the status, the result and the run log all read."""

from bot.storage.runs import LONGEST_S, Life
from vision.scene import Phase, Scene


class Scoreboard:
    def __init__(self) -> None:
        # Those that have ended.
        self.lives: list[Life] = []
        # Of the life in progress.
        self.score = 0
        self._began_s: float | None = None
        self._seen_s = 0.0

    @property
    def scores(self) -> list[int]:
        """One for each life, the one in progress last."""
        return [life.score for life in self.lives] + [self.score] * (self._began_s is not None)

    @property
    def deaths(self) -> int:
        return sum(life.died for life in self.lives)

    def add(self, scene: Scene) -> None:
        self._seen_s = scene.time_s
        if scene.ending:
            self._end(scene.score, scene.ending.died)
        elif scene.phase is Phase.PLAYING:
            self.score = scene.score
            self._began_s = scene.time_s if self._began_s is None else self._began_s
        elif scene.phase is not Phase.SIGHT_LOST:
            # What seemed to be a life was a menu's animation.
            self.score, self._began_s = 0, None

    def cut(self) -> None:
        """Play has stopped, so any life in progress ends here."""
        if self._began_s is not None:
            self._end(self.score, died=False)

    def _end(self, score: int, died: bool) -> None:
        seconds = 0 if self._began_s is None else self._seen_s - self._began_s
        # A recording's times can be anything.
        seconds = min(max(seconds, 0), LONGEST_S)
        self.lives.append(Life(seconds=round(seconds, 1), score=score, died=died))
        self.score, self._began_s = 0, None

    def summary(self) -> dict[str, object]:
        return {"scores": self.scores, "pipes": sum(self.scores), "deaths": self.deaths}
