"""Draws what vision sees on top of the picture it saw."""

import cv2

from vision.picture import Image
from vision.scene import Look, Scene

BIRD_COLOUR, GAP_COLOUR, FIELD_COLOUR = (255, 0, 255), (0, 255, 255), (255, 255, 0)


def annotate(image: Image, scene: Scene, look: Look) -> Image:
    """A BGR copy of the image with the field, floor, bird, gaps, phase and count marked."""
    canvas = cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)
    field, weight = look.field, look.field.thinning

    def box(left: float, top: float, right: float, bottom: float, colour: tuple[int, ...]) -> None:
        corners = (round(left), round(top)), (round(right) - 1, round(bottom) - 1)
        cv2.rectangle(canvas, *corners, colour, weight)

    box(field.left, field.top, field.right, look.floor or field.bottom, FIELD_COLOUR)
    for gap in scene.gaps:
        box(gap.left, gap.top, gap.right, gap.bottom, GAP_COLOUR)
    if bird := scene.bird:
        across, down = bird.width / 2, bird.height / 2
        box(bird.x - across, bird.y - down, bird.x + across, bird.y + down, BIRD_COLOUR)
    caption = f"{scene.phase}, pipes: {scene.score}"
    font, size = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * weight
    (width, height), _ = cv2.getTextSize(caption, font, size, weight)
    canvas[-height - 12 :, : width + 12] = 0
    cv2.putText(canvas, caption, (6, len(canvas) - 7), font, size, (255,) * 3, weight, cv2.LINE_AA)
    return canvas
