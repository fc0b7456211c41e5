"""What a network sees: the captured field with its background blacked out, small and grey."""

from collections import deque
from collections.abc import Iterator

import cv2
import numpy as np

from vision.picture import Image, Rect, working_copy
from vision.scene import Scene

SIDE, DEPTH = 84, 4
# What is kept is brightened to at least this. An edge's place within a pixel shows as a shade,
# so the art's own shades must stay faint, or they would read as movement.
DIMMEST = 232
# Raise it with any change to the frames, since stored networks would misread them.
VERSION = 1
# Views whose proportions differ by less than this share give like frames.
SAME_SHAPE = 0.04


def small_frame(image: Image | None, scene: Scene, view: Rect) -> Image:
    """The `view` of a captured picture, blacked out but for the bird's box and the pipes."""
    assert image is not None, "only a fresh scene has a picture"
    picture, step = working_copy(image, view), view.thinning
    kept = np.zeros(picture.shape[:2], np.uint8)
    for left, right, top, bottom in _boxes(scene, view):
        rows = slice(*(max(0, round((y - view.top) / step)) for y in (top, bottom)))
        columns = slice(*(max(0, round((x - view.left) / step)) for x in (left, right)))
        if (part := picture[rows, columns]).size:
            grey = cv2.cvtColor(part, cv2.COLOR_BGRA2GRAY)
            kept[rows, columns] = cv2.convertScaleAbs(grey, alpha=1 - DIMMEST / 255, beta=DIMMEST)
    return cv2.resize(kept, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def _boxes(scene: Scene, view: Rect) -> Iterator[tuple[float, float, float, float]]:
    for gap in scene.gaps:
        yield gap.left, gap.right, view.top, gap.top
        yield gap.left, gap.right, gap.bottom, view.bottom
    if bird := scene.bird:
        across, down = bird.width / 2, bird.height / 2
        yield bird.x - across, bird.x + across, bird.y - down, bird.y + down


class FrameStack:
    """The last few frames, as channels, oldest first. A life's first stands in for earlier ones."""

    def __init__(self) -> None:
        self._frames: deque[Image] = deque(maxlen=DEPTH)

    def __bool__(self) -> bool:
        return bool(self._frames)

    def clear(self) -> None:
        self._frames.clear()

    def push(self, frame: Image) -> Image:
        self._frames.extend([frame] * (1 if self._frames else DEPTH))
        return cv2.merge(list(self._frames))


def is_same_view(first: Rect, second: Rect) -> bool:
    """Whether two views of a game give like frames, at whatever size and place."""
    return abs(first.width * second.height / (first.height * second.width) - 1) < SAME_SHAPE
