"""Every live life of a profile, and each agent's totals."""

import csv
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.storage.runs import Run

COLUMNS = "agent", "training", "ended", "seconds", "score", "died", "cause", "reason"
# A spreadsheet takes a cell that begins so for a formula.
FORMULA_SIGNS = tuple("=+-@\t\r\n")


@dataclass
class Totals:
    """Of one agent's live play."""

    scores: list[int] = field(default_factory=list)
    deaths: int = 0
    seconds: float = 0
    causes: Counter[str] = field(default_factory=Counter)
    # Percentiles 0 to 100, of its latest run.
    reaction_ms: list[float] = field(default_factory=list)


def totals_of(runs: Sequence[Run]) -> dict[str, Totals]:
    agents: dict[str, Totals] = {}
    for run in (run for run in runs if run.where == "live"):
        totals = agents.setdefault(run.agent, Totals())
        totals.scores += run.scores + run.unfinished
        totals.deaths += len(run.scores)
        totals.seconds += run.seconds
        totals.causes.update(life.cause for life in run.lives if life.cause)
        totals.reaction_ms = run.reaction_ms or totals.reaction_ms
    return agents


def as_csv(runs: Sequence[Run]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    writer = csv.writer(text := io.StringIO())
    writer.writerow(COLUMNS)
    writer.writerows(map(_as_text, row) for run in runs for row in _rows(run))
    return text.getvalue().encode("utf-8-sig")


def _rows(run: Run) -> Iterator[tuple[object, ...]]:
    who = run.agent, int(run.trained)
    for life in run.lives:
        ended = life.ended.isoformat(timespec="seconds")
        yield *who, ended, life.seconds, life.score, int(life.died), life.cause, life.reason
    # A run need not have more than its scores.
    for died, scores in () if run.lives else ((1, run.scores), (0, run.unfinished)):
        yield from ((*who, None, None, score, died, None, None) for score in scores)


def _as_text(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_SIGNS)
    return f"'{cell}" if is_formula else cell
