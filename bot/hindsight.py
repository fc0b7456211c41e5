"""Holds back live play until it is known whether the bird survived it."""

from bisect import bisect_right
from typing import NamedTuple

from bot.agent import Moment
from vision.scene import Ending, Phase

# A death comes with at least this much of the flight before it, which may be to blame.
LEAD_UP_S = 1.5


class Stretch(NamedTuple):
    """Part of one life. Its last moment is also the first of the next part."""

    moments: list[Moment]
    death: Ending | None

    @property
    def lived(self) -> list[Moment]:
        """The moments that came before any contact."""
        death = self.death
        return [m for m in self.moments if not death or m.scene.tick < death.latest_tick]


class Hindsight:
    """The end of a life that was lost from sight is never given out."""

    def __init__(self, decisions_only: bool = False) -> None:
        self._decisions_only = decisions_only
        self._held: list[Moment] = []

    def add(self, moment: Moment) -> Stretch | None:
        scene, held = moment.scene, self._held
        if scene.ending or scene.phase in (Phase.WAITING, Phase.DEAD):
            # With no ending, what seemed to be a life was a menu's animation.
            self._held = []
            return Stretch(held, scene.ending) if scene.ending and scene.ending.died else None
        wanted = moment.decision.made or not self._decisions_only
        if not (wanted and scene.fresh and scene.phase is Phase.PLAYING):
            return None
        held.append(moment)
        sure = bisect_right(held, scene.tick - scene.unsure_ticks, key=lambda m: m.scene.tick)
        sure_s = held[max(sure - 1, 0)].scene.time_s
        if sure_s - held[0].scene.time_s <= 2 * LEAD_UP_S:
            return None
        survived = [m for m in held if m.scene.time_s < sure_s - LEAD_UP_S]
        self._held = held[len(survived) - 1 :]
        return Stretch(survived, None)
