"""The straight end of half an obstacle, followed up and down by the colours just inside it."""

import numpy as np
from numpy.typing import NDArray

from vision.perception.view import FAINTEST, Side
from vision.picture import Image, Rect, strongest

# Shares of the field's height: how deep it is sampled, and how far it may go between two pictures.
DEPTH, REACH = 0.015, 0.02
# Shares of its width. Text or the bird may hide two of these.
COLUMNS = np.linspace(0.15, 0.85, 5)
# Its colours may differ by the first of these on average from compression, and by the second from
# lying between pixels. A longer step must leave under that share of a shorter one's misfit.
NOISE, BLENDED, BETTER = 5, 30, 0.7
STILL = np.zeros(1, int)


class Lip:
    def __init__(
        self, image: Image, field: Rect, side: Side, y: int, span: tuple[float, float]
    ) -> None:
        self._xs = np.rint(span[0] + COLUMNS * (span[1] - span[0])).astype(int)
        # The second row outside, since the first may be a blend, and then those inside.
        inward = np.array([-2, *range(max(round(DEPTH * field.height), 3))])
        self._ys = y - (side.outward > 0) - side.outward * inward
        reach = round(REACH * field.height)
        self._steps = np.array(sorted(range(-reach, reach + 1), key=abs))
        self._colours = self._sample(image, 0, STILL)[:, 1:]

    def find(self, image: Image, left: int, down: int) -> int | None:
        """How far it is from `down`, now that it has gone so far `left`. None if it is hidden."""
        if self._misfits(image, left, down + STILL)[0] < NOISE:
            return 0
        misfits = self._misfits(image, left, down + self._steps)
        if misfits.min() >= BLENDED:
            return None
        return int(self._steps[(BETTER * misfits <= misfits.min()).argmax()])

    def _misfits(self, image: Image, left: int, downs: NDArray[np.int_]) -> Image:
        seen = self._sample(image, left, downs)
        misfits = strongest(np.abs(seen[:, 1:] - self._colours)).mean(axis=1)
        misfits[strongest(np.abs(seen[:, 0] - seen[:, 1])) < FAINTEST] = np.inf
        return np.asarray(np.sort(misfits)[:, len(COLUMNS) // 2])

    def _sample(self, image: Image, left: int, downs: NDArray[np.int_]) -> Image:
        """By place, row, column and colour."""
        ys, xs = np.maximum(downs[:, None] + self._ys, 0), np.maximum(self._xs - left, 0)
        ys, xs = np.minimum(ys, len(image) - 1), np.minimum(xs, image.shape[1] - 1)
        return image[ys[..., None], xs, :3].astype(np.int16)
