"""Infers how far the bird really reaches, from the clearances it survived and those it did not."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from calibration.model.physics import Hitbox
from vision.scene import Gap

# Candidate reaches, as shares of the gap, on the axes up, down, front and back.
VERTICAL = np.arange(0.02, 0.62, 0.0175)
HORIZONTAL = np.arange(0.04, 0.76, 0.04)
SHAPE = (len(VERTICAL), len(VERTICAL), len(HORIZONTAL), len(HORIZONTAL))
NOISE = 0.01
# The chance that a sighting, or a death, has nothing to do with the hitbox.
FLUKE = 0.02
# No candidate falls further behind than this, so a few deaths can overturn any history.
DEEPEST_DOUBT = -12.0
# Errs on the large side: where two sides could be to blame, both grow.
QUANTILE = 0.7

Evidence = NDArray[np.float32]
# The bird's x and y, and the gaps on screen.
Sighting = tuple[float, float, tuple[Gap, ...]]


class HitboxBelief:
    """A posterior over a grid of boxes. Its prior is the drawn outline, with a long tail."""

    def __init__(self, drawn: Hitbox, gap_px: float, evidence: Evidence | None = None) -> None:
        self._noise = NOISE * gap_px
        # Many hitboxes are round, so living through a graze this close to a corner proves nothing.
        self._corner = min(drawn.up_px, drawn.front_px) / 2
        self._vertical, self._horizontal = VERTICAL * gap_px, HORIZONTAL * gap_px
        self._drawn = drawn.up_px, drawn.down_px, drawn.front_px, drawn.back_px
        self._axes = self._vertical, self._vertical, self._horizontal, self._horizontal
        priors = []
        for axis, reach in zip(self._axes, self._drawn, strict=True):
            as_drawn = np.exp(-np.abs(axis - reach) / (0.01 * gap_px))
            other = np.exp(-np.abs(axis - reach) / (0.2 * gap_px))
            priors.append(0.85 * as_drawn / as_drawn.sum() + 0.15 * other / other.sum())
        self._prior = np.einsum("u,d,f,b->udfb", *priors).astype(np.float32)
        # Log likelihood of each box.
        self.evidence = np.zeros(SHAPE, np.float32) if evidence is None else evidence

    def survived(self, sightings: Sequence[Sighting]) -> None:
        self._add(self._survival(sightings, self._corner))

    def died(self, alive: Sequence[Sighting], fatal: Sequence[Sighting]) -> None:
        """The bird lived through the first sightings, and made contact in one of the second."""
        self._add(self._survival(alive, self._corner) * (1 - self._survival(fatal, 0)))

    def estimate(self) -> tuple[Hitbox, float]:
        """And the standard error of its least certain side."""
        posterior = self._prior * np.exp(self.evidence)
        reaches, errors = [], []
        for index, (axis, drawn) in enumerate(zip(self._axes, self._drawn, strict=True)):
            others = tuple(other for other in range(4) if other != index)
            chances = posterior.sum(axis=others, dtype=float)
            errors.append(float(np.sqrt(np.cov(axis, aweights=chances, ddof=0))))
            below = np.cumsum(chances)
            reach = float(axis[np.searchsorted(below, QUANTILE * below[-1])])
            # The grid is coarser than the drawing, so near it the drawing stands.
            reaches.append(drawn if abs(reach - drawn) < axis[1] - axis[0] else round(reach, 1))
        return Hitbox(**dict(zip(Hitbox.model_fields, reaches, strict=True))), max(errors)

    def _add(self, likelihood: Evidence) -> None:
        self.evidence += np.log(likelihood + np.float32(FLUKE))
        self.evidence = np.maximum(self.evidence - self.evidence.max(), np.float32(DEEPEST_DOUBT))

    def _survival(self, sightings: Sequence[Sighting], corner: float) -> Evidence:
        """The chance, for each box, of touching nothing in these sightings."""
        rooms = np.array(
            [
                (y - gap.top, gap.bottom - y, gap.left - x, x - gap.right)
                for x, y, gaps in sightings
                for gap in gaps
            ]
        ).reshape(-1, 4, 1, 1)
        above, below, ahead, behind = rooms.transpose(1, 0, 2, 3)
        level = (ahead + corner < self._horizontal[:, None]) & (behind + corner < self._horizontal)
        clear = []
        for room in (above, below):
            tightest = np.where(level, room, np.inf).min(axis=0, initial=np.inf)
            margin = (tightest - self._vertical[:, None, None]) / self._noise
            clear.append((0.5 + 0.5 * np.tanh(margin / 2)).astype(np.float32))
        survival: Evidence = clear[0][:, None] * clear[1][None, :]
        return survival
