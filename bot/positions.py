"""The observation in numbers: where the bird will be when a press sent now would act."""

import math
from typing import NamedTuple

from bot.agent import Beat
from bot.flight_filter import FlightFilter
from bot.q.lookup import course_ahead, situation_on
from bot.q.table import Grid
from calibration.profile import Profile
from vision.scene import Phase, Scene


class Reading(NamedTuple):
    """Lengths are in gaps, and positive is down, but for the altitude."""

    # To the far edge of the pipe that the bird must pass next.
    distance: float
    # From the middle of that gap.
    height: float
    # Above the floor.
    altitude: float
    # In gaps a second.
    speed: float
    # Of the gap after, from that one; 0 while it is out of sight.
    next_offset: float


# Readings are held within these.
LOWEST, HIGHEST = Reading(-1, -3, 0, -8, -2), Reading(5, 3, 8, 8, 2)


class Positions:
    def __init__(self, profile: Profile, decisions_hz: float) -> None:
        self._layout, self._grid = profile.layout, Grid(profile.physics)
        self._flight = FlightFilter(profile.physics)
        self._beat = Beat(decisions_hz, profile.physics.frame_s)

    def pressed(self, scene: Scene) -> None:
        self._flight.pressed(scene.tick)

    def look(self, scene: Scene) -> Reading | None:
        """None unless this is a frame to decide on."""
        y = self._flight.follow(scene)
        if (scene.phase is Phase.PLAYING and y is None) or not self._beat.strikes(scene):
            return None
        grid, physics = self._grid, self._grid.physics
        y, frames = self._flight.predict(physics.delay_frames - 1)
        distance, height, _, offset = situation_on(
            course_ahead(scene, grid, self._layout), grid, y, frames
        )
        speed = (physics.drop(frames + 1) - physics.drop(frames)) / physics.frame_s
        offset = 0 if math.isnan(offset) else offset
        lengths = distance, height, self._layout.floor_px - y, speed, offset
        bounded = zip(lengths, LOWEST, HIGHEST, strict=True)
        return Reading(*(min(max(px / physics.gap_px, low), high) for px, low, high in bounded))
