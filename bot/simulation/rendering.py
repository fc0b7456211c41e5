"""Draws a simulated scene as `vision.stack` would show a capture of it, in art of any kind."""

import numpy as np

from calibration.estimation.fitting import Floats
from vision.perception.stack import DIMMEST, SIDE
from vision.picture import Image, Rect
from vision.scene import Gap, Scene

# Each shape is shaded in this many bands each way.
BANDS = 4
_CUTS = np.linspace(0, 1, BANDS + 1)
_SHADES = 255 - DIMMEST


class Renderer:
    """A shape is a profile down times a profile across, so it is area-resized in one dimension."""

    def __init__(self, view: Rect, seed: int) -> None:
        self._view = view
        self._xs = np.linspace(view.left, view.right, SIDE + 1)
        self._ys = np.linspace(view.top, view.bottom, SIDE + 1)
        dice = np.random.default_rng(seed)
        self._pipe_across, self._bird_across = (
            _running_total(np.clip(tone + dice.normal(0, _SHADES / 8, BANDS), DIMMEST, 255))
            for tone in dice.uniform(DIMMEST, 255, 2)
        )
        self._bird_down = _running_total(dice.uniform(1 - _SHADES / 950, 1, BANDS))
        self._cap_px = dice.uniform(0.01, 0.07) * view.height
        self._cap_shade = dice.uniform(1 - _SHADES / 630, 1)
        self._downs: dict[int, Floats] = {}

    def draw(self, scene: Scene) -> Image:
        gaps = [gap for gap in scene.gaps if gap.left < self._view.right]
        self._downs = {gap.number: self._pipe_down(gap) for gap in gaps}
        downs = list(self._downs.values())
        acrosses = [_resized(self._xs, gap.left, gap.right, self._pipe_across) for gap in gaps]
        if bird := scene.bird:
            across, down = bird.width / 2, bird.height / 2
            downs.append(_resized(self._ys, bird.y - down, bird.y + down, self._bird_down))
            acrosses.append(_resized(self._xs, bird.x - across, bird.x + across, self._bird_across))
        rows, columns = (np.array(part, np.float32).reshape(-1, SIDE) for part in (downs, acrosses))
        return np.asarray(np.minimum(rows.T @ columns, 255), np.uint8)

    def _pipe_down(self, gap: Gap) -> Floats:
        if gap.number in self._downs:
            return self._downs[gap.number]
        far, cap = 2 * self._view.height, self._cap_px
        edges = np.add([gap.top] * 3 + [gap.bottom] * 3, [-far, -cap, 0, 0, cap, far])
        shades = [1, self._cap_shade, 0, self._cap_shade, 1]
        total = np.cumsum([0, *(np.diff(edges) * shades)])
        return np.asarray(np.diff(np.interp(self._ys, edges, total)) / (self._ys[1] - self._ys[0]))


def _running_total(shades: Floats) -> Floats:
    return np.asarray(np.cumsum([0, *shades]) / BANDS)


def _resized(grid: Floats, start: float, end: float, total: Floats) -> Floats:
    """The mean shade, in each cell of the grid, of a shape that lies from `start` to `end`."""
    covered = np.interp(grid, start + (end - start) * _CUTS, total)
    return np.asarray((covered[1:] - covered[:-1]) * ((end - start) / (grid[1] - grid[0])))
