"""Measures the bird from pictures in which only its rough place is known."""

from collections.abc import Sequence

import cv2
import numpy as np

from vision.perception.motion import LARGEST_BIRD
from vision.picture import Image, Rect, differs

NEIGHBOURS = 4
# A pixel is the bird's if it stands out from the scenery in this share of the pictures.
STEADY = 0.75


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
    body = cv2.morphologyEx(body, cv2.MORPH_OPEN, np.ones((5, 5), np.uint8))
    _, _, parts, _ = cv2.connectedComponentsWithStats(body)
    boxes = [Rect(left + a, b - reach, w, h) for a, b, w, h, _ in parts[1:].tolist()]
    found = [box for box in boxes if box.contains((round(x), 0))]
    box = max(found, key=lambda box: box.width * box.height, default=None)
    plausible = box and max(box[2:]) < LARGEST_BIRD * rows and 0.6 < box.width / box.height < 2.5
    return box if plausible else None
