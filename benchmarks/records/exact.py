"""The planner on the classic rules, told the exact state, for thousands of birds at once.

From one pipe's end to the next, a flight depends only on the bird's state and two gaps. So each
such leg is flown once from every state, and the birds then look their legs up.
"""

import math
from itertools import accumulate, product

import numpy as np
from numpy.typing import NDArray

from bot.interface import FLAP, GLIDE
from bot.planning.dynamics import busy_frames
from bot.planning.obstacles import Course, Obstacle, passed_at
from bot.planning.solver import Solver
from bundled_game.flight import Motion, advance
from bundled_game.rules import FLOOR, Rules
from bundled_game.world import HIGHEST_GAP_TOP, LOWEST_GAP_BOTTOM
from calibration.control.inputs import Control
from calibration.model.physics import Hitbox, Physics
from calibration.profile import Controls, Layout, Profile, WindowIdentity
from vision.picture import Rect

RULES, FRAME_S, BIRDS = Rules(), 1 / 30, 16_384
LOWEST_GAP_TOP = LOWEST_GAP_BOTTOM - RULES.gap
DEAD = -1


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


PHYSICS = exact_physics()


def exact_profile() -> Profile:
    field = Rect(0, 0, RULES.width, FLOOR)
    return Profile(
        format=2,
        window=WindowIdentity(title="", application="", size_px=field[2:], region_px=field),
        layout=Layout(
            field_px=field,
            bird_x_px=RULES.bird_x,
            bird_width_px=RULES.reach_front + RULES.reach_back,
            bird_height_px=RULES.reach_up + RULES.reach_down,
            floor_px=FLOOR,
        ),
        controls=Controls(flap=Control.SPACE, hold_s=FRAME_S, restart=(Control.SPACE,)),
        physics=PHYSICS,
        uncertainty={},
    )


def _leg(solver: Solver, top: int, next_top: int) -> NDArray[np.int16]:
    """The state after a pipe, for each before it. A state is y times the phases, plus the phase."""
    phases, scroll = solver.shape[0], int(RULES.scroll)
    steps = np.diff(list(map(PHYSICS.drop, range(phases + 1)))).astype(int)
    rows = np.rint(np.arange(FLOOR) / solver.height_bin).astype(int)
    y, phase = np.divmod(np.arange(FLOOR * phases), phases)
    alive, seen, busy = np.ones(len(y), bool), 0, busy_frames(solver.profile)
    # From the bird to the far edge of its pipe, on the frames on which the game puts it.
    first = RULES.width + RULES.pipe_width - RULES.bird_x
    end = first - scroll * math.ceil((first - passed_at(solver.profile)) / scroll - 0.5)
    for tick, distance in enumerate(range(end + RULES.spacing, end, -scroll)):
        ahead = (distance, top), (distance + RULES.spacing, next_top)
        # A gap is known only once its pipe has come into the window.
        pairs = [
            Obstacle.pair(number, right - RULES.pipe_width, right, lip, lip + RULES.gap, scroll)
            for number, (right, lip) in enumerate(ahead)
            if right < first
        ]
        if len(pairs) > seen:
            route, seen = solver.solve(Course(tick, pairs)), len(pairs)
        values = route.values[tick - route.course.tick]
        flaps = (values[FLAP] > values[GLIDE])[phase, rows.take(y, mode="clip")] & (phase >= busy)
        phase *= ~flaps
        y += steps.take(phase)
        phase = np.minimum(phase + 1, phases - 1)
        alive &= (y >= 0) & (y + RULES.reach_down < FLOOR)
        if -RULES.reach_back < distance - scroll < RULES.pipe_width + RULES.reach_front:
            alive &= (y - top >= RULES.reach_up) & (y - top <= RULES.gap - RULES.reach_down)
    return np.where(alive, y * phases + phase, DEAD).astype(np.int16)


def fly(solver: Solver, pipes: int, seed: int, every_px: int = 1) -> tuple[int, int]:
    """Pipes passed and deaths, with the gaps at every so many of the game's heights."""
    assert solver.stride == 1
    tops, dice = (
        np.arange(HIGHEST_GAP_TOP, LOWEST_GAP_TOP + 1, every_px),
        np.random.default_rng(seed),
    )
    legs = np.empty((len(tops), len(tops), FLOOR * solver.shape[0]), np.int16)
    for gap, after in product(range(len(tops)), repeat=2):
        legs[gap, after] = _leg(solver, int(tops[gap]), int(tops[after]))
    gaps, states = dice.integers(len(tops), size=BIRDS), np.full(BIRDS, DEAD)
    passed = deaths = 0
    while passed + deaths < pipes:
        # A new bird replaces each dead one, at the top of a flap and near the gap ahead.
        ys = tops[gaps] + dice.integers(RULES.gap // 4, 3 * RULES.gap // 4, BIRDS)
        fresh = ys * solver.shape[0] + PHYSICS.apex_frames
        states = np.where(states == DEAD, fresh, states)
        afters = dice.integers(len(tops), size=BIRDS)
        gaps, states = afters, legs[gaps, afters, states]
        died = int(np.count_nonzero(states == DEAD))
        passed, deaths = passed + BIRDS - died, deaths + died
    return passed, deaths
