"""Tells life from death, and counts pipes.

Neither motion nor stillness proves anything: ground scrolls in menus, and pipes scroll after
death. So a life begins with a flap of the measured shape, and ends when the world stops behaving
as it does in play.
"""

from collections import deque

import numpy as np

from vision.scene import Bird, Ending, Gap, Look, Phase

PIPES_HALTED_S = 0.12
BIRD_RESTING_S = 0.35
# Scrolling pipes speak for life, so the bird gets longer to turn up again.
BIRD_RESTING_IN_SCROLL_S = 1.0
BIRD_ABOVE_FIELD_S = 3.0
FROZEN_S = 0.5
# A life that ends this soon after a spell out of sight was lost to that spell.
AFTERMATH_S = 1.0


class Lives:
    def __init__(self, look: Look) -> None:
        self._look = look
        self._state = Phase.WAITING
        self._out_of_sight = False
        self._hidden_s = -np.inf
        self._trail: deque[tuple[int, float]] = deque(maxlen=len(look.climb) + 1)
        self._lowest_y = -np.inf
        self._begin(0, 0.0, 0.0)

    def _begin(self, tick: int, time_s: float, y: float) -> None:
        self._passed_at: dict[int, int] = {}
        self._ahead: set[int] = set()
        self._picture_s = self._scrolled_s = self._moved_s = time_s
        self._scrolled_tick = self._moved_tick = self._flap_tick = tick
        self._moved_y = y
        self._halted = self._scrolling = self._resting = False

    @property
    def phase(self) -> Phase:
        return Phase.SIGHT_LOST if self._out_of_sight else self._state

    @property
    def score(self) -> int:
        return len(self._passed_at)

    def see(
        self, time_s: float, tick: int, bird: Bird | None, gaps: tuple[Gap, ...], shift: int | None
    ) -> Ending | None:
        """Take a new picture. `shift` is the scroll, or None with no pipe in view."""
        self._out_of_sight, self._picture_s = False, time_s
        flapped = self._follow_trail(tick, bird)
        if self._state is not Phase.PLAYING:
            if bird and flapped:
                self._state = Phase.PLAYING
                self._begin(tick, time_s, bird.y)
            elif bird:
                self._lowest_y = max(self._lowest_y, bird.y)
                if bird.y < self._lowest_y - 2 * self._look.bird_height:
                    self._state = Phase.WAITING
            return None

        if flapped:
            self._flap_tick = tick
        self._scrolling = bool(shift)
        # Pipes that stood still and were then forgotten have still halted.
        self._halted = shift == 0 or (self._halted and shift is None)
        if not self._halted:
            self._scrolled_s, self._scrolled_tick = time_s, tick
        self._resting = not bird or abs(bird.y - self._moved_y) < 0.15 * self._look.bird_height
        if bird and not self._resting:
            self._moved_s, self._moved_tick, self._moved_y = time_s, tick, bird.y
        if self._scrolling:
            self._count(tick, gaps)
        return self._judge(time_s)

    def wait(self, time_s: float, hidden: bool) -> Ending | None:
        """Let time pass with no new picture."""
        if hidden:
            self._hidden_s = time_s
        playing = self._state is Phase.PLAYING
        self._out_of_sight = hidden or (playing and time_s - self._picture_s > FROZEN_S)
        # A picture that froze in normal play is a stall; what follows it will tell.
        suspect = self._halted or (self._resting and not self._scrolling)
        return self._judge(time_s) if playing and suspect and not hidden else None

    def _follow_trail(self, tick: int, bird: Bird | None) -> bool:
        """Whether the bird has just completed the climb that opens a flap."""
        climb = self._look.climb
        if bird is None or not climb:
            self._trail.clear()
            return False
        self._trail.append((tick, bird.y))
        rise = self._trail[0][1] - bird.y
        # A path with long holes in it can be drawn through anything.
        watched = len(climb) <= tick - self._trail[0][0] <= 1.3 * len(self._trail)
        if not watched or rise < -0.5 * climb[-1]:
            return False
        ticks, heights = zip(*self._trail, strict=True)
        path = np.interp(np.arange(tick - len(climb), tick + 1), ticks, heights)
        return bool(np.abs(path[1:] - path[0] - climb).max() < -0.28 * climb[-1])

    def _count(self, tick: int, gaps: tuple[Gap, ...]) -> None:
        for gap in gaps:
            if (gap.left + gap.right) / 2 > self._look.bird_x + 0.5:
                self._ahead.add(gap.number)
            elif gap.number in self._ahead:
                self._ahead.remove(gap.number)
                # Flying over a pipe does not count.
                if gap.top < self._moved_y < gap.bottom:
                    self._passed_at[gap.number] = tick

    def _judge(self, time_s: float) -> Ending | None:
        if self._halted and time_s - self._scrolled_s > PIPES_HALTED_S:
            return self._end(time_s, self._scrolled_tick, self._scrolled_tick)
        if self._moved_y < self._look.field.top + 2 * self._look.bird_height:
            patience_s = BIRD_ABOVE_FIELD_S
        else:
            patience_s = BIRD_RESTING_IN_SCROLL_S if self._scrolling else BIRD_RESTING_S
        if self._resting and time_s - self._moved_s > patience_s:
            return self._end(time_s, min(self._flap_tick, self._moved_tick), self._moved_tick)
        return None

    def _end(self, time_s: float, earliest_tick: int, latest_tick: int) -> Ending:
        died = time_s - self._hidden_s > AFTERMATH_S
        self._state = Phase.DEAD if died else Phase.WAITING
        self._out_of_sight, self._lowest_y = False, -np.inf
        self._passed_at = {n: tick for n, tick in self._passed_at.items() if tick < latest_tick}
        return Ending(self.score, died, earliest_tick, latest_tick)
