"""The observation in numbers: where the bird will be when a press sent now would act."""

from typing import NamedTuple

from bot.agents.rate import DecisionRate
from bot.planning.obstacles import course_ahead, passed_at
from calibration.model.flight_filter import FlightFilter
from calibration.profile import Profile
from vision.scene import Phase, Scene

LONGEST_APPROACH_S = 2.5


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
        self._profile, physics = profile, profile.physics
        approach_px = min(physics.spacing_px, physics.scroll_px_s * LONGEST_APPROACH_S)
        frames = max(2, round(approach_px / physics.scroll_per_frame)) + 2
        # The distance while no pipe is in view.
        self._far_px = passed_at(profile) + frames * physics.scroll_per_frame
        self._flight = FlightFilter(profile.physics)
        self._rate = DecisionRate(decisions_hz, profile.physics.frame_s)

    def pressed(self, scene: Scene) -> None:
        self._flight.pressed(scene.tick)

    def observe(self, scene: Scene) -> Reading | None:
        """None unless this is a frame to decide on."""
        y = self._flight.follow(scene)
        if (scene.phase is Phase.PLAYING and y is None) or not self._rate.is_due(scene):
            return None
        (y, phase), physics = self._flight.predict(), self._profile.physics
        obstacles, layout = course_ahead(scene, self._profile).obstacles, self._profile.layout
        middles = [obstacle.opening(*layout.heights) for obstacle in obstacles]
        lengths = (
            obstacles[0].right if obstacles else self._far_px,
            y - (middles[0] if obstacles else physics.gap_middle_px),
            layout.floor_px - y,
            self._flight.flight.speed(phase) / physics.frame_s,
            middles[1] - middles[0] if obstacles[1:] else 0,
        )
        bounded = zip(lengths, LOWEST, HIGHEST, strict=True)
        return Reading(*(min(max(px / physics.gap_px, low), high) for px, low, high in bounded))
