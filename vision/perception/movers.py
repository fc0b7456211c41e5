"""Follows every small thing that moves without scrolling, in a window of which nothing is known."""

import math
import statistics
from collections import deque
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from vision.perception.flaps import FlapDetector
from vision.perception.motion import SCROLL_REACH, unscrolled
from vision.picture import Image, Rect

# A mover that has shown no change for the first of these has stopped, and is forgotten after both.
STOPPED_S, MEMORY_S = 0.35, 4.0
# Shares of the height: the furthest step between two pictures, the widest hole in one thing, and
# how much of its front is followed. Whatever it sheds lies behind that.
LONGEST_STEP, HOLE, FRONT = 0.14, 0.015, 0.045
SMALLEST_PX = 10
# A share of the height, which leaves room for a trail above or below.
TALLEST = 0.45
# One thing's rims lie within this many of their widths.
RIMS = 2.5
# More changes than this are a new screen, or text on the move.
MOST_CHANGES = 40
# A climb is a rise of this share of the mover's own size within that time.
CLIMB, CLIMB_S = 0.35, 0.21
# A leap shows over at most this many places.
LEAP_PLACES = 3
# The game's frame rate is not known, so time is counted in these.
TICK_S = 1 / 60
# A fall is this many times that size, and is seen at that many places.
FALL, FALL_PLACES = 2.5, 7


class Place(NamedTuple):
    time_s: float
    y: float
    box: Rect


class Mover:
    """Something that keeps to one column."""

    def __init__(self, time_s: float, box: Rect) -> None:
        self.path: deque[Place] = deque(maxlen=120)
        # When each climb was recognised.
        self.climbs_s: list[float] = []
        self._flaps, self._rising = FlapDetector(TICK_S, SMALLEST_PX), False
        self.add(time_s, box)

    def add(self, time_s: float, box: Rect) -> None:
        boxes = [*(place.box for place in self.path), box]
        # A wing or a spark throws one sighting out.
        y = statistics.median(seen.top + seen.height / 2 for seen in boxes[-3:])
        self.front = statistics.median(seen.right for seen in boxes)
        self.size = max(SMALLEST_PX, statistics.median(min(seen[2:]) for seen in boxes))
        flaps, tick = self._flaps, round(time_s / TICK_S)
        flaps.bird_height = max(self.size, SMALLEST_PX / CLIMB)
        flaps.see(tick, y)
        rising = flaps.gain(tick - CLIMB_S / TICK_S) > CLIMB * flaps.bird_height
        if rising and not self._rising:
            self.climbs_s.append(time_s)
        self._rising = rising
        self.path.append(Place(time_s, y, box))

    def since(self, time_s: float) -> list[Place]:
        return [place for place in self.path if place.time_s >= time_s]

    def rise(self, climb_s: float, until_s: float = math.inf) -> float:
        """How far that climb went, step by step. A track that skips to another part gives 0."""
        path = [place for place in self.path if place.time_s < until_s]
        first = last = max((at for at, p in enumerate(path) if p.time_s <= climb_s), default=0)
        while (
            first and path[first - 1].y > path[first].y and climb_s - path[first].time_s < CLIMB_S
        ):
            first -= 1
        while last + 1 < len(path) and path[last + 1].y < path[last].y:
            last += 1
        # A bird that is put back takes up an old track, whose smoothing spreads out the leap.
        times_s = [place.time_s for place in path[max(first - 1, 0) : first + 2]]
        if (
            any(after - before > CLIMB_S for before, after in pairwise(times_s))
            and last - first <= LEAP_PLACES
        ):
            return 0
        steps = [before.y - after.y for before, after in pairwise(path[first : last + 1])]
        return sum(steps) if len(steps) > 1 and max(steps) < 0.75 * sum(steps) else 0

    def fall(self, from_s: float = -math.inf, until_s: float = math.inf) -> list[Place]:
        """Its longest way down in this period, if that is smooth and further than a bob."""
        path = [place for place in self.path if from_s <= place.time_s < until_s]
        top = low = first = last = 0
        for index, place in enumerate(path):
            # A climb ends a fall, and a tremor does not.
            if place.y <= path[top].y or path[low].y - place.y > self.size / 3:
                top = low = index
            elif place.y > path[low].y:
                low = index
            if place.y - path[top].y > path[last].y - path[first].y:
                first, last = top, index
        # It has landed once it is all but as low as it will get.
        near = max(self.size / 2, (path[last].y - path[first].y) / 10) if path else 0
        last = next((at for at in range(first, last) if path[last].y - path[at].y < near), last)
        fall = path[first : last + 1]
        if len(fall) < FALL_PLACES or (depth := fall[-1].y - fall[0].y) < FALL * self.size:
            return []
        steps = [abs(after.y - before.y) for before, after in pairwise(fall)]
        return fall if max(steps) < 0.5 * depth and sum(steps) < 1.3 * depth else []

    @property
    def area(self) -> Rect:
        """All of its column that it has been through."""
        top = min(place.box.top for place in self.path)
        bottom = max(place.box.bottom for place in self.path)
        return Rect(round(self.front - self.size), top, round(self.size), bottom - top)


class Movers:
    def __init__(self, bounds: Rect) -> None:
        self._bounds = bounds
        # The longest known come first.
        self.all: list[Mover] = []

    def see(self, before: Image, now: Image, time_s: float) -> None:
        """The pictures are working copies."""
        known = [mover for mover in self.all if time_s - mover.path[-1].time_s < MEMORY_S]
        self.all = sorted(known, key=lambda mover: -len(mover.path))
        boxes = self._changes(before, now)
        for mover in self.all:
            if time_s - mover.path[-1].time_s < STOPPED_S and (box := self._next(mover, boxes)):
                mover.add(time_s, box)
                boxes.remove(box)
        self.all += [Mover(time_s, box) for box in boxes]

    def _next(self, mover: Mover, boxes: list[Rect]) -> Rect | None:
        def step(box: Rect) -> float:
            return abs(box.point(0, 0.5)[1] - mover.path[-1].box.point(0, 0.5)[1])

        near = [
            box
            for box in boxes
            if abs(box.right - mover.front) < 0.6 * max(mover.size, min(box[2:]))
            and step(box) < LONGEST_STEP * self._bounds.height
        ]
        return min(near, key=step, default=None)

    def _changes(self, before: Image, now: Image) -> list[Rect]:
        rows, step = len(now), self._bounds.thinning
        reach, hole = round(SCROLL_REACH * rows / 2), round(HOLE * rows) | 1
        changed = cv2.max(unscrolled(before, now, 1, reach), unscrolled(now, before, reach, 1))
        joined = cv2.dilate(changed, np.ones((hole, hole), np.uint8))
        outlines, _ = cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        boxes = []
        for outline in outlines:
            whole = Rect(*cv2.boundingRect(outline))
            width = min(whole.width, round(FRONT * rows) + hole)
            front = whole._replace(left=whole.right - width, width=width)
            box = Rect(*cv2.boundingRect(front.crop(changed))).moved(*front[:2])
            if step * box.width >= SMALLEST_PX and box.height < TALLEST * rows:
                boxes.append(Rect(*(step * length for length in box)))
        return _joined(boxes) if len(boxes) <= MOST_CHANGES else []


def _joined(boxes: list[Rect]) -> list[Rect]:
    """A plain thing changes only at its upper and lower rims, which are then one box."""
    joined: list[Rect] = []
    for box in sorted(boxes, key=lambda box: box.top):
        for at, above in enumerate(joined):
            width = max(above.width, box.width)
            if abs(above.right - box.right) < width / 2 and box.bottom - above.top < RIMS * width:
                right, bottom = max(above.right, box.right), max(above.bottom, box.bottom)
                joined[at] = Rect(right - width, above.top, width, bottom - above.top)
                break
        else:
            joined.append(box)
    return joined
