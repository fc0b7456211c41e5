"""Holds back live play until it is known whether the bird survived it."""

from bisect import bisect_right
from typing import NamedTuple, Protocol

from vision.scene import Ending, Phase, Scene

# A death comes with at least this much of the flight before it, which may be to blame.
LEAD_UP_S = 1.5


class _HasScene(Protocol):
    @property
    def scene(self) -> Scene: ...


class Segment[Moment: _HasScene](NamedTuple):
    """Part of one life. Its last moment is also the first of the next part."""

    moments: list[Moment]
    death: Ending | None

    @property
    def lived(self) -> list[Moment]:
        """The moments that came before any contact."""
        death = self.death
        return [m for m in self.moments if not death or m.scene.tick < death.latest_tick]


class SegmentBuffer[Moment: _HasScene]:
    """The end of a life that was lost from sight is never given out."""

    def __init__(self) -> None:
        self._held: list[Moment] = []

    def add(self, moment: Moment, wanted: bool = True) -> Segment[Moment] | None:
        scene, held = moment.scene, self._held
        if scene.ending or scene.phase in (Phase.WAITING, Phase.DEAD):
            # With no ending, what seemed to be a life was a menu's animation.
            self._held = []
            return Segment(held, scene.ending) if scene.ending and scene.ending.died else None
        if not (wanted and scene.fresh and scene.phase is Phase.PLAYING):
            return None
        held.append(moment)
        sure = bisect_right(held, scene.tick - scene.unsure_ticks, key=lambda m: m.scene.tick)
        sure_s = held[max(sure - 1, 0)].scene.time_s
        if sure_s - held[0].scene.time_s <= 2 * LEAD_UP_S:
            return None
        survived = [m for m in held if m.scene.time_s < sure_s - LEAD_UP_S]
        self._held = held[len(survived) - 1 :]
        return Segment(survived, None)
