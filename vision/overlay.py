"""Draws what vision sees on top of the picture it saw."""

import cv2
import numpy as np

from vision.picture import Image, Point, Rect
from vision.scene import Geometry, Scene

BIRD_COLOUR, GAP_COLOUR, FIELD_COLOUR = (255, 0, 255), (0, 255, 255), (255, 255, 0)
FONT, FONT_SIZE = cv2.FONT_HERSHEY_SIMPLEX, 0.5
Colour = tuple[int, ...]
# In window pixels.
Points = list[tuple[float, float]]


def annotate(image: Image, scene: Scene, geometry: Geometry, shown: Rect | None = None) -> Image:
    """A BGR copy of the image with the field, floor, bird, gaps, phase and count marked.

    `shown` is the part of the window that the image is of, at any size.
    """
    canvas = cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)
    field, weight = geometry.field, 1 if shown else geometry.field.thinning
    shown = shown or Rect(0, 0, *image.shape[1::-1])

    def box(left: float, top: float, right: float, bottom: float, colour: Colour) -> None:
        first, last = _placed([(left, top), (right, bottom)], canvas, shown)
        cv2.rectangle(canvas, first.tolist(), (last - 1).tolist(), colour, weight)

    box(field.left, field.top, field.right, geometry.floor or field.bottom, FIELD_COLOUR)
    for gap in scene.gaps:
        box(gap.left, gap.top, gap.right, gap.bottom, GAP_COLOUR)
    if bird := scene.bird:
        across, down = bird.width / 2, bird.height / 2
        box(bird.x - across, bird.y - down, bird.x + across, bird.y + down, BIRD_COLOUR)
    caption(canvas, f"{scene.phase}, pipes: {scene.score}", weight)
    return canvas


def caption(canvas: Image, text: str, weight: int, across: bool = False) -> None:
    """At the foot, on a strip that is as wide as the text or goes all the way `across`."""
    (width, height), _ = cv2.getTextSize(text, FONT, FONT_SIZE * weight, weight)
    canvas[-height - 12 :, : None if across else width + 12] = 0
    write(canvas, text, (6, len(canvas) - 7), (255,) * 3, weight)


def _placed(points: Points, canvas: Image, shown: Rect) -> Image:
    scaled = np.subtract(points, shown[:2]) * canvas.shape[1] / shown.width
    return np.asarray(np.rint(scaled), np.int32)


def write(canvas: Image, text: str, corner: Point, colour: Colour, weight: int = 1) -> None:
    cv2.putText(canvas, text, corner, FONT, FONT_SIZE * weight, colour, weight, cv2.LINE_AA)


def trace(canvas: Image, points: Points, shown: Rect, colour: Colour) -> None:
    """A line with a dark rim, which shows on any art."""
    line = [_placed(points, canvas, shown)]
    cv2.polylines(canvas, line, False, (0, 0, 0), 3, cv2.LINE_AA)
    cv2.polylines(canvas, line, False, colour, 2, cv2.LINE_AA)
