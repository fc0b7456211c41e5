"""Counts the game's ticks, while its frame rate and its scroll speed drift."""

import statistics
from collections import deque

from vision.perception.strides import DRIFT, PUNCTUAL, Strides

RECENT, FEW = 48, 12
# The share of its earliness that a picture hands on to the next.
KEPT = 0.9
# A picture this near the next tick is of it. By rounding alone, long and short frames in turn
# could count as two ticks and none, which loses every other picture.
SLACK = 0.7


class Pace:
    """A tick is a frame of the game as it was measured. `grain` is the scroll's rounding."""

    def __init__(self, frame_s: float, scroll: float | None, grain: int) -> None:
        self._nominal_s, self._nominal_scroll, self._grain = frame_s, scroll, grain
        # Of a frame as the game draws them now.
        self._period_s, self._stride, self._goes_by_clock = frame_s, scroll, False
        self._picture_s: float | None = None
        self._halted, self._was_unknown = 0.0, False
        # How far the latest picture is past its tick, in a game whose frames are not whole ticks.
        self.fraction = 0.0
        # How far ahead of the clock the pictures are, in frames. Those of a game that is slower
        # than its display come a little early, until one stays up for twice as long.
        self._early = 0.0
        self._recent: deque[tuple[float, float]] = deque(maxlen=RECENT)
        self._unstudied, self._enough = 0, RECENT if scroll else 2 * FEW
        # Frames that the scroll has lately shown beyond those that the clock has had time for.
        self._lead = 0.0
        # How many frames the pipes have stood still before each of their latest moves.
        self._halts = deque([0.0], maxlen=FEW)

    @property
    def scroll(self) -> float | None:
        return self._stride

    @property
    def arrears(self) -> tuple[float, float]:
        """How far pipes on a timer of their own are behind an even scroll: now, and at the most."""
        most, stride = statistics.median_low(self._halts), self._stride or 0
        most *= most * stride > self._grain
        return stride * min(self._halted, most), stride * most

    def is_regular(self, shift: int | None) -> bool:
        """Whether this is the scroll of one frame, in a game whose every frame is one tick."""
        usual = shift is None or abs(shift - (self._stride or 0)) <= self._grain
        return usual and shift != 0 and not self._goes_by_clock and bool(self._stride)

    def is_due(self, time_s: float) -> bool:
        """Whether a picture at this time is surely of the frame after the last."""
        return abs((time_s - (self._picture_s or 0)) / self._period_s - 1) < PUNCTUAL

    def count(self, time_s: float, shift: int | None) -> int:
        """Ticks since the last picture.

        The clock cannot tell a stalled game from a stalled bot. The scroll can, so it has the
        last word wherever the two disagree by more than rounding. But frames cannot keep coming
        sooner than the clock allows, so a scroll that does is a faster one. In a game that goes by
        the clock, a frame is as much of a tick as it has scrolled.
        """
        elapsed_s = time_s - (time_s if self._picture_s is None else self._picture_s)
        self._picture_s = time_s
        due = elapsed_s / self._period_s - self._early
        frames: float = due if self._goes_by_clock else max(1, round(due))
        self._early = KEPT * min(max(frames - due, 0), 1)
        # Pipes may have stood unnoticed for some frames, and then their move is not of one.
        was_unknown, self._was_unknown = self._was_unknown, shift is None
        shift = None if shift and was_unknown else shift
        if shift and self._stride:
            self._halts.append(self._halted)
            travel = shift - self._halted * self._stride
            # Pipes that move in jumps say nothing of a single frame.
            usual = statistics.median_low(self._halts)
            jumps = usual * self._stride > self._grain
            if not jumps and self._goes_by_clock:
                frames = travel / self._stride
            elif not jumps and abs(travel - frames * self._stride) > self._grain:
                frames = self._settle(frames, elapsed_s, travel, self._stride)
            else:
                self._lead /= 2
            if (
                0 < self._halted <= 2 * usual
                if jumps
                else self._halted * self._stride <= self._grain
            ):
                pictures = self._halted + 1
                self._recent.extend([(elapsed_s, shift / pictures)] * round(pictures))
                self._unstudied += 1
        elif shift == 0 and not self._stride:
            self._recent.clear()
        elif shift and not self._halted:
            self._recent.append((elapsed_s, shift))
            self._unstudied += 1
        # The next shift will be measured across these frames too.
        self._halted = self._halted + frames if shift == 0 else 0
        if not self._goes_by_clock:
            self.fraction = 0.0
            return round(frames)
        # Pipes that have paused would take back ticks that the bird has flown.
        elapsed = self.fraction + max(frames, 0)
        ticks = 1 if abs(elapsed - 1) < SLACK else max(round(elapsed), 0)
        self.fraction = elapsed - ticks
        return ticks

    def _settle(self, due: float, elapsed_s: float, travel: float, stride: float) -> float:
        """The frames that have passed, where the scroll is not that of those that were due."""
        shown, excess = max(1, round(travel / stride)), travel / stride - elapsed_s / self._period_s
        if shown == due or abs(excess) < PUNCTUAL:
            self._lead /= 2
        elif shown < due or self._lead < 0.5:
            self._lead += shown - due
        else:
            self._stride, self._lead = travel / due, 0
            # One stride is a rough measure, so the next few are studied without the old ones.
            self._recent.clear()
            self._unstudied, self._enough = 0, FEW
            return due
        return shown

    def study(self) -> None:
        if self._unstudied < FEW or len(self._recent) < self._enough:
            return
        self._unstudied = 0
        seen, frame_s = Strides(self._recent, self._grain), self._nominal_s
        # The clock alone will do to measure a game by, unless its strides are odd.
        if not self._nominal_scroll and seen.are_odd(frame_s):
            self._nominal_scroll = seen.speed * frame_s
        if not (nominal := self._nominal_scroll):
            return
        self._goes_by_clock = seen.go_by_clock(frame_s, nominal)
        self._period_s, stride = (
            (frame_s, seen.speed * frame_s) if self._goes_by_clock else (seen.period_s, seen.stride)
        )
        self._stride = stride if abs(stride / nominal - 1) > DRIFT else nominal
