"""Posts are tall vertical edges. A sample of rows shows them, and how far they have scrolled."""

import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, column_sums, vertical_edges

SAMPLED_ROWS = 64
# A share of the field's height.
POST_HEIGHT = 0.145

Posts = NDArray[np.float32]


def find_posts(image: Image) -> Posts:
    """For each column, the share of its height that is a tall edge."""
    edges = vertical_edges(image[:: max(1, len(image) // SAMPLED_ROWS)])
    tall = edges[:-2] & edges[1:-1] & edges[2:]
    return np.asarray(column_sums(tall) / len(edges), np.float32)


def measure_shift(before: Posts, now: Posts, most: int) -> int:
    """How far the posts moved left; 0 if they stood still, vanished or jumped."""
    appeared = (now - before >= POST_HEIGHT).nonzero()[0].tolist()
    if not appeared:
        return 0
    origins = np.zeros(len(now) + most - 1, np.float32)
    origins[: len(now) - 1] = before[1:]
    shift = int(np.correlate(origins, now * now).argmax()) + 1
    # Posts that have just entered the field have no origin.
    inside = [x + shift for x in appeared if x + shift < len(now) - 1]
    # A scaled or smoothed picture moves some edges a pixel more than others.
    was_post = (before >= POST_HEIGHT).tobytes()
    explained = sum(any(was_post[x - 1 : x + 2]) for x in inside)
    return shift if inside and explained >= len(inside) / 2 else 0
