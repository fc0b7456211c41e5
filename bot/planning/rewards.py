"""What it costs to be at each height: the chance of contact, and a slight pull to the opening."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bot.interface import Values
from bot.planning.obstacles import Obstacle, passed_at
from calibration.profile import Profile

# Contact is a matter of degree over this share of the gap, which stands for all that is
# mismeasured. A route solved with hard walls skims them.
SOFTNESS = 0.008
# The chance that the hitbox itself is wrong, and by how many times the softness.
DOUBT, DOUBT_REACH = 0.008, 3.5
# A slight pull toward the opening decides between flights that are equally safe.
PULL = 1e-6
# Far from the opening, one lost press leaves no time to get back.
FAR_PULL = 3e-5
# Whether the ceiling kills is not known, so it is touched only to escape a likely death.
CEILING_COST = 0.3
# What contact costs more for each gap of depth. Much more, and a bird that seems doomed would
# rather die at once on the floor.
DEPTH_COST = 0.03


class Rewards:
    def __init__(self, profile: Profile, ys: Values, discount: float) -> None:
        self._physics, self._layout, self._passed = (
            profile.physics,
            profile.layout,
            passed_at(profile),
        )
        self._ys, self._discount = ys, discount
        room = profile.layout.floor_px - ys - profile.physics.hitbox.down_px
        self._floor = self._contact(room), self._contact(room) * self._severity(room)

    def ceiling_cost(self, rises: Sequence[float]) -> Values:
        """Of a flap that rises so far, from each height."""
        tops = self._ys - np.array(rises)[:, None] - self._physics.hitbox.up_px
        return np.float32(CEILING_COST) * self._contact(tops - self._layout.field_px.top)

    def along(
        self, obstacles: Sequence[Obstacle], steps: int, stride: int
    ) -> tuple[Values, Values]:
        """The reward and the discount for arriving at each height, after each of so many steps."""
        box, layout = self._physics.hitbox, self._layout
        ticks = stride * np.arange(1, steps + 1, dtype=np.float32)[:, None]
        contact, cost = (np.tile(part, (steps, 1)) for part in self._floor)
        aim = np.full(ticks.shape, self._physics.gap_middle_px, np.float32)
        for obstacle in reversed(obstacles):
            later, (across, down) = obstacle.after(ticks), obstacle.velocity
            # Time is rounded to whole steps.
            beside = np.maximum(later.left - box.front_px, -box.back_px - later.right)
            room = later.headroom(self._ys, box)
            touch = np.minimum(
                self._contact(beside - stride * abs(across) / 2), self._contact(room)
            )
            np.maximum(contact, touch, out=contact)
            np.maximum(cost, touch * self._severity(room), out=cost)
            opening = obstacle.opening(layout.field_px.top, layout.floor_px) + down * ticks
            np.copyto(aim, opening, where=later.right > self._passed)
        astray = np.square((self._ys - aim) / self._physics.gap_px)
        reward = -cost - PULL * astray - FAR_PULL * np.square(np.minimum(astray, 2))
        return reward, self._discount * (1 - contact)

    def _severity(self, room: Any) -> Values:
        """Deeper contact costs more, so that a doomed bird still makes for the opening."""
        return np.asarray(1 + DEPTH_COST * np.maximum(-room, 0) / self._physics.gap_px, np.float32)

    def _contact(self, room: Any) -> Values:
        clearance = room / (SOFTNESS * self._physics.gap_px)
        contact = (1 - DOUBT) * _step_down(clearance) + DOUBT * _step_down(clearance / DOUBT_REACH)
        # Numbers too small for float32 to hold in full are slow to compute with.
        return np.asarray(np.where(contact < 1e-20, 0, contact), np.float32)


def _step_down(x: Any) -> Any:
    """The logistic curve from 1 to 0, in a form that cannot overflow."""
    return np.exp(-np.logaddexp(0, x))
