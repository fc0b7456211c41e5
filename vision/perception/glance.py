"""The quickest look at a flying bird: how far a slice through it has moved up or down."""

import cv2
import numpy as np

from vision.picture import Image, Rect
from vision.scene import Bird

# The slice has this share of the bird's width, and is sought within that many of its heights.
SLICE, REACH = 0.5, 1.2
# It must differ by less than this share of what it does in most places. A bird that has just
# turned sharply does not, and is left to a proper look.
ALIKE = 0.35


class Glance:
    """All that can be is worked out from the last picture, while the next is awaited."""

    def __init__(self, image: Image, field: Rect, bird: Bird, speed: float) -> None:
        # A row beyond each end shows where a bird of one colour stops.
        width, height = max(round(SLICE * bird.width), 1), round(bird.height) + 2
        corner = round(bird.x - width / 2), round(bird.y - height / 2)
        part, reach = Rect(*corner, width, height).overlap(field), round(REACH * bird.height)
        due = part._replace(top=part.top + round(speed) - reach, height=part.height + 2 * reach)
        # The part of the window that `find` needs.
        self.patch = due.overlap(field)
        self._looks, self._bird = part.crop(image).reshape(1, -1), bird
        self._first_y = bird.y + self.patch.top - part.top
        self._places = self.patch.height - part.height + 1
        self.is_possible = part.height == height and part.width > 0 and self._places > max(reach, 3)

    def find(self, pixels: Image) -> Bird | None:
        pixels, shape = np.ascontiguousarray(pixels), (self._places, self._looks.size)
        slices = np.ndarray(shape, np.uint8, pixels, strides=(pixels.strides[0], 1)).copy()
        # Both come in order of likeness.
        misfits, rows = cv2.batchDistance(
            self._looks, slices, cv2.CV_32S, normType=cv2.NORM_L1, K=self._places // 2
        )
        if misfits.item(0) >= ALIKE * misfits.item(-1):
            return None
        bird = self._bird
        return Bird(bird.x, self._first_y + rows.item(0), bird.width, bird.height)
