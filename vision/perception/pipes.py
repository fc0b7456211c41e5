"""Follows the obstacles in view, and measures the scroll by them. Lengths are window pixels."""

import math
import statistics
from dataclasses import dataclass, replace
from functools import partial

from vision.perception.openings import find_openings
from vision.perception.pipe import LEAST_FIT, NARROWEST, Moves, Pipe, Uprights
from vision.perception.view import Listener, View, strip_of
from vision.picture import Image, Rect
from vision.scene import Gap, Geometry

# Until the scroll is measured, in field heights a second.
FASTEST_SCROLL = 2.0
# Scenery stands still or falls behind. An obstacle has moved this far, at that share of the pace.
LEAST_TRAVEL, LEAST_PACE = 3, 0.7
# What has not moved for this long is forgotten, as is what the network has missed that often.
STANDSTILL_S, MOST_MISSES = 0.25, 4
# A pipe is sought at most this far ahead at a speed above the one measured.
BRIEF_S = 0.07
# One that stands has been found and forgotten again within this long.
STANDING_S = 0.7
# A pipe behind the bird speaks for the scroll alone only if it fits this well.
SURE_FIT = 0.8
# The entrance holds an obstacle for this long, though that share of the field be off the screen.
ENTERING_S, OFF_SCREEN = 0.35, 0.1


@dataclass
class _Then:
    """How things stood in the picture that the network is labelling, and what has moved since."""

    time_s: float
    uprights: Uprights
    moves: dict[Pipe, Moves]
    lead_travel: int = 0
    due_travel: float = 0


class PipeTracker:
    def __init__(self, geometry: Geometry) -> None:
        self._geometry, field = geometry, geometry.field
        self._speed: float | None = None
        self._pipes: list[Pipe] = []
        self._uprights: Uprights | None = None
        self._then: _Then | None = None
        self._entered, self._picture_s = 0, 0.0
        self.gaps: tuple[Gap, ...] = ()
        self._stood_s = -math.inf
        # Where obstacles come in, and whether one may have got past there unseen.
        self.entrance, self._may_have_missed = field, True
        # In some games they appear in the middle of the field instead.
        self._have_come_in = False
        # How long they take from there to the bird.
        self.warning_s, self.tempo = math.inf, 1.0
        self.keep_pace(geometry.scroll_per_frame)

    def keep_pace(self, scroll: float | None) -> None:
        """With this scroll a frame, which some games raise far above the one measured."""
        geometry, field = self._geometry, self._geometry.field
        if not (scroll and geometry.scroll_per_frame):
            return
        scroll = max(scroll, geometry.scroll_per_frame)
        self._speed = scroll / geometry.frame_s
        self.tempo = replace(geometry, scroll_per_frame=scroll).tempo
        if geometry.pipe_width:
            self.warning_s = self.tempo * (field.right - geometry.bird_x) / self._speed
            travel = ENTERING_S * self._speed / self.tempo
            width = geometry.pipe_width + travel + OFF_SCREEN * field.width
            self.entrance = strip_of(field, field.right - width, field.right)

    @property
    def is_unsure(self) -> bool:
        """Whether an obstacle may be in the field that has not been seen at the entrance."""
        return self._may_have_missed or not self._have_come_in

    @property
    def are_standing(self) -> bool:
        """Whether a pair has lately been seen that never moved."""
        return self._picture_s - self._stood_s < STANDING_S

    @property
    def is_reading(self) -> bool:
        """Whether an obstacle in the entrance has yet to be proved, or can now be measured."""
        return any(
            not pipe.number or pipe.span[1] < self.entrance.right
            for pipe in self._pipes
            if not pipe.is_settled and _is_within(pipe, self.entrance)
        )

    def follow(self, image: Image, time_s: float) -> int | None:
        """Move the pipes on. Returns the scroll, or None if no pipe showed it."""
        self._uprights = Uprights(image, self._geometry.field)
        if time_s - self._picture_s > STANDSTILL_S:
            self._may_have_missed = True
            self._stood_s = time_s if self.are_standing else -math.inf
        due = min(
            self._geometry.scroll_per_frame or 0, (self._speed or 0) * (time_s - self._picture_s)
        )
        self._picture_s, shifts, expected = time_s, {}, False
        ahead = [pipe for pipe in self._pipes if pipe.span[1] > self._geometry.bird_x]
        # One that is leaving shows the scroll less well.
        for pipe in ahead if any(pipe.number for pipe in ahead) else self._pipes:
            if found := self._find(pipe):
                # Behind the bird, it may already have left a field whose edge is not yet known.
                expected |= (
                    bool(pipe.number) and pipe.is_whole and pipe.span[1] > self._geometry.bird_x
                )
                if found[1] > LEAST_FIT:
                    shifts[pipe] = found[0]
        proven = [shift for pipe, shift in shifts.items() if pipe.number]
        usual = statistics.median_high(proven or [0])
        # Each is rounded in its own way, so the longer of two on every frame would add up to more.
        scroll = next((shift for shift in proven if shift and abs(shift - usual) <= 1), usual)
        if scroll and not self._nearest_fits(shifts):
            shifts, scroll = {}, 0
        if expected and not shifts and (scroll := self._scroll_behind()):
            self._may_have_missed = True
            for pipe in ahead:
                pipe.doubt()
        fastest = max(shifts.values(), default=0)
        for pipe in self._pipes:
            # One that is leaving may be alone in the field, with too little of it left to match.
            is_leaving = pipe.number and pipe.span[0] < self._geometry.bird_x
            supposed = pipe.coasted(time_s) if is_leaving and not (proven or expected) else scroll
            if shift := shifts.get(pipe, supposed):
                pipe.travel, pipe.moved_s = pipe.travel + shift, time_s
                pipe.seen_travel += shifts.get(pipe, 0)
                pipe.follow_lips(image)
        for mover in filter(None, [*self._pipes, self._then]):
            mover.lead_travel += fastest
            mover.due_travel += due
        self._review(time_s)
        return scroll if scroll or expected else None

    def _find(self, pipe: Pipe) -> tuple[int, float] | None:
        assert self._uprights
        geometry, field = self._geometry, self._geometry.field
        speed = 1.5 * (geometry.scroll_per_frame or 0) / geometry.frame_s
        # A late frame can be followed at once by the next.
        since_s = self._picture_s - pipe.moved_s + 0.03
        # A raised speed counts only briefly, since a pipe that has halted soon matches its own
        # other side if it is sought far.
        raised = 1.5 * (self._speed or 0) * min(since_s, BRIEF_S)
        most = round(max((speed or FASTEST_SCROLL * field.height) * since_s, raised)) + 2
        most = min(most, field.width // 2)
        # The further it is sought, the less of it is compared. So it is first sought nearby.
        if pipe.span[1] > self._geometry.bird_x and 0 < (room := pipe.room(self._uprights)) < most:
            if (found := pipe.find(self._uprights, room)) and found[1] > SURE_FIT:
                return found
        return pipe.find(self._uprights, most)

    def _scroll_behind(self) -> int:
        """For when those ahead have changed their looks. A restart leaves none behind either."""
        behind = (p for p in self._pipes if p.number and p.span[1] <= self._geometry.bird_x)
        found = filter(None, map(self._find, behind))
        return next((shift for shift, fit in found if fit > SURE_FIT), 0)

    def _nearest_fits(self, shifts: dict[Pipe, int]) -> bool:
        """After a restart, a new pipe can pass for an old one, but most have gone."""
        ahead = [p for p in self._pipes if p.edges.is_exact and p.span[0] > self._geometry.bird_x]
        return 2 * sum(pipe in shifts for pipe in ahead) >= len(ahead)

    def _review(self, time_s: float) -> None:
        kept = []
        for pipe in self._pipes:
            keeps_pace = pipe.travel >= LEAST_PACE * pipe.lead_travel - 1
            if time_s - pipe.moved_s > STANDSTILL_S or pipe.misses >= MOST_MISSES or not keeps_pace:
                stands = not pipe.lead_travel and pipe.edges.is_paired and pipe.edges.is_exact
                self._stood_s = time_s if stands else self._stood_s
                self._may_have_missed |= bool(pipe.number) or stands
            elif pipe.span[1] > self._geometry.field.left:
                kept.append(pipe)
                if not pipe.number and _has_proved(pipe):
                    pipe.number = self._entered = self._entered + 1
                    self._have_come_in |= _is_within(pipe, self.entrance)
        self._pipes = kept
        self.gaps = tuple(gap for pipe in kept if pipe.number and (gap := self._gap(pipe)))

    def _gap(self, pipe: Pipe) -> Gap | None:
        geometry, edges = self._geometry, pipe.edges
        (left, right, top, bottom, _), width = edges, geometry.pipe_width or 0
        right = right if pipe.is_whole else left + width
        # A tower or a cloud is told from half a pair by its width and edges. Neither hangs down.
        hangs = math.isfinite(top) and pipe.is_whole and NARROWEST * (right - left) < width
        is_half = (edges.is_exact or hangs) and right - left > NARROWEST * width
        if right <= left or not (edges.is_paired or is_half):
            return None
        top = max(top, geometry.field.top)
        bottom = min(bottom, geometry.floor or geometry.field.bottom)
        return Gap(pipe.number, left, right, top, bottom, edges.is_paired) if top < bottom else None

    def listener(self) -> Listener:
        """For the network's answer about the latest picture."""
        assert self._uprights
        moves = {pipe: pipe.moves for pipe in self._pipes}
        self._then = _Then(self._picture_s, self._uprights, moves)
        return partial(self._study, self._then)

    def _study(self, then: _Then, view: View) -> None:
        """Take up new obstacles, and refine the others."""
        geometry, moves = self._geometry, then.moves
        is_recent = self._picture_s - then.time_s < STANDSTILL_S
        self._may_have_missed &= not (is_recent and view.area == geometry.field)
        spans = {pipe: pipe.span_at(moves[pipe].travel) for pipe in self._pipes}
        unseen = list(spans)
        for opening in find_openings(view, 1.5 * geometry.bird_height, geometry.pipe_width):
            left, right = opening.span
            known = [pipe for pipe, span in spans.items() if span[0] < right and left < span[1]]
            if not known and left > geometry.bird_x:
                self._pipes.append(pipe := Pipe(then.time_s, geometry.pipe_width or 0))
                pipe.read(opening, then.uprights, Moves())
                spans[pipe] = pipe.span
                self._catch_up(pipe, then)
            # Of one that is seen in pieces, the first has its left side.
            elif known and known[0] in unseen:
                unseen.remove(known[0])
                known[0].read(opening, then.uprights, moves[known[0]])
                self._pipes = [
                    pipe for pipe in self._pipes if pipe not in known[1:] or pipe.is_settled
                ]
        for pipe in unseen:
            pipe.misses += not pipe.is_settled and _is_within(pipe, view.area)
        self._pipes.sort(key=lambda pipe: pipe.span)

    def _catch_up(self, pipe: Pipe, then: _Then) -> None:
        shift, fit = self._find(pipe) or (0, 0)
        pipe.lead_travel, pipe.due_travel = then.lead_travel, then.due_travel
        pipe.seen_travel = shift if fit > LEAST_FIT else 0
        pipe.travel = shift if fit > LEAST_FIT else then.lead_travel
        if pipe.travel:
            pipe.moved_s = self._picture_s


def _is_within(pipe: Pipe, area: Rect) -> bool:
    return area.left < pipe.span[0] < area.right


def _has_proved(pipe: Pipe) -> bool:
    # A plain pair need not go at the measured speed, which a game may change.
    if pipe.edges.is_paired and pipe.edges.is_straight:
        return pipe.seen_travel >= LEAST_TRAVEL
    # The network can take clouds and hills for a cave, but seldom twice running.
    least = max(LEAST_TRAVEL, LEAST_PACE * pipe.due_travel)
    return pipe.sightings > 1 and pipe.seen_travel >= least
