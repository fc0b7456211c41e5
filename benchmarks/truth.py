"""What a referee knows, and the lives that it adds up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from bundled_game.cabinet import Cabinet
from bundled_game.world import Stage

# Mastery is a life of this many pipes that begins this soon after a cold start.
MASTERY_PIPES, MASTERY_S = 100, 180.0
NOTICE_S = 4.0


class Truth(NamedTuple):
    """One presented frame, in window pixels."""

    time_s: float
    alive: bool
    score: int
    bird_x: float
    bird_y: float
    # Left, right, top and bottom of each opening.
    gaps: list[tuple[float, float, float, float]]


class Call(NamedTuple):
    """A change in a clone's state."""

    time_s: float
    alive: bool
    score: int
    # "crash", "misclick" or nothing.
    event: str = ""


@dataclass
class Life:
    began_s: float
    score: int = 0
    died_s: float | None = None
    # It was the game that ended, through no fault of the player's.
    crashed: bool = False

    @property
    def died(self) -> bool:
        return self.died_s is not None and not self.crashed


def bundled_truth(cabinet: Cabinet, time_s: float) -> Truth:
    world, field, scale = cabinet.world, cabinet.field, cabinet.design.style.scale
    gaps = [
        (
            field.left + scale * pipe.left,
            field.left + scale * (pipe.left + world.rules.pipe_width),
            field.top + scale * pipe.gap_top,
            field.top + scale * (pipe.gap_top + pipe.gap),
        )
        for pipe in world.pipes
    ]
    x, y = field.left + scale * world.bird_x, field.top + scale * world.bird_y
    return Truth(time_s, world.stage is Stage.FLYING, world.score, x, y, gaps)


def lives_between(truths: Iterable[Truth | Call], from_s: float, to_s: float) -> list[Life]:
    """The lives that began in this period, as they stood at its end."""
    lives: list[Life] = []
    was_alive = False
    for truth in truths:
        if truth.time_s > to_s:
            break
        # A game that restarts itself may show nothing but a lower score.
        if was_alive and (not truth.alive or truth.score < lives[-1].score):
            lives[-1].died_s, was_alive = truth.time_s, False
            lives[-1].crashed = isinstance(truth, Call) and truth.event == "crash"
        if truth.alive and not was_alive:
            lives.append(Life(truth.time_s))
        if truth.alive:
            lives[-1].score = truth.score
        was_alive = truth.alive
    return [life for life in lives if life.began_s >= from_s]


def lives_played(truths: Sequence[Truth], from_s: float, to_s: float) -> list[Life]:
    """The same, after what was left of a life that was in progress and went on to a pipe."""
    lives = lives_between(truths, from_s, to_s)
    for before in [life for life in lives_between(truths, 0, from_s) if not life.died_s]:
        whole = lives_between(truths, before.began_s, to_s)[0]
        if whole.score > before.score:
            lives.insert(0, replace(whole, began_s=from_s, score=whole.score - before.score))
    return lives


def in_play(lives: Iterable[Life], spells: Sequence[tuple[float, float]]) -> list[Life]:
    """Those that ended in a spell of play, or outlast the last. Calibration dies on purpose."""
    return [
        life
        for life in lives
        if any(start < (life.died_s or spells[-1][1]) <= end for start, end in spells)
    ]


def across_crashes(lives: Iterable[Life]) -> list[Life]:
    """Joins each life that a crash cut short to the next."""
    joined: list[Life] = []
    for life in lives:
        if joined and joined[-1].crashed:
            cut = joined.pop()
            life = replace(life, began_s=cut.began_s, score=cut.score + life.score)
        joined.append(life)
    return joined


def notices(
    lives: Iterable[Life], reported_s: Iterable[float], end_s: float
) -> tuple[list[float], int, int]:
    """The delay of each true death that was reported soon after, then as `match_deaths`."""
    unmatched, delays_s, missed = sorted(reported_s), [], 0
    for died_s in [life.died_s for life in lives if life.died and life.died_s]:
        report_s = next((s for s in unmatched if -0.2 < s - died_s < NOTICE_S), None)
        if report_s is not None:
            unmatched.remove(report_s)
            delays_s.append(report_s - died_s)
        missed += report_s is None and died_s < end_s - NOTICE_S
    return delays_s, missed, len(unmatched)


def match_deaths(
    lives: Iterable[Life], reported_s: Iterable[float], end_s: float
) -> tuple[int, int]:
    """How many true deaths the bot did not report soon after, and how many it made up."""
    return notices(lives, reported_s, end_s)[1:]
