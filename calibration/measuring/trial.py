"""Trial flights under a simple rule, which gather what the fits need."""

import math
from collections.abc import Callable
from itertools import pairwise

from calibration.control.restart import RESTART_LIMIT_S, Restarter
from calibration.control.rig import HOLD_S, Rig
from calibration.control.sights import Sight
from calibration.estimation.fitting import Press, Trace
from calibration.measuring.bird_search import Finding
from calibration.measuring.failure import CalibrationFailed, Stage, require_sight
from calibration.model.physics import opening_climb
from vision.capture.camera import Frame
from vision.perception.flaps import CLEAR_CLIMB
from vision.perception.motion import FieldSurvey
from vision.perception.tracker import Tracker
from vision.picture import Image
from vision.scene import Gap, Phase, Scene

SHORTEST_HOLD_S = 0.02
UNANSWERED_LIMIT, HOPELESS = 2, 14
# A hold that has been answered this often is long enough. Presses that fail then met a dead bird.
PROVEN_HOLD = 6
COAST_S = 0.25
# A rise counts once two of the latest so many flaps have come within that share of each other.
LATEST_FLAPS, SAME_RISE = 5, 0.9
# A bird that flies among pipes for this long is alive, so its flap was measured wrongly.
UNRECOGNISED_LIMIT_S = 4.0
DOUBLES, DOUBLE_S = 3, 0.12
# A bird in the air is taken over within the first of these, unless it is lost for the second.
TAKE_OVER_S, UNSEEN_S = 1.5, 0.25


class HardlyFlown(CalibrationFailed):
    """No flight has been measured yet, so the probe may have taken the wrong bird or flap."""


def hold_for(frame_s: float, at_least_s: float) -> float:
    """Whole frames and a quarter, so that a game sees each press for the same number of ticks."""
    return (math.ceil(at_least_s / frame_s - 0.25) + 0.25) * frame_s


class TrialFlights:
    def __init__(
        self, rig: Rig, finding: Finding, restarter: Restarter, report: Callable[[Stage], None]
    ) -> None:
        self._rig, self._finding, self._report = rig, finding, report
        self._geometry = geometry = finding.geometry
        self._rise = self._least_rise = -min(finding.fit.flight)
        # From a press until its climb can be recognised.
        self._showing_s = finding.fit.delay_s.value + len(geometry.climb) * geometry.frame_s
        self._tracker = Tracker(geometry)
        self.survey = FieldSurvey(geometry.field)
        self.trace = Trace()
        self.hold_s = hold_for(geometry.frame_s, max(geometry.frame_s, SHORTEST_HOLD_S))
        self._restarter = restarter
        restarter.field, restarter.in_play = geometry.field, finding.picture
        # The lowest that the bird has reached at all, and since it was last left to fall.
        self.lowest_bird = self.fell_to = 0.0
        # Whether the known steps have led back from the latest death with no help.
        self.way_back_proven = self._has_died = self._has_revived = False
        # The picture that shows the most, with its scene.
        self.sample: tuple[Image, Scene] | None = None
        self._pipe_width = math.inf
        self.next_gap: Gap | None = None
        self._speed, self._aim = (
            0.0,
            finding.aim or geometry.field.top + 0.45 * geometry.field.height,
        )
        self._pressed_s, self._pressed_tick, self._unanswered = finding.pressed_s, 0, 0
        self._pressed_at: Image | None = None
        self._answers = 0
        self._doubles, self._doubled_s = 0, -math.inf
        self._stage = Stage.PIPES
        self._frame = rig.next_frame()
        self.scene = self._tracker.see(self._frame)

    def enter(self, stage: Stage) -> None:
        self._stage = stage
        self._report(stage)

    def recognise(self, flight: tuple[float, ...]) -> None:
        """Know later lives by a better fit, unless the first has already found one after a death.

        The first few flaps may have been seen badly, but a later fit may be of several added up.
        """
        if not self._has_revived:
            self._tracker.expect_climb(opening_climb(flight))

    def take_over(self) -> None:
        """Of a bird that is in the air, and may be in a gap. Its next flap shows it to be alive."""
        started_s = seen_s = self._rig.now()
        while self._rig.now() < min(started_s + TAKE_OVER_S, seen_s + UNSEEN_S):
            if (scene := self.advance()).phase is Phase.PLAYING:
                self._restarter.arrived()
                return
            if scene.fresh and scene.bird:
                seen_s = scene.time_s
            self.steer()

    def take_off(self) -> None:
        """Get a life going, by another way if the known one fails."""
        restarter, until_s = self._restarter, self._rig.now() + RESTART_LIMIT_S
        geometry, unrecognised_s = self._geometry, 0.0
        while self._rig.now() < until_s:
            if unrecognised_s > UNRECOGNISED_LIMIT_S and self._stage is Stage.PIPES:
                raise CalibrationFailed(
                    Stage.PIPES, "the bird flew, but not as its first flaps did", "Try again"
                )
            if self.advance().phase is Phase.PLAYING:
                enough = restarter.arrived()
                self.way_back_proven, self._has_revived = enough and self._has_died, self._has_died
                return
            restarter.advance(self._frame, self.scene)
            if self.scene.fresh and self.scene.bird and self.scene.gaps:
                flying = abs(self._speed) / geometry.frame_s > 2 * geometry.bird_height
                unrecognised_s += flying * geometry.frame_s
        raise (HardlyFlown if self._stage is Stage.PIPES else CalibrationFailed)(
            Stage.RESTART,
            "no flap, restart key or button started a new life",
            "Show how it is done with `flappybot calibrate --watch`. If the game exits when the "
            "bird dies, start it with --launch",
        )

    def fly(self, longest_s: float, up_to: float | None = None) -> None:
        """Aim at the gaps, or climb to within a flap of `up_to`. Stops early if the life ends."""
        until_s = self._rig.now() + longest_s
        while self._rig.now() < until_s and (scene := self.advance()).phase is Phase.PLAYING:
            if not scene.fresh or not scene.bird:
                continue
            highest = self._geometry.field.top + self._rise
            if up_to is not None and scene.bird.y < max(up_to, highest) + self._rise:
                return
            self.steer(up_to)

    def steer(self, aim: float | None = None) -> bool:
        """Flap if the latest scene calls for it, and say whether a flap was sent."""
        scene, before_s = self.scene, self._pressed_s
        if not scene.fresh or not scene.bird:
            return False
        self._aim_at_next_gap(scene)
        self._aim = self._aim if aim is None else aim
        since_s = scene.time_s - self._pressed_s
        if self._is_low(scene.bird.y) and since_s > self._showing_s:
            self._flap()
        elif 0 < since_s - DOUBLE_S < 2 * self._geometry.frame_s and self._may_double(scene):
            self._doubles, self._doubled_s = self._doubles + 1, scene.time_s
            self._flap()
            self._unanswered = 0
        return self._pressed_s > before_s

    def _aim_at_next_gap(self, scene: Scene) -> None:
        behind = self._geometry.bird_x - self._geometry.bird_width / 2
        # Scenery can pass for half a pair, until the pipes have been measured.
        ahead = [
            gap
            for gap in scene.gaps
            if gap.right > behind and (gap.paired or gap.right - gap.left > self._pipe_width * 0.8)
        ]
        self._pipe_width = next((g.right - g.left for g in ahead if g.paired), self._pipe_width)
        self.next_gap = ahead[0] if ahead else None
        if ahead:
            self._aim = ahead[0].middle

    def _note_rise(self) -> None:
        """The first flaps may have been cut short by the next press, or weakened by a dive."""
        latest = list(self._tracker.flaps.flaps)[-LATEST_FLAPS:]
        rises = sorted(flap.rise for flap in latest if flap.is_sharp and flap.has_peaked)
        repeated = [low for low, high in pairwise(rises) if low > SAME_RISE * high]
        self._rise = max([self._least_rise, *repeated])

    def _notice_answer(self) -> None:
        """To the last press, as the next is due."""
        flaps, sent = self._tracker.flaps.flaps, self._pressed_tick
        least = CLEAR_CLIMB * self._geometry.bird_height
        since = [flap for flap in flaps if flap.tick >= sent]
        # The ground also checks a fall. Only a flap proves a picture one of play.
        if any(flap.is_timed and (flap.is_sharp or flap.rise > least) for flap in since):
            self._unanswered, self._restarter.in_play = 0, self._pressed_at
        # Flaps that follow each other closely may merge into one climb.
        elif any(sum(flap.climb()) > sum(flap.climb(sent + 1)) for flap in flaps):
            self._unanswered = 0

    def _is_low(self, y: float) -> bool:
        geometry, speed_px_s = self._geometry, self._speed / self._geometry.frame_s
        # A flap from this line centres the arc on the aim, and keeps it off the ceiling.
        line = max(
            self._aim + self._rise / 2, geometry.field.top + 1.2 * self._rise + geometry.bird_height
        )
        # Flaps that add up would send a bird that is already fast far past the line.
        coasting = speed_px_s < 0 and y + COAST_S * speed_px_s < line
        return y + self._finding.fit.delay_s.value * speed_px_s > line and not coasting

    def _may_double(self, scene: Scene) -> bool:
        """A flap on the heels of another shows cooldowns and flaps that add up, but needs room."""
        assert scene.bird is not None
        field = self._geometry.field
        clear = all(gap.left > (scene.bird.x + field.right) / 2 for gap in scene.gaps)
        room = scene.bird.y - field.top > 3 * self._rise + scene.bird.height
        return clear and room and self._doubles < DOUBLES and scene.time_s > self._doubled_s + 0.5

    def _flap(self) -> None:
        """The hold starts as short as a frame allows, and grows while presses go unanswered."""
        if self._unanswered:
            self._notice_answer()
            self._answers += not self._unanswered
        if self._unanswered >= HOPELESS:
            raise CalibrationFailed(
                Stage.PIPES,
                "the bird stopped answering",
                "Name the flap with --flap, and try again",
            )
        is_doubted = self._unanswered >= UNANSWERED_LIMIT and self._answers < PROVEN_HOLD
        if is_doubted and self.hold_s < HOLD_S:
            self.hold_s = hold_for(self._geometry.frame_s, min(1.8 * self.hold_s, HOLD_S))
            self._unanswered = self._answers = 0
            # The delay may depend on the hold.
            self.trace.presses.clear()
        if self._rig.press(self._finding.flap, self.hold_s):
            self._pressed_s, self._unanswered = self._rig.now(), self._unanswered + 1
            self._pressed_at, self._pressed_tick = self._frame.image, self.scene.tick
            self.trace.presses.append(Press(self.scene.tick, self._pressed_s))

    def fall(self, longest_s: float) -> bool:
        """Press nothing until the bird is dead; say whether it died in time."""
        until_s, self.fell_to = self._rig.now() + longest_s, 0.0
        while self.scene.phase is Phase.PLAYING and self._rig.now() < until_s:
            self.advance()
        return self.scene.phase is not Phase.PLAYING

    def advance(self) -> Scene:
        self.study()
        return self.see(self._rig.next_frame())

    def study(self) -> None:
        self._tracker.study()
        self._note_rise()
        if (image := self._frame.image) is not None:
            geometry = self._geometry
            self._rig.sights.note(
                Sight(self.scene.time_s, image, geometry.field, self.scene, geometry)
            )

    def see(self, frame: Frame) -> Scene:
        self._frame = require_sight(frame)
        before, scene = self.scene, self._tracker.see(frame)
        self.scene = scene
        playing = scene.phase is Phase.PLAYING
        self._has_died |= scene.ending is not None
        self.trace.add(scene, alive=playing)
        if frame.image is None or not scene.bird:
            return scene
        if before.bird and scene.fresh:
            self._speed = (scene.bird.y - before.bird.y) / (scene.tick - before.tick)
        if playing:
            self.survey.add(frame.image, scene)
            self.fell_to = max(self.fell_to, scene.bird.y + self._geometry.bird_height / 2)
            self.lowest_bird = max(self.lowest_bird, self.fell_to)
            whole = scene.gaps and scene.gaps[-1].left < 0.7 * self._geometry.field.right
            if self.sample is None or (whole and len(scene.gaps) > len(self.sample[1].gaps)):
                self.sample = frame.image, scene
        return scene
