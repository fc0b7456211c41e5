"""Follows whatever may be the bird in a game not yet measured, and notes what makes it rise."""

import statistics
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import NamedTuple

import numpy as np

from calibration.control.inputs import Control
from calibration.estimation.fitting import Floats, Press, Trace
from calibration.estimation.flap_fit import LONGEST_DELAY_S, FlapFit, fit_flaps, implied_presses
from calibration.estimation.frame_period import fit_frame_period, is_slower_than_its_display
from calibration.model.physics import opening_climb
from vision.capture.camera import Frame
from vision.perception.flaps import LEAST_CHECK
from vision.perception.motion import BOB, ColumnSurvey
from vision.perception.playfield import FieldWatch
from vision.perception.silhouette import measure_bird
from vision.perception.tracker import Tracker
from vision.picture import Image, Rect
from vision.scene import Gap, Geometry, Scene

# A flap shows within this long of its press, and lifts the bird by that share of the field.
ANSWER_S, RISE = 0.45, 0.03
CLEAN_S, ALONE_S = 0.22, 0.3
ANSWERS_NEEDED, MANY_ANSWERS = 3, 8
MEMORY_S = 8.0
# A light bird seems to stand still at the top of its flap, but not for this long.
HANG_S = 0.5
# A fall is checked if its speed over this long drops to that share.
SPEED_S, SLOWER = 0.14, 0.8
# One in flight has moved within this long.
STILL_S = 0.1
# A flight of this many times a menu bird's bob is surely one.
SURE_BOBS = 1.6
SIGHTINGS, UNSEEN_LIMIT, CLIMBS_KEPT = 9, 5, 7


@dataclass(frozen=True)
class Finding:
    flap: Control
    geometry: Geometry
    fit: FlapFit
    # A picture of play.
    picture: Image | None
    # The height of the opening that the bird was making for, if any.
    aim: float | None
    # When the last input was sent, whose flap may be yet to show.
    pressed_s: float


class Verdict(NamedTuple):
    control: Control
    # Whether the bird flapped or fell on; None for neither.
    answered: bool | None
    # Whether no other input came close enough to share the credit.
    alone: bool


class BirdSearch:
    def __init__(self, bounds: Rect) -> None:
        self._survey = ColumnSurvey(bounds)
        self._fields = FieldWatch(bounds, lambda view: self._survey.learn(view))
        self._times_s: deque[float] = deque(maxlen=240)
        self._geometry: Geometry | None = None
        self._tracker: Tracker | None = None
        self._scenes: list[Scene] = []
        self._presses: list[tuple[Control, Press]] = []
        # Unlike those, these outlast a tracker.
        self._unjudged: deque[tuple[Control, float]] = deque()
        self._sent: deque[tuple[Control, float]] = deque(maxlen=32)
        self._image: Image | None = None
        self._climbs: deque[Image] = deque(maxlen=CLIMBS_KEPT)
        self._sightings: list[tuple[Image, float]] = []
        # How often the outline has been looked for, and whether it was found.
        self._examinations, self._outlined = 0, False
        self._now_s = self._reviewed_s = self._answered_s = self._measured_s = -np.inf
        self.pictures = self._unseen = 0
        self._is_slow = False
        # The supposed bird's place, and its speed in pixels a second.
        self.y = self.speed = 0.0
        # The opening that it comes to next, if one is in view.
        self.gap: Gap | None = None
        # When it last rose or had its fall checked.
        self.lifted_s = -np.inf

    @property
    def field(self) -> Rect:
        return self._fields.field

    @property
    def geometry(self) -> Geometry | None:
        return self._geometry

    @property
    def frozen_s(self) -> float:
        return self._now_s - self._times_s[-1] if self._times_s else 0

    def _is_in_play(self) -> bool:
        is_moving = np.ptp(self._path(self._now_s - STILL_S, self._now_s)[1].tolist() or 0) > 0
        return bool(is_moving) and self.is_flying(SURE_BOBS)

    @property
    def _frame_s(self) -> float:
        return fit_frame_period(self._times_s, self._is_slow)

    def see(self, frame: Frame) -> Scene | None:
        self._now_s = frame.time_s
        if frame.image is not None:
            self._image, self.pictures = frame.image, self.pictures + 1
            self._times_s.append(frame.time_s)
        scene = self._tracker.see(frame) if self._tracker else None
        if scene and scene.fresh and scene.bird:
            self._scenes.append(scene)
            times_s, ys = self._path(frame.time_s - 0.08, frame.time_s)
            self.y, tail = scene.bird.y, scene.bird.x - scene.bird.width
            self.gap = next((gap for gap in scene.gaps if gap.paired and gap.right > tail), None)
            self.speed = (ys[-1] - ys[0]) / (times_s[-1] - times_s[0]) if len(ys) > 1 else 0.0
            if self._tracker and self._tracker.flaps.lifted_tick == scene.tick:
                self.lifted_s = frame.time_s
        return scene

    def study(self, frame: Frame) -> None:
        if self._tracker:
            self._tracker.study()
        if self._image is not None:
            self._fields.see(self._image, frame.time_s, self._is_in_play)
        if frame.image is not None:
            if not self.field.is_like(self._survey.area):
                self._survey = ColumnSurvey(self.field)
            self._survey.add(frame.image, frame.time_s)
            if frame.time_s - self._reviewed_s > 0.1:
                self._reviewed_s = frame.time_s
                self._is_slow = self._is_slow or is_slower_than_its_display(self._scenes)
                self._follow_column()
                self._outline_bird(frame.image)
                if self.speed < 0 and self.is_flying():
                    self._climbs.append(frame.image)
                self._scenes = [s for s in self._scenes if s.time_s > frame.time_s - MEMORY_S]

    def pressed(self, control: Control, time_s: float) -> None:
        self._unjudged.append((control, time_s))
        self._sent.append((control, time_s))
        earlier = (scene for scene in reversed(self._scenes) if scene.time_s <= time_s)
        if (scene := next(earlier, None)) and self._geometry:
            ticks = int((time_s - scene.time_s) / self._geometry.frame_s)
            self._presses.append((control, Press(scene.tick + ticks, time_s)))

    def is_flying(self, bobs: float = 1) -> bool:
        """Whether it has lately gone further than so many menu birds bob, and is still moving."""
        if not self._geometry:
            return False
        (_, far), (_, near) = (self._path(self._now_s - s, self._now_s) for s in (1.5, HANG_S))
        height = self._geometry.bird_height
        return len(near) > 2 and bool(
            np.ptp(far) > max(1.2 * height, bobs * BOB * self.field.height)
            and np.ptp(near) > 0.15 * height
        )

    def verdicts(self) -> Iterator[Verdict]:
        """For each press that has had its time."""
        while self._unjudged and self._now_s - self._unjudged[0][1] > ANSWER_S:
            control, time_s = self._unjudged.popleft()
            # What follows another input, pressed because this one did nothing, is not its doing.
            rescues_s = [s for c, s in self._unjudged if c is not control and s > time_s + CLEAN_S]
            verdict = self._judge(time_s, min([time_s + ANSWER_S, *rescues_s]))
            if verdict:
                self._answered_s = self._now_s
            others = (s - time_s for c, s in self._sent if c is not control)
            yield Verdict(control, verdict, not any(-0.1 < s < ALONE_S for s in others))

    def _judge(self, pressed_s: float, until_s: float) -> bool | None:
        """Whether the bird was lifted after a press or fell on; None for neither."""
        _, ys = self._path(pressed_s - 0.07, until_s)
        if not self._tracker or not self._geometry or len(ys) < 4:
            return None
        # Of a bird that hardly moves, only a rim may have been measured.
        height = max(self._geometry.bird_height, 2 * RISE * self.field.height)
        sent, until = (self._tick_at(s, self._geometry.frame_s) for s in (pressed_s, until_s))
        stopped = False
        for flap in self._tracker.flaps.flaps:
            if flap.tick < sent - 1.5:
                # A climb that had begun already is another press's.
                if flap.tick + len(flap.climb()) > sent - 1:
                    return None
            elif flap.tick + 1 < until:
                # A flap that only adds speed may do no more than check the fall. So does the floor.
                stopped |= (checks := flap.kink > LEAST_CHECK * height)
                climbs = sum(flap.climb(until + 1)) > height / 2
                if climbs or (checks and self._flew_on_slower(flap.tick, height)):
                    return True
        # Neither a press that began this life nor one that came too late has failed to lift it.
        _, earlier = self._path(pressed_s - CLEAN_S / 2, pressed_s)
        _, later = self._path(pressed_s + CLEAN_S / 2, until_s)
        was_falling = len(earlier) > 1 and earlier[-1] > earlier[0]
        fell_on = len(later) > 1 and later[-1] - later[0] > 0.5 * self._geometry.bird_height
        return False if was_falling and fell_on and not stopped else None

    def _flew_on_slower(self, tick: int, height: float) -> bool:
        """Uneven frames also put a kink in a fall, but leave it no slower."""
        turn_s = min(self._scenes, key=lambda scene: abs(scene.tick - tick)).time_s
        ends_s = turn_s - SPEED_S, turn_s, turn_s + SPEED_S, self._now_s
        paths = [self._path(*span_s) for span_s in pairwise(ends_s)]
        if any(len(ys) < 2 for _, ys in paths):
            return False
        before, after = ((ys[-1] - ys[0]) / (times_s[-1] - times_s[0]) for times_s, ys in paths[:2])
        return bool(after < SLOWER * before and np.ptp(paths[2][1]) > 0.3 * height)

    def _tick_at(self, time_s: float, frame_s: float) -> float:
        nearest = min(self._scenes, key=lambda scene: abs(scene.time_s - time_s))
        return nearest.tick + (time_s - nearest.time_s) / frame_s

    def finding(self, control: Control) -> Finding | None:
        """The game as far as it is known, once this input has clearly made the bird flap."""
        others_s = [press.time_s for sent, press in self._presses if sent is not control]
        # The fit would pair a press with the flap of another input that came to its rescue.
        own = [press for sent, press in self._presses if sent is control]
        fitted = self._fit(
            [p for p in own if not any(0 < s - p.time_s < LONGEST_DELAY_S for s in others_s)]
        )
        # The first climb may be from a menu, and the last may outlast the bird.
        picture = self._climbs[len(self._climbs) // 2] if self._climbs else None
        aim = self.gap.middle if self.gap else None
        return fitted and Finding(control, *fitted, picture, aim, self._sent[-1][1])

    def unprompted(self) -> Geometry | None:
        """The same where the presses are not known, so that each sharp turn stands for one."""
        geometry = self._geometry
        fitted = geometry and self._fit(
            implied_presses(self._scenes, geometry.frame_s, geometry.bird_height)
        )
        return fitted[0] if fitted else None

    def _fit(self, presses: list[Press]) -> tuple[Geometry, FlapFit] | None:
        geometry = self._geometry
        if not geometry or self._image is None or not (self._outlined or self._examinations > 1):
            return None
        trace = Trace(self._scenes, presses)
        fit = fit_flaps(trace, geometry.frame_s, geometry.bird_height)
        if not fit or fit.answered < max(ANSWERS_NEEDED, 0.6 * fit.checked):
            return None
        recent = [scene for scene in self._scenes if scene.time_s > self._measured_s]
        if len(recent) < SIGHTINGS:
            return None
        geometry = with_measured_bird(geometry, Trace(recent))
        # A bird that bobs in a menu can fall in with a few presses, but not rise far.
        ranged = np.ptp(np.quantile([s.bird.y for s in self._scenes if s.bird], [0.02, 0.98]))
        size = max(geometry.bird_width, geometry.bird_height, 2 * RISE * self.field.height)
        rise, least = -min(fit.flight), size / 2
        if fit.answered >= MANY_ANSWERS:
            # Where flaps add up, most only check a fall. A trail can mimic a few of those.
            rise = max(rise, -float(np.quantile(list(map(min, fit.arcs)), 0.25)))
            least = size / 3
        if rise < least or ranged < 1.3 * BOB * self.field.height:
            return None
        holds_bird = self.field.contains((round(geometry.bird_x), round(self.y)))
        geometry = replace(
            geometry,
            field=self.field if holds_bird else geometry.field,
            frame_s=self._frame_s,
            climb=opening_climb(fit.flight),
            # Whether it is cannot be told from so few flaps.
            additive=True,
        )
        return geometry, fit

    def _path(self, from_s: float, to_s: float) -> tuple[Floats, Floats]:
        """Times and heights since the last leap from one thing to another."""
        recent = takewhile(lambda scene: scene.time_s >= from_s, reversed(self._scenes))
        seen = [(s.time_s, s.bird.y) for s in recent if s.bird and s.time_s <= to_s][::-1]
        times_s, ys = np.array(seen).reshape(-1, 2).T
        longest = max(
            2 * self._geometry.bird_width if self._geometry else 0, 0.13 * self.field.height
        )
        leaps = np.flatnonzero(np.abs(np.diff(ys)) > longest)
        start = leaps[-1] + 1 if len(leaps) else 0
        return times_s[start:], ys[start:]

    def _follow_column(self) -> None:
        """Start tracking afresh if the survey now puts the bird elsewhere."""
        column, old, field = self._survey.bird_column(), self._geometry, self.field
        if column is None:
            return
        # A bird's tips are too thin to show in the survey.
        x, width = column.x, 1.25 * column.width
        frame_s = self._frame_s
        # What the survey sees moving and the tracker cannot find was measured wrongly.
        seen = bool(self._scenes) and self._now_s - self._scenes[-1].time_s < 0.1
        self._unseen = 0 if seen else self._unseen + column.active
        # Only a flight draws the search away, not a menu's bird that bobs or beats its wings.
        if old and column.span < max(1.5 * width, 2 * BOB * self.field.height):
            return
        # Counted at its display's rate, a slower game's path is full of holes.
        longest = 1.1 if self._is_slow else 1.3
        fits = old and field.is_like(old.field) and 0.75 < frame_s / old.frame_s < longest
        if old and fits and self._unseen < UNSEEN_LIMIT:
            strayed = abs(x - old.bird_x) + max(0, width - old.bird_width) * (not self._outlined)
            moved = strayed > (old.bird_width if self._outlined else 0.3 * width)
            if not moved or self._now_s - self._answered_s < 1.5:
                return
        # Whatever enters a field is new to its row too, and a bird needs room ahead.
        if field.right - 2 * width < x < field.right:
            return
        if old and self._outlined and seen and abs(x - old.bird_x) < old.bird_width / 2:
            # The column was right, and an outline is worth more than the survey's guess.
            self._tracker = None
            self._track(replace(old, field=field, frame_s=frame_s), outlined=True)
        else:
            self._track(Geometry(field, frame_s, x, width, 0.65 * width), outlined=False)

    def _outline_bird(self, image: Image) -> None:
        """The survey sees only part of some birds, and the trails of others."""
        old = self._geometry
        if not (old and self.is_flying() and self._scenes[-1].time_s == self._now_s):
            return
        self._sightings.append((image, self.y))
        if len(self._sightings) < SIGHTINGS:
            return
        box, self._sightings = measure_bird(self._sightings, old.bird_x), []
        self._examinations += 1
        if box is None:
            return
        x, self._outlined = box.left + box.width / 2, True
        # A bird that is taller than it is wide is diving.
        height, width = sorted(box[2:])
        if abs(x - old.bird_x) + abs(width - old.bird_width) / 2 > 0.15 * width:
            geometry = replace(old, bird_x=x, bird_width=width, bird_height=height)
            self._track(geometry, outlined=True)

    def _track(self, geometry: Geometry, outlined: bool) -> None:
        self._geometry, self._outlined, self._sightings = geometry, outlined, []
        self._examinations = self._unseen = 0
        if self._tracker and outlined:
            self._tracker.resize_bird(geometry)
            self._measured_s = self._now_s
        else:
            self._tracker, self._scenes, self._presses = Tracker(geometry), [], []


def with_measured_bird(geometry: Geometry, trace: Trace) -> Geometry:
    offset = statistics.mode(scene.column_offset for scene in trace.scenes)
    geometry = replace(geometry, bird_x=geometry.bird_x + offset)
    seen = [scene.bird for scene in trace.scenes if scene.bird and scene.column_offset == offset]
    # Of a bird at rest, only the wing may show.
    birds = [bird for before, bird in pairwise(seen) if bird.y != before.y] or seen
    usual = np.median([bird.height for bird in birds])
    birds = [bird for bird in birds if bird.height > 0.65 * usual]
    # A turned bird looks taller than it is, and some games draw it off centre.
    level_height = np.quantile([bird.height for bird in birds], 0.15, method="lower")
    level = [(b.x, b.width, b.height) for b in birds if 0.85 <= b.height / level_height < 1.05]
    x, width, height = np.median(level, axis=0).tolist()
    # A bird that has grown only at the back has taken in its trail.
    right = x + width / 2
    grown = max(0, right - geometry.bird_x - geometry.bird_width / 2) + 0.07 * geometry.bird_width
    width = min(width, right - (geometry.bird_x - geometry.bird_width / 2 - grown))
    return replace(geometry, bird_x=right - width / 2, bird_width=width, bird_height=height)
