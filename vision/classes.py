"""What the segmentation network takes in, and what it tells apart."""

from enum import IntEnum

# It is given two pictures of this many rows, in a multiple of that many columns.
ROWS, COLUMN_STEP = 192, 32


class Label(IntEnum):
    # Whatever lies outside a game's field, and all of a window that holds no game.
    PAGE = 0
    SCENERY = 1
    OBSTACLE = 2
    # Also a drawn ceiling.
    FLOOR = 3
    BIRD = 4
    BUTTON = 5
