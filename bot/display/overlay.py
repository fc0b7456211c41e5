"""Draws a turn of play: what was seen, where each action would lead, and what it is worth."""

from dataclasses import replace

import cv2
import numpy as np

from bot.agents.pixels import PixelObservation
from bot.play.outcome import Turn
from calibration.model.flight_filter import FlightFilter
from calibration.model.physics import Physics
from vision.overlay import Points, annotate, trace, write
from vision.perception.stack import DEPTH, SIDE, FrameStack
from vision.picture import Image, Rect
from vision.scene import Geometry, Scene

LARGEST = 640, 512
PANEL_WIDTH, PANEL_HEIGHT, MARGIN, LINE = 2 * SIDE + 20, 2 * SIDE + 170, 8, 20
FORESIGHT_S = 0.6
GLIDE_COLOUR, FLAP_COLOUR = (255, 200, 80), (60, 160, 255)
TEXT_COLOUR, PANEL_COLOUR = (235, 235, 235), 28


def _small_size(field: Rect) -> tuple[int, int]:
    scale = min(1, LARGEST[0] / field.width, LARGEST[1] / field.height)
    return round(scale * field.width), round(scale * field.height)


def drawn_size(field: Rect) -> tuple[int, int]:
    width, height = _small_size(field)
    return width + PANEL_WIDTH, max(height, PANEL_HEIGHT)


def cut_down(turn: Turn, field: Rect) -> Turn:
    """With a small picture of the field alone, which leaves out a browser's tabs and address."""
    if (image := turn.frame.image) is None:
        return turn
    return turn._replace(frame=replace(turn.frame, image=reduced(field.crop(image))))


def reduced(field: Image) -> Image:
    size = _small_size(Rect(0, 0, *field.shape[1::-1]))
    return cv2.resize(field, size, interpolation=cv2.INTER_NEAREST)


class Overlay:
    """`follow` every turn in order; `draw` any that has a picture, once it is `cut_down`."""

    def __init__(self, geometry: Geometry, physics: Physics | None) -> None:
        self._geometry, self.field = geometry, geometry.field
        self._flight, self._frames = physics and FlightFilter(physics), FrameStack()
        self._stack: Image | None = None
        self._values: tuple[float, float] | None = None
        self._paths: list[Points] = []
        self._flapped_s = -1.0

    def follow(self, turn: Turn) -> None:
        scene, decision = turn.scene, turn.decision
        if not scene.fresh or not self._flight:
            return
        flying = self._flight.follow(scene) is not None
        self._paths = (
            [self._path(self._flight, scene, flap) for flap in (False, True)] if flying else []
        )
        if turn.pressed_s is not None:
            self._flight.pressed(scene.tick)
            self._flapped_s = scene.time_s
        if decision.made or not flying:
            self._values = decision.values
        if isinstance(pixels := decision.state, PixelObservation):
            if pixels.first:
                self._frames.clear()
            self._stack = self._frames.push(pixels.frame)

    def _path(self, flight: FlightFilter, scene: Scene, flap: bool) -> Points:
        """Against the pipes, from the moment when a press sent now would act."""
        physics = flight.physics
        scroll = scene.scroll or physics.scroll_per_frame
        x = self._geometry.bird_x + scene.column_offset + flight.lead * scroll
        (y, phase), path = flight.predict(), []
        for frame in range(round(FORESIGHT_S / physics.frame_s)):
            path.append((x + frame * scroll, y))
            y, phase = flight.flight.step(y, phase, flap and not frame)
        return path

    def draw(self, turn: Turn, note: str = "") -> Image:
        """A BGR picture of the turn last followed, with a panel at its right."""
        image = turn.frame.image
        assert image is not None
        picture = annotate(image, turn.scene, self._geometry, self.field)
        for path, colour in zip(self._paths, (GLIDE_COLOUR, FLAP_COLOUR), strict=False):
            trace(picture, path, self.field, colour)
        height, width, _ = picture.shape
        canvas = np.full((*drawn_size(self.field)[::-1], 3), PANEL_COLOUR, np.uint8)
        canvas[:height, :width] = picture
        self._fill(canvas[MARGIN:, width + MARGIN :], turn, note)
        return canvas

    def _fill(self, panel: Image, turn: Turn, note: str) -> None:
        glide, flap = (f"{value:.3g}" for value in self._values) if self._values else ("-", "-")
        pressed = 0 <= turn.scene.time_s - self._flapped_s < 0.1
        for row, (text, colour) in enumerate(
            (
                ("Q values", TEXT_COLOUR),
                (f"glide  {glide}", GLIDE_COLOUR),
                (f"flap   {flap}", FLAP_COLOUR),
                ("PRESS" * pressed, FLAP_COLOUR),
                (note, TEXT_COLOUR),
            )
        ):
            write(panel, text, (0, LINE * row + 14), colour)
        if self._stack is not None:
            write(panel, "What the DQN sees", (0, LINE * 6 + 14), TEXT_COLOUR)
            for index in range(DEPTH):
                top, left = 7 * LINE + index // 2 * (SIDE + 4), index % 2 * (SIDE + 4)
                panel[top : top + SIDE, left : left + SIDE] = self._stack[..., index, None]
