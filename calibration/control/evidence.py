"""Watches a window that is not known to be a game, for proof that it is one.

The proof is a flight that follows presses, and only presses. A video flies by itself, a picture
does not fly, and no document answers a key with one thing that leaps and falls.
"""

import math
from collections import deque
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from calibration.control.inputs import Control, UserInput
from vision.perception import motion
from vision.perception.menus import find_birds
from vision.perception.movers import CLIMB_S, MEMORY_S, SMALLEST_PX, Mover, Movers
from vision.perception.playfield import field_around, view_of_field
from vision.picture import Image, Rect, working_copy

# A climb is recognised within the first of these after its press, and a fall begins within both.
ANSWER_S, APEX_S = 0.55, 0.9
# A bird that is being played flaps again sooner than this, so one that does not was left to fall.
QUIET_S = 1.5
# A fallen bird stays down for this long.
LANDED_S = 0.5
# A window is watched for the first of these before anything is sent, and each input has the second
# to show its effect.
WATCH_S, EFFECT_S = 1.3, 0.6
# After a flap, nothing is pressed for the first of these, so that the bird can be seen to fall, nor
# until a slow one has lain for the second.
HANDS_OFF_S, DOWN_S = QUIET_S + 1.2, 2 * LANDED_S
# So many climbs in a row, one for each press, need no fall after them.
ANSWERS = 4
# In the mover's own sizes: the highest bob in a menu, and the least fall with no climb before it.
BOB, DROP = 1.6, 4.0
# What is smaller than this share of a mover is a spark or a letter beside it.
LIKE_SIZE = 0.6
# A picture is kept this often.
KEEP_S = 0.33
# A bird is falling if it has come down by this share of a bob within that time.
SINKS, SINKS_S = 0.5, 0.3


class Proof(NamedTuple):
    field: Rect
    # Two moments of the flight.
    pictures: tuple[Image, Image]
    # What made the bird leap, unless it was only let go.
    flap: Control | None
    # All that has been pressed on the way.
    controls: set[Control]


class Evidence:
    def __init__(self, bounds: Rect) -> None:
        self._bounds, self._movers = bounds, Movers(bounds)
        self._presses: deque[UserInput] = deque(maxlen=64)
        self._before: Image | None = None
        self._earlier: deque[tuple[float, Image]] = deque(maxlen=8)
        self._now_s = self._kept_s = 0.0
        # Whether a bird has flown with nothing pressed.
        self.self_playing = False

    @property
    def has_flown(self) -> bool:
        return any(np.ptp([at.y for at in bird.path]) > self._bob(bird) for bird in self._birds)

    @property
    def has_dropped(self) -> bool:
        """Whether a bird has been left to fall for longer than anyone who plays would leave it."""
        falls = filter(None, (mover.fall() for mover in self._birds))
        return any(self._now_s - fall[0].time_s > QUIET_S + LANDED_S for fall in falls)

    @property
    def is_falling(self) -> bool:
        return any(
            len(path := mover.since(self._now_s - SINKS_S)) > 2
            and path[-1].y - path[0].y > SINKS * self._bob(mover)
            and all(before.y <= after.y for before, after in pairwise(path))
            for mover in self._birds
        )

    @property
    def leapt_s(self) -> float:
        """When a press was last followed by a climb that is more than a bob."""
        leaps_s = [
            climb_s
            for mover in self._birds
            for climb_s in filter(self._is_prompted, mover.climbs_s)
            if np.ptp([place.y for place in mover.since(climb_s - APEX_S)] or 0) > self._bob(mover)
        ]
        return max(leaps_s, default=-math.inf)

    @property
    def last_flap(self) -> Control | None:
        """What most likely brought that climb about. A reload only puts the bird back."""
        until_s = self.leapt_s - CLIMB_S / 2
        last = next((p.control for p in reversed(self._presses) if p.time_s < until_s), None)
        return None if last is Control.F5 else last

    @property
    def _birds(self) -> list[Mover]:
        """Less the slivers of ground that scrolls in and out."""
        return [mover for mover in self._movers.all if mover.size > SMALLEST_PX]

    def _bob(self, mover: Mover) -> float:
        return max(mover.size, motion.BOB * self._bounds.height)

    def pressed(self, press: UserInput) -> None:
        """By anyone. One with no control cannot be a flap."""
        self._presses.append(press)

    def see(self, image: Image, time_s: float) -> Proof | None:
        before, now = self._before, working_copy(image, self._bounds)
        self._before, self._now_s = now, time_s
        if before is None:
            self._earlier.append((time_s, image))
            return None
        self._movers.see(before, now, time_s)
        fliers = [mover for mover in self._movers.all if mover.fall()]
        if time_s - self._kept_s > KEEP_S:
            self._earlier.append((time_s, image))
            self._kept_s = time_s
            self.self_playing = self.self_playing or self._shows_play(image)
        for mover in fliers:
            # A game has one bird. Confetti and sliding panels come in numbers.
            rivals = [
                other
                for other in fliers
                if abs(other.front - mover.front) > 2 * mover.size
                and LIKE_SIZE < other.size / mover.size < 2
            ]
            if len(rivals) < 2 and self._is_played(mover, alone=not rivals):
                return self._proof(mover, image)
        return None

    def _shows_play(self, image: Image) -> bool:
        """Sparks and specks on the ground seem to climb too, so the network must see a bird."""
        fliers = [mover for mover in self._birds if self._flies_by_itself(mover)]
        if not fliers:
            return False
        birds = find_birds(view_of_field(image, image, self._bounds))
        # A title that bobs may be in the column of a bird that waits.
        return any(
            abs(flier.front - bird.right) < bird.width / 2
            and abs(flier.path[-1].y - bird.point(0.5, 0.5)[1]) < 2 * bird.height
            for flier in fliers
            for bird in birds
        )

    def _proof(self, mover: Mover, image: Image) -> Proof | None:
        # Earlier pictures may be of another tab, and later ones of a reload or of stopped pipes.
        apex, *_, landing = mover.fall()
        flap_s = max((p.time_s for p in self._presses if p.time_s < apex.time_s), default=0)
        kept = (seen for kept_s, seen in self._earlier if flap_s < kept_s <= landing.time_s)
        flown = list(kept)[-3:] or [image]
        field = field_around(mover.area, flown)
        if (click := self._presses[-1].point) and not field.contains(click):
            return None
        controls = {press.control for press in self._presses if press.control}
        return Proof(field, (flown[-2:][0], flown[-1]), self.last_flap, controls)

    def _is_played(self, mover: Mover, alone: bool) -> bool:
        recent = (
            press for press in reversed(self._presses) if self._now_s - press.time_s < MEMORY_S
        )
        # After any other input, the keyboard may be somewhere else.
        presses = [press[:2] for press in takewhile(lambda press: press.control, recent)][::-1]
        if not presses or self._flies_by_itself(mover):
            return False
        pressed_s, flap = presses[-1]
        # What stirs after it has lain still is the death's animation.
        still_s = mover.fall()[-1].time_s + LANDED_S
        climbs_s = [time_s for time_s in mover.climbs_s if time_s > presses[0][0]]
        unasked_s = [time_s for time_s in climbs_s if not self._is_prompted(time_s)]
        moving_s = [time_s for time_s in unasked_s if time_s < still_s]
        # One sudden step up may be a fault of the track.
        if len(unasked_s) > 1 or any(map(mover.rise, moving_s)):
            return False
        if len(climbs_s) >= ANSWERS and not unasked_s:
            # Someone who is typing presses many keys, and far more often.
            sent = [control for time_s, control in presses if time_s > climbs_s[0] - ANSWER_S]
            return set(sent) == {flap} and len(sent) < 2 * len(climbs_s)
        # A player goes on tapping for a moment after the death.
        return any(
            self._now_s - time_s > QUIET_S and self._falls(mover, time_s, alone)
            for time_s, control in presses
            if control is flap and pressed_s - time_s < QUIET_S
        )

    def _falls(self, mover: Mover, pressed_s: float, alone: bool) -> bool:
        """Whether this press set off a flight that ended well below where it began."""
        fall = mover.fall(pressed_s, pressed_s + MEMORY_S - 2 * LANDED_S)
        if not fall or fall[0].time_s > pressed_s + APEX_S:
            return False
        apex, end = fall[0], fall[-1]
        # A ball would be on its way up again.
        bounces = any(
            climb_s > end.time_s and other.rise(climb_s) > mover.size
            for other in self._column_of(mover)
            for climb_s in other.climbs_s
        )
        if bounces or self._now_s - end.time_s < LANDED_S + CLIMB_S:
            return False
        if any(0 < time_s - pressed_s < ANSWER_S for time_s in mover.climbs_s):
            return end.y > mover.since(pressed_s)[0].y + mover.size
        # Some games answer the first press only by letting the bird go.
        times_s, ys = zip(*(place[:2] for place in fall), strict=True)
        halfway = float(np.interp((apex.time_s + end.time_s) / 2, times_s, ys))
        gathers_speed = end.y - halfway > 1.5 * (halfway - apex.y)
        rested = not mover.fall(until_s=pressed_s)
        return alone and rested and gathers_speed and end.y - apex.y > DROP * mover.size

    def _is_prompted(self, climb_s: float) -> bool:
        return any(0 <= climb_s - time_s < ANSWER_S for time_s, *_ in self._presses)

    def _column_of(self, mover: Mover) -> list[Mover]:
        """A track breaks where its mover is fast or a frame is late, and goes on as another."""
        alike = (other for other in self._movers.all if other.size > LIKE_SIZE * mover.size)
        return [other for other in alike if abs(other.front - mover.front) < mover.size]

    def _flies_by_itself(self, mover: Mover) -> bool:
        """Whether anything in its column has lately climbed unasked: far, out of a fall, or as
        if to keep up a flight that a press began.
        """
        for other in self._column_of(mover):
            for climb_s in other.climbs_s:
                if self._now_s - climb_s < MEMORY_S and not self._is_prompted(climb_s):
                    # What follows the next press is that one's doing.
                    later_s = (time_s for time_s, *_ in self._presses if time_s > climb_s)
                    rise = other.rise(climb_s, min(later_s, default=math.inf))
                    fall = other.fall(climb_s - 2, climb_s)
                    caught = fall and climb_s - fall[-1].time_s < LANDED_S
                    keeps_up = rise > mover.size and any(
                        0 < climb_s - earlier_s < APEX_S and self._is_prompted(earlier_s)
                        for earlier_s in other.climbs_s
                    )
                    if rise > BOB * mover.size or (rise and caught) or keeps_up:
                        return True
        return False
