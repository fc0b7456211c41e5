"""Learns the flap and the way back from death by watching a person play."""

import math
from collections.abc import Callable

from calibration.control.inputs import Control, Spot, Step, UserInput
from calibration.control.restart import MOST_STEPS
from calibration.control.rig import Rig
from calibration.measuring.bird_search import BirdSearch, Finding
from calibration.measuring.failure import CalibrationFailed, Stage
from calibration.measuring.procedure import Hints
from vision.perception import menus
from vision.perception.tracker import Tracker
from vision.picture import Image
from vision.scene import Phase

RESTARTS_WANTED = 2
# The person has gone if nothing is pressed for the first of these, and let go after the second.
IDLE_LIMIT_S, LET_GO_S = 60.0, 2.0
# A death is noticed up to this late, and a quick player has pressed something by then.
NOTICE_S = 1.2
SAME_PLACE = 0.06


class Demonstration:
    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._steps: list[tuple[float, Step]] = []
        self._pressed_s = rig.now()
        self._before: Image | None = None

    def learn(self, report: Callable[[Stage], None]) -> Hints:
        self._rig.guard.look_on()
        report(Stage.WATCHING_FLAP)
        finding, opening = self._watch_flaps()
        report(Stage.WATCHING_RESTART)
        first, second = self._watch_restarts(finding)
        report(Stage.HANDOVER)
        while self._rig.now() - self._pressed_s < LET_GO_S:
            self._rig.next_frame()
            self._note(Stage.HANDOVER)
        self._rig.guard.take_over(finding.geometry.field)
        # What was pressed in only one of two restarts was not needed.
        needed = [step for step in second if any(self._same(step, other) for other in first)]
        steps: list[Step] = []
        for step in (*needed, *opening):
            # Where clicks flap, one on plain scenery was a flap.
            plain = isinstance(step, Spot) and len(set(step.looks)) <= 2
            flap = step is finding.flap or (plain and finding.flap is Control.CLICK)
            if not flap and not any(self._same(step, other) for other in steps):
                steps.append(step)
        return Hints(finding.flap, (*steps[:MOST_STEPS], finding.flap))

    def _watch_flaps(self) -> tuple[Finding, list[Step]]:
        """The flap, and what was pressed before the bird first answered one."""
        search, first_answer_s = BirdSearch(self._rig.camera.bounds), math.inf
        while True:
            frame = self._rig.next_frame()
            search.see(frame)
            for noted in self._note(Stage.WATCHING_FLAP):
                assert noted.control
                search.pressed(noted.control, noted.time_s)
            for control, answered, _ in search.verdicts():
                if answered:
                    first_answer_s = min(first_answer_s, frame.time_s)
                    if finding := search.finding(control):
                        return finding, self._between(-math.inf, first_answer_s)
            search.study(frame)

    def _watch_restarts(self, finding: Finding) -> list[list[Step]]:
        tracker, died_s = Tracker(finding.geometry), None
        restarts: list[list[Step]] = []
        while len(restarts) < RESTARTS_WANTED:
            scene = tracker.see(self._rig.next_frame())
            tracker.study()
            self._note(Stage.WATCHING_RESTART)
            if scene.ending:
                died_s = scene.time_s - NOTICE_S
            elif died_s is not None and scene.phase is Phase.PLAYING:
                restarts.append(self._between(died_s, scene.time_s))
                died_s = None
        return restarts

    def _note(self, stage: Stage) -> list[UserInput]:
        heard = self._rig.guard.heard
        presses = [heard.popleft() for _ in range(len(heard))]
        for time_s, control, point in presses:
            assert control
            step: Step = control
            if point and self._before is not None:
                step = Spot.at(point, menus.thumbnail(self._before, point))
            self._steps.append((time_s, step))
            self._pressed_s = time_s
        # The newest picture may show what a click did rather than what it was aimed at.
        self._before = self._rig.camera.latest
        if self._rig.now() - self._pressed_s > IDLE_LIMIT_S:
            raise CalibrationFailed(
                stage,
                f"nothing was pressed in the game for {IDLE_LIMIT_S:.0f} s",
                "Run the command again, and play three short lives with a letter, an arrow, "
                "Space, Enter or the left button",
            )
        return presses

    def _between(self, from_s: float, to_s: float) -> list[Step]:
        return [step for time_s, step in self._steps if from_s <= time_s <= to_s]

    def _same(self, first: Step, second: Step) -> bool:
        if isinstance(first, Spot) and isinstance(second, Spot):
            (x, y), (other_x, other_y) = first.point, second.point
            # Buttons are wider than they are tall.
            apart = math.hypot((x - other_x) / 3, y - other_y)
            return apart < SAME_PLACE * self._rig.camera.bounds.height
        return first == second
