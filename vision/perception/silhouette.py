"""Measures the bird from pictures in which only its rough place is known."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.perception.motion import LARGEST_BIRD
from vision.picture import Image, Point, Rect, differs

NEIGHBOURS = 4
# A pixel is the bird's if it stands out from the scenery in this share of the pictures.
STEADY = 0.75
# No part of a bird is finer than this many pixels, and it fills that share of its box.
FINEST, SOLID = 5, 0.7


def measure_bird(sightings: Sequence[tuple[Image, float]], x: float) -> Rect | None:
    """Each sighting is a picture and the bird's y. The top of the result is counted from that y.

    Each is compared with one in which the bird was elsewhere. Laid over each other on the bird,
    the differences agree only within its outline: trails and scenery average away.
    """
    rows, columns = sightings[0][0].shape[:2]
    reach = round(0.7 * LARGEST_BIRD * rows)
    left, right = max(0, round(x) - reach), min(columns, round(x) + reach)
    votes, looks = np.zeros((2, 2 * reach, right - left), np.float32)
    for index, (image, y) in enumerate(sightings):
        nearby = sightings[max(0, index - NEIGHBOURS) : index + NEIGHBOURS + 1]
        _, other = max(((abs(other_y - y), n) for n, (_, other_y) in enumerate(nearby)))
        top = round(y) - reach
        area = Rect(left, top, right - left, 2 * reach).overlap(Rect(0, 0, columns, rows))
        shown = slice(area.top - top, area.bottom - top)
        votes[shown] += differs(area.crop(image), area.crop(nearby[other][0]))
        looks[shown] += 1
    body = (votes > STEADY * np.maximum(looks, 1)).view(np.uint8)
    body = cv2.morphologyEx(body, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    box = _part_at(body, (round(x) - left, reach), FINEST)
    if box and box.crop(body).mean() < SOLID:
        # The thick end of a trail hangs on it, but is full of holes.
        thickest = float(cv2.distanceTransform(body, cv2.DIST_C, 3).max())
        box = _part_at(body, (round(x) - left, reach), round(thickest) | 1)
    box = box and box.moved(left, -reach)
    plausible = box and max(box[2:]) < LARGEST_BIRD * rows and 0.6 < box.width / box.height < 2.5
    return box if plausible else None


def _part_at(mask: Image, point: Point, finest: int) -> Rect | None:
    """The largest whose box holds the point, less whatever is finer than this."""
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones((finest, finest), np.uint8))
    boxes = (Rect(*part[:4]) for part in cv2.connectedComponentsWithStats(opened)[2][1:].tolist())
    return max((box for box in boxes if box.contains(point)), key=lambda b: b.pixels, default=None)
