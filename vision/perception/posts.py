"""Posts are tall vertical edges. A sample of rows shows them, and how far they have scrolled."""

import numpy as np
from numpy.typing import NDArray

from vision.picture import Image, column_sums, vertical_edges

SAMPLED_ROWS = 64
# Shares of the field's height. Scenery is full of short posts, so they count only once the pipes
# have been measured, and only where they move and stand as half a pair of pipes would.
POST_HEIGHT, SHORT_POST = 0.145, 0.07

Posts = NDArray[np.float32]


def find_posts(image: Image) -> Posts:
    """For each column, the share of its height that is a tall edge."""
    edges = vertical_edges(image[:: max(1, len(image) // SAMPLED_ROWS)])
    tall = edges[:-2] & edges[1:-1] & edges[2:]
    return np.asarray(column_sums(tall) / len(edges), np.float32)


def measure_shift(before: Posts, now: Posts, most: int, height: float, large: bool) -> int:
    """How far posts of this height moved left; 0 if they stood still, vanished or jumped."""
    appeared = (now - before >= height).nonzero()[0].tolist()
    if not appeared:
        return 0
    origins = np.zeros(len(now) + most - 1, np.float32)
    origins[: len(now) - 1] = before[1:]
    matches = np.correlate(origins, now * now)
    if large:
        # It may be scaled up. Its edges then split between two shifts, and lose to a stripe's.
        matches = np.convolve(matches, (0.7, 1, 0.7))[1:-1]
    shift = int(matches.argmax()) + 1
    # Posts that have just entered the field have no origin.
    inside = [x + shift for x in appeared if x + shift < len(now) - 1]
    # A scaled picture moves some edges a pixel more than others, and text may have shortened them.
    was_post = (before >= 0.7 * height).tobytes()
    explained = sum(any(was_post[x - 1 : x + 2]) for x in inside)
    return shift if inside and explained >= len(inside) / 2 else 0


def new_posts(before: Posts, now: Posts, pipe_width: float | None) -> list[int]:
    """Columns to which a post has moved that may be the left side of a pipe."""
    gained = now - before
    found = gained >= POST_HEIGHT
    if pipe_width:
        short = gained >= SHORT_POST
        flags, near, far = short.tobytes(), round(0.7 * pipe_width), round(pipe_width) + 2
        found[[x for x in short.nonzero()[0].tolist() if 1 in flags[x + near : x + far]]] = True
    return list(found.nonzero()[0].tolist())
