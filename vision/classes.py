"""What the segmentation network takes in, and what it tells apart."""

from enum import IntEnum

import cv2

from vision.picture import Image

# It is given two pictures of this many rows, in a multiple of that many columns.
ROWS, COLUMN_STEP = 192, 32
# It gives a logit for each label and pixel, and one for the picture showing a game.
OUTPUTS = "logits", "verdict"


class Label(IntEnum):
    # Whatever lies outside a game's field, and all of a window that holds no game.
    PAGE = 0
    SCENERY = 1
    OBSTACLE = 2
    # Also a drawn ceiling.
    FLOOR = 3
    BIRD = 4
    BUTTON = 5


def reduced(image: Image, columns: int) -> Image:
    """To the network's size. Halving averages as INTER_AREA does, and is several times faster."""
    for halvings in range(max((len(image) // ROWS).bit_length() - 1, 1), -1, -1):
        image = cv2.resize(image, (columns << halvings, ROWS << halvings))
    return image
