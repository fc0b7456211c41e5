"""Plays by the truth: through the menus, along the openings, and in the end to a chosen death."""

from collections.abc import Iterator
from itertools import cycle

from benchmarks.corpus.footage import Moment
from benchmarks.corpus.recipe import Recipe
from benchmarks.corpus.shots import Box

# How long the opening screen and each death are left alone.
LINGER_S = 1.5
# In turn, lives end on the lower pipe, the floor and the upper pipe.
FATES = "low", "fall", "high"


class Autopilot:
    def __init__(self, recipe: Recipe) -> None:
        self._recipe = recipe
        self._fates, self._fate = cycle(FATES), ""
        self._restart: Iterator[str | float] = cycle(recipe.restart)
        self._last: Moment | None = None
        self._began_s, self._free_s = 0.0, LINGER_S
        self._doomed, self._speed = False, 0.0

    def press(self, moment: Moment, field: Box) -> str | None:
        """The input to hold down for the next frame. `field` ends at the floor."""
        last, self._last, now_s = self._last, moment, moment.time_s
        was_alive = last is not None and last.alive
        if moment.alive and not was_alive:
            self._began_s = self._free_s = now_s
            self._fate, self._doomed = next(self._fates), False
        elif was_alive and not moment.alive:
            self._restart, self._free_s = cycle(self._recipe.restart), now_s + LINGER_S
        if now_s < self._free_s:
            return None
        if not moment.alive:
            step = next(self._restart)
            self._free_s = now_s + (0.1 if isinstance(step, str) else step)
            return step if isinstance(step, str) else None
        if not (moment.bird and last and last.bird):
            return None
        # A game slower than its display stands still in some frames.
        self._speed = speed = moment.bird.y - last.bird.y or self._speed
        if moment.bird.y + self._recipe.lead * speed < self._lowest(moment, moment.bird, field):
            return None
        self._free_s = now_s + self._recipe.rest_s
        return self._recipe.flap

    def _lowest(self, moment: Moment, bird: Box, field: Box) -> float:
        """How far the bird's centre may sink before a flap."""
        # A bird that dives is drawn taller than it hits.
        reach = min(bird.width, bird.height) / 2
        ahead = next((gap for gap in moment.openings if gap.right > bird.left), None)
        # A fall that starts between pipes has the best chance of reaching the floor.
        clear = ahead is None or ahead.left > bird.right
        life_s = (self._fate == "fall" and self._recipe.fall_s) or self._recipe.life_s
        if moment.time_s - self._began_s > life_s and clear:
            self._doomed = True
        if self._doomed and self._fate == "fall":
            return float("inf")
        if ahead is None:
            return field.top + 0.6 * field.height
        if self._doomed and self._fate == "high":
            return ahead.top + reach
        if self._doomed:
            return min(ahead.bottom + 0.6 * ahead.height, field.bottom - 2 * reach)
        return ahead.bottom - self._recipe.clearance * ahead.height - reach
