"""Everything known about one game. Lengths are window pixels; y grows downward."""

import math
from typing import Annotated, Literal, Self

from pydantic import Field, PlainSerializer, model_validator

from calibration.control.inputs import Control, Spot, Step
from calibration.model.physics import Length, Physics, Section, Uncertainty, opening_climb
from vision.capture.camera import same_title
from vision.picture import LARGEST_SIDE, SMALLEST_SIDE, Point, Rect
from vision.scene import Geometry

# Play can do without these shares of the way ahead, and of the height at each end.
SPARE_AHEAD, SPARE_HEIGHT = 0.1, 0.04

Area = Annotated[Rect, PlainSerializer(Rect._asdict)]


class WindowIdentity(Section):
    title: str
    # The window class, which tells apart games that share a title.
    application: str
    size_px: tuple[int, int]
    # The part of the window that is captured. Other positions are counted from its corner.
    region_px: Area

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        sides = self.region_px[2:]
        if not SMALLEST_SIDE <= min(sides) <= max(sides) <= LARGEST_SIDE:
            raise ValueError(f"region_px must be {SMALLEST_SIDE} to {LARGEST_SIDE} px each way")
        # Or it would capture, and click on, whatever lies beside the window.
        if not Rect(0, 0, *self.size_px).holds(self.region_px):
            raise ValueError("region_px must lie inside size_px")
        return self

    def is_same_window(self, other: Self) -> bool:
        return self.size_px == other.size_px and self.is_titled_like(other)

    def is_titled_like(self, other: Self) -> bool:
        return self.application == other.application and same_title(self.title, other.title)


class Layout(Section):
    field_px: Area
    bird_x_px: Length
    bird_width_px: Length
    bird_height_px: Length
    floor_px: Length

    @property
    def heights(self) -> tuple[float, float]:
        """Of the ceiling and the floor."""
        return self.field_px.top, self.floor_px


class Controls(Section):
    flap: Control
    hold_s: float = Field(gt=0, le=0.5)
    # Pressed in turn, round and round, until the bird flies again.
    restart: tuple[Step, ...] = Field(min_length=1, max_length=24)


class Profile(Section):
    format: Literal[1, 2]
    window: WindowIdentity
    layout: Layout
    controls: Controls
    physics: Physics
    uncertainty: Uncertainty

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        field, region = self.layout.field_px, self.window.region_px
        if field.overlap(Rect(0, 0, region.width, region.height)) != field or min(field[2:]) < 32:
            raise ValueError("layout.field_px must lie inside the window, at least 32 px each way")
        if not field.left < self.layout.bird_x_px < field.right - self.layout.bird_width_px:
            raise ValueError("layout.bird_x_px must lie inside the field")
        if not field.top + 32 <= self.layout.floor_px <= field.bottom:
            raise ValueError("layout.floor_px must lie inside the field")
        if min(self.physics.flight_px) >= 0:
            raise ValueError("physics.flight_px must rise, that is, go below 0")
        for name, length, limit in (
            ("layout.bird_height_px", self.layout.bird_height_px, region.height),
            ("physics.gap_px", self.physics.gap_px, region.height),
            ("physics.pipe_width_px", self.physics.pipe_width_px, region.width),
            ("physics.scroll_px_s", self.physics.scroll_per_frame, region.width),
        ):
            if length > limit:
                raise ValueError(f"{name} is too large for the window")
        spots: list[Point] = [s.point for s in self.controls.restart if isinstance(s, Spot)]
        if not all(map(Rect(0, 0, region.width, region.height).contains, spots)):
            raise ValueError("controls.restart must click inside the window")
        return self

    @property
    def hold_frames(self) -> int:
        return math.ceil(self.controls.hold_s / self.physics.frame_s - 0.01)

    @property
    def view(self) -> Rect:
        """The part of the field that a network sees: from just behind the bird, above the floor."""
        layout, field = self.layout, self.layout.field_px
        height = round(layout.floor_px) - field.top
        left = max(field.left, round(layout.bird_x_px - layout.bird_width_px))
        return Rect(left, field.top, min(field.right - left, round(1.2 * height)), height)

    @property
    def essential(self) -> Rect:
        """The least of the field that must be on the screen for play."""
        view, field = self.view, self.layout.field_px
        right = field.right - round(SPARE_AHEAD * (field.right - view.left))
        return view._replace(width=right - view.left).inset(0, SPARE_HEIGHT)

    @property
    def geometry(self) -> Geometry:
        # An additive flap that meets a fall climbs far less than one from rest.
        share = 0.4 if self.physics.boost_px else 1
        return Geometry(
            field=self.layout.field_px,
            frame_s=self.physics.frame_s,
            bird_x=self.layout.bird_x_px,
            bird_width=self.layout.bird_width_px,
            bird_height=self.layout.bird_height_px,
            climb=tuple(share * drop for drop in opening_climb(self.physics.leap)),
            additive=self.physics.boost_px > 0,
            floor=self.layout.floor_px,
            pipe_width=self.physics.pipe_width_px,
            scroll_per_frame=self.physics.scroll_per_frame,
        )
