"""How play is going: a display that a terminal redraws, or a plain line now and then."""

from collections import deque
from collections.abc import Callable
from contextlib import suppress
from statistics import median

from rich.live import Live
from rich.text import Text

from bot import terminal
from bot.play.outcome import Turn
from bot.play.scoreboard import Scoreboard

REDRAW_S, LINE_S = 0.5, 15.0
RECENT = 120


class Status:
    """A watcher, and a context manager for as long as it is to show."""

    def __init__(
        self, scoreboard: Scoreboard, learning: Callable[[], str], how_to_stop: str
    ) -> None:
        self._scoreboard, self._learning, self._how_to_stop = scoreboard, learning, how_to_stop
        console = terminal.console()
        # It is drawn just after a press. A thread of its own could hold up the next one.
        self._live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._redraws = console.is_interactive
        self._pictures_s: deque[float] = deque(maxlen=RECENT)
        self._reactions_s: deque[float] = deque(maxlen=RECENT)
        self._shown_s: float | None = None

    def __enter__(self) -> Status:
        if self._redraws:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        # A terminal that has been closed must not keep the run from being saved.
        with suppress(OSError):
            self._live.stop()

    def __call__(self, turn: Turn) -> None:
        now_s = turn.frame.time_s
        if turn.frame.is_new:
            self._pictures_s.append(now_s)
        if turn.decision.made:
            self._reactions_s.append(turn.reaction_s)
        if self._shown_s is None:
            self._shown_s = now_s
        if now_s - self._shown_s < (REDRAW_S if self._redraws else LINE_S):
            return
        self._shown_s, lines = now_s, self._lines(turn)
        if self._redraws:
            self._live.update(Text("\n".join(lines), "bold"), refresh=True)
        else:
            terminal.say("Status: " + " ".join(lines))

    def _lines(self, turn: Turn) -> list[str]:
        scoreboard, pictures_s = self._scoreboard, self._pictures_s
        phase = "paused" if turn.frame.hidden else turn.scene.phase
        scores, deaths = scoreboard.scores, scoreboard.deaths
        rate = f"{sum(scores) / deaths:.1f} pipes a death" if deaths else "no death yet"
        span_s = turn.frame.time_s - pictures_s[0] if pictures_s else 0
        speed = f"{(len(pictures_s) - 1) / span_s if span_s else 0:.0f} fps"
        if self._reactions_s:
            speed += f", reaction {1000 * median(self._reactions_s):.1f} ms"
        best = max(scores, default=0)
        return [
            f"{phase.capitalize()}: score {scoreboard.score}, best {best}, {rate}.",
            f"{speed}. Learning: {self._learning()}.",
            self._how_to_stop,
        ]
