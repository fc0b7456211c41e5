"""The `evaluate` command: agents side by side, on the same simulated courses."""

import json
from dataclasses import asdict

import cv2
from rich.table import Table

from bot import terminal
from bot.storage.runs import PERSON, runs_of
from bot.training.evaluation import Row, flown, trained_factories
from calibration.store import ProfileFolder


def evaluate(name: str | None, agents: list[str], seeds: range, cap: int, as_json: bool) -> None:
    cv2.setNumThreads(1)
    folder = ProfileFolder.chosen(name)
    factories = trained_factories(folder, agents, seeds.start)
    people = runs_of(folder, PERSON)
    rows = []
    for factory in factories:
        with terminal.progress(factory.choice.name) as advance_to:
            rows.append(flown(factory, seeds, cap, advance_to))
    died = [score for run in people for score in run.scores]
    if scores := died + [score for run in people for score in run.unfinished]:
        rows.append(Row.of(PERSON, "live", scores, len(died)))
    if as_json:
        report = {"profile": folder.name, "seeds": list(seeds), "cap": cap}
        print(json.dumps(report | {"agents": [asdict(row) for row in rows]}))
    else:
        terminal.console(stderr=False).print(_table(rows, cap))


def _table(rows: list[Row], cap: int) -> Table:
    note = (
        f"+ At least: lives were capped, at {cap} pipes or when watching ended. "
        "A person's scores are counted from the screen."
    )
    headings = "Agent", "Where", "Lives", "Capped", "Mean", "Median", "Best", "Pipes a death (95%)"
    table = Table(*headings, box=None, pad_edge=False, caption=note, caption_justify="left")
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        (low, high), point = row.interval, "+" * bool(row.capped)
        rate = f"{row.pipes_per_death:.1f} ({low:.1f} to {high:.1f})" if high is not None else None
        table.add_row(
            *map(str, (row.agent, row.where, len(row.scores), row.capped)),
            *(f"{round(score, 1):g}{point}" for score in (row.mean, row.median, row.best)),
            rate or f"over {low:.1f}",
        )
    return table
