"""What a referee knows, and the lives that it adds up to."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from bundled_game.world import BIRD_X, PIPE_WIDTH, Stage, World


class Truth(NamedTuple):
    """One presented frame, in window pixels."""

    time_s: float
    alive: bool
    score: int
    bird_x: float
    bird_y: float
    # Left, right, top and bottom of each opening.
    gaps: list[tuple[float, float, float, float]]


@dataclass
class Life:
    began_s: float
    score: int = 0
    died_s: float | None = None


def bundled_truth(world: World, scale: float, time_s: float) -> Truth:
    gaps = [
        (
            scale * pipe.left,
            scale * (pipe.left + PIPE_WIDTH),
            scale * pipe.gap_top,
            scale * (pipe.gap_top + world.rules.gap),
        )
        for pipe in world.pipes
    ]
    alive = world.stage is Stage.FLYING
    return Truth(time_s, alive, world.score, scale * BIRD_X, scale * world.bird_y, gaps)


def lives_between(truths: Iterable[Truth], from_s: float, to_s: float) -> list[Life]:
    """The lives that began in this period, as they stood at its end."""
    lives: list[Life] = []
    was_alive = False
    for truth in truths:
        if truth.time_s > to_s:
            break
        if truth.alive and not was_alive:
            lives.append(Life(truth.time_s))
        if truth.alive:
            lives[-1].score = truth.score
        elif was_alive:
            lives[-1].died_s = truth.time_s
        was_alive = truth.alive
    return [life for life in lives if life.began_s >= from_s]
