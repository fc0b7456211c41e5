"""The solved table on the classic rules, told the exact state, for thousands of birds at once."""

import time
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from bot.q.solver import solve
from bot.q.table import FLAP, GLIDE, OFFSET_BINS, UNSEEN, Situation, Table
from bundled_game.flight import Motion, advance
from bundled_game.rules import FLOOR, Rules
from bundled_game.world import HIGHEST_GAP_TOP, LOWEST_GAP_BOTTOM
from calibration.profile import Hitbox, Physics

RULES, FRAME_S, BIRDS = Rules(), 1 / 30, 16_384
LOWEST_GAP_TOP = LOWEST_GAP_BOTTOM - RULES.gap


def exact_physics() -> Physics:
    motions = [advance(RULES, Motion(), pressed=True)]
    while motions[-1].step < RULES.fall_cap:
        motions.append(advance(RULES, motions[-1], pressed=False))
    return Physics(
        frame_s=FRAME_S,
        delay_s=FRAME_S,
        late_share=0,
        flight_px=tuple(accumulate(motion.step for motion in motions)),
        carry_px=(0,),
        scroll_px_s=RULES.scroll / FRAME_S,
        pipe_width_px=RULES.pipe_width,
        spacing_px=RULES.spacing,
        gap_px=RULES.gap,
        gap_middle_px=(HIGHEST_GAP_TOP + LOWEST_GAP_BOTTOM) / 2,
        gap_spread_px=LOWEST_GAP_TOP - HIGHEST_GAP_TOP,
        hitbox=Hitbox(
            up_px=RULES.reach_up,
            down_px=RULES.reach_down,
            front_px=RULES.reach_front,
            back_px=RULES.reach_back,
        ),
    )


def solved() -> tuple[Table, float]:
    """And the seconds that it took."""
    started_s = time.perf_counter()
    table = solve(exact_physics(), hold_s=FRAME_S)
    return table, time.perf_counter() - started_s


def fly(table: Table, pipes: int, seed: int, birds: int = BIRDS) -> tuple[int, int]:
    """Pipes passed and deaths. A gap is known only once its pipe has come into the window."""
    grid, dice = table.grid, np.random.default_rng(seed)
    flaps = table.q[..., FLAP] > table.q[..., GLIDE]
    # Every length is whole, so the table's own binning is looked up, and not written again.
    span = range(-FLOOR, FLOOR)
    rows = np.array([grid.state(Situation(0, px, 0, 0))[3] for px in span])
    offsets = np.array([grid.state(Situation(0, 0, 0, px))[1] for px in span])
    assert grid.stride == 1 and offsets.max() < OFFSET_BINS
    oldest = flaps.shape[2] - 1
    steps = np.diff([grid.physics.drop(age) for age in range(oldest + 2)]).astype(int)

    def gap_tops() -> NDArray[np.int64]:
        return dice.integers(HIGHEST_GAP_TOP, LOWEST_GAP_TOP + 1, birds)

    top, after = gap_tops(), gap_tops()
    y, age, alive = top + RULES.gap // 2, np.zeros(birds, int), np.ones(birds, bool)
    # From the bird to the far edge of its pipe. The first enters where the game's first does.
    distance = RULES.width + RULES.pipe_width - RULES.bird_x
    passed = deaths = 0
    while passed + deaths < pipes:
        in_view = RULES.bird_x + distance - RULES.pipe_width + RULES.spacing < RULES.width
        offset = offsets.take(after - top + FLOOR) if in_view else UNSEEN
        row = rows.take(y - top - RULES.gap // 2 + FLOOR, mode="clip")
        policy = flaps[grid.state(Situation(distance, 0, 0, 0))[0]]
        age *= ~policy.take((offset * policy.shape[1] + age) * policy.shape[2] + row)
        y += steps.take(age)
        age = np.minimum(age + 1, oldest)
        distance -= int(RULES.scroll)
        alive &= y + RULES.reach_down < FLOOR
        if -RULES.reach_back < distance < RULES.pipe_width + RULES.reach_front:
            alive &= (y - top >= RULES.reach_up) & (y - top <= RULES.gap - RULES.reach_down)
        if distance <= grid.passed_distance + RULES.scroll / 2:
            passed, deaths = passed + int(alive.sum()), deaths + int((~alive).sum())
            # A new bird takes each dead one's place, level with the gap ahead.
            y[~alive], alive[:] = after[~alive] + RULES.gap // 2, True
            top, after, distance = after, gap_tops(), distance + RULES.spacing
    return passed, deaths
