"""Finds, and then repeats, the steps that lead from any screen back to play."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np

from calibration.control.attempt import PATIENCE_S, THUMBNAIL, Attempt
from calibration.control.inputs import FLAP_CONTROLS, Control, Spot, Step
from calibration.control.rig import HOLD_S, Rig
from vision.capture.camera import Frame
from vision.perception import menus
from vision.perception.motion import BOB
from vision.perception.prompts import named_controls
from vision.perception.view import View
from vision.picture import Image, Rect, runs
from vision.scene import Bird, Scene

# Time for a step to show its effect, yet too little for a bird that it set falling to land.
STEP_S = 0.3
RESTART_KEYS = (Control.ENTER, Control.R, Control.SPACE)
# Something that keeps moving for this long is not a bird about to be recognised.
LONGEST_STIR_S = 1.5
# A screen that has ignored a step for this long is not merely locked.
LOCK_S = 3.0
# A countdown changes the picture at least this often.
COUNT_S = 1.2
# On a screen that keeps changing, a reload waits this long.
RELOAD_AFTER_S = 12.0
RESTART_LIMIT_S = 30.0
# In many clones, a life's timers add pipes to the next unless they get this long to run out.
REST_S = 3.5
# One flap a step drives some birds out of sight before they are seen, and half as many let others
# fall. Each pace is kept until it has brought no life for this long.
PACE_S = 6.0
MOST_STEPS = 12
# With no life between them.
MOST_RELAUNCHES = 2


class Restarter:
    """Presses the known steps, and searches for others when they fail, the safest first.

    Call `advance` on every frame with no life in progress, and `arrived` once there is one.
    """

    def __init__(self, rig: Rig, flap: Control, steps: Sequence[Step] = ()) -> None:
        self._rig, self.flap = rig, flap
        # Empty until some way has worked.
        self.steps = tuple(steps)
        rig.guard.allow(steps)
        self.keys: Sequence[Control] = RESTART_KEYS
        # All of the window, until more is known.
        self.field = rig.camera.bounds
        # A picture of play, against which a button must have appeared.
        self.in_play: Image | None = None
        # The last step that changed the screen on the way to the latest life.
        self.opener: Step | None = None
        self._attempt: Attempt | None = None
        self._fatal: list[Spot] = []
        self._moving_columns = np.zeros(THUMBNAIL[0], bool)
        self._script: Iterator[Step] = iter(())
        self._heights: deque[tuple[float, float]] = deque()
        self._due_s = self._scripted_s = self._rested_s = 0.0
        self._paced_s, self._has_paused = math.inf, False
        self._bird: Bird | None = None
        self._is_newly_launched, self._relaunches = False, 0
        self._is_stuck = False

    @property
    def elapsed_s(self) -> float:
        return self._rig.now() - self._attempt.started_s if self._attempt else 0.0

    def advance(self, frame: Frame, scene: Scene | None) -> Step | None:
        """Returns what it pressed."""
        rig, image = self._rig, self._rig.camera.latest
        if frame.closed and self._attempt:
            # A button that has closed the game is never clicked again.
            recent = [tried.step for tried in self._attempt.tried[-2:]]
            self._fatal += [step for step in recent if isinstance(step, Spot)]
        if frame.hidden or frame.closed or image is None:
            self._attempt = None
            return None
        if self._attempt is None:
            self._attempt = Attempt(rig.now)
            self._script = self._plan(self._attempt)
            self._due_s = self._scripted_s = rig.now()
        was_stuck, self._is_stuck = self._is_stuck, bool(scene and scene.is_stuck)
        if self._is_stuck and not was_stuck:
            # The game may only go on once its dead bird has landed.
            self.rest()
        stirring = self._is_stirring(scene) and rig.now() - self._scripted_s < LONGEST_STIR_S
        self._is_newly_launched &= not stirring
        # A bird that is in the air already is not to be driven into the ceiling.
        high = stirring and self._heights[-1][1] < self._field().point(0, 0.3)[1]
        if rig.holding or high or not rig.guard.shows_the_game:
            return None
        if rig.now() < self._rested_s and not stirring:
            self._attempt = None
            return None
        if rig.now() < self._due_s:
            return self._catch() if stirring else None
        self._due_s = rig.now() + STEP_S
        self._moving_columns |= self._attempt.observe(image)
        self._has_paused = self._pause_is_due(self._attempt) and not stirring
        if self._has_paused:
            return None
        # The other steps may end a life, or pause it.
        step = self.flap if stirring else next(self._script)
        if self._attempt is None:
            return None
        self._scripted_s = self._scripted_s if stirring else rig.now()
        # Aiming takes some frames, which a bird in the air cannot spare.
        if step is Control.CLICK and not stirring:
            self.aim_click()
        self._attempt.note(step)
        if not rig.press(step, HOLD_S):
            return None
        # Until play has been seen, a wholly new screen may well be the game itself.
        if isinstance(step, Spot) and self.in_play is not None:
            rig.guard.beware_of_click()
        return step

    def _pause_is_due(self, attempt: Attempt) -> bool:
        """At the slow pace, after a flap that may have lifted a bird."""
        rig = self._rig
        self._paced_s = min(self._paced_s, rig.now())
        if rig.now() - self._paced_s > PACE_S:
            self._paced_s, rig.flaps_slowly = rig.now(), not rig.flaps_slowly
        has_flapped = bool(attempt.tried) and attempt.tried[-1].step in {self.flap, *FLAP_CONTROLS}
        return (
            rig.flaps_slowly
            and has_flapped
            and not (attempt.frozen_s > STEP_S / 2 or self._has_paused)
        )

    def aim_click(self) -> None:
        """Put the rig's clicks on the game, and clear of its buttons."""
        field, bounds = self._field(), self._rig.camera.bounds
        if field == bounds and self.in_play is None:
            # It may be part of a busy page. Go by what has moved, or else keep near the middle.
            cell, half = bounds.width / THUMBNAIL[0], min(bounds.width / 2, 0.22 * bounds.height)
            moving = [(cell * a, cell * b) for a, b in runs(self._moving_columns, bridge=3)]
            middle = bounds.width / 2 - half, bounds.width / 2 + half
            left, right = max([middle, *moving], key=lambda span: span[1] - span[0])
            field = bounds._replace(left=round(left), width=round(right - left))
        self._rig.click_point = menus.calm_point(self._picture(), field)

    def _catch(self) -> Step | None:
        """An extra flap between steps, for a bird that one flap a step does not keep up."""
        (_, first), *_, (_, before), (_, y) = self._heights
        sinking = y > before and y > first and y > self._field().point(0, 0.5)[1]
        midway = 0.35 * STEP_S < self._due_s - self._rig.now() < 0.5 * STEP_S
        return self.flap if sinking and midway and self._rig.press(self.flap, HOLD_S) else None

    def arrived(self) -> bool:
        """Keep what worked, and say whether the steps known before were enough."""
        attempt, self._attempt, self._is_newly_launched = self._attempt, None, False
        self._relaunches, self._bird, self._paced_s = 0, None, math.inf
        if attempt is None:
            return True
        known = [step for step in self.steps if step != self.flap]
        useful: list[Step] = []
        attempt.observe(self._picture())
        self.opener = next((tried.step for tried in attempt.tried[::-1] if tried.worked), None)
        if attempt.searched:
            others = [tried for tried in attempt.tried if tried.step != self.flap]
            useful = [tried.step for tried in others if tried.worked]
            # A step may show nothing, as when it only gives the game the focus.
            if not useful and attempt.idle_before_s > LOCK_S:
                useful = [tried.step for tried in others[-1:]]
        # A life that was in progress all along proves no way back.
        if useful or attempt.idle_before_s:
            # In the order in which they led back this time, which is the quickest.
            ordered = [*(step for step in known if step not in useful), *dict.fromkeys(useful)]
            self.steps = (*ordered[-MOST_STEPS:], self.flap)
        return set(useful) <= set(known)

    def rest(self) -> None:
        """Leave the game alone for a while, unless its bird is in the air."""
        self._rested_s = self._rig.now() + REST_S

    def abandon(self) -> None:
        self._attempt = None

    def _plan(self, attempt: Attempt) -> Iterator[Step]:
        yield self.flap
        is_hopeless = self._rig.needs_relaunch and not self._is_newly_launched
        promising = set(self.steps) - {self.flap} if is_hopeless else self.steps
        while attempt.idle_s < (LOCK_S if promising else 2 * STEP_S):
            yield from self._known_round(attempt)
            if self.elapsed_s > 3 * PATIENCE_S:
                break
        if is_hopeless:
            # A title's bird may have passed for a life, while the flap is still in doubt.
            rivals = [key for key in self.keys if key in FLAP_CONTROLS and key != self.flap]
            yield from self._each(attempt, rivals) if rivals else ()
            if not any(tried.worked and tried.step in rivals for tried in attempt.tried):
                yield from self._relaunch()
        attempt.searched = True
        # Plain words need no trial of the keys. One that is locked is clicked again after those.
        sure = menus.find_buttons(self._view(), self.in_play, menus.SURE)
        yield from self._click(attempt, self._fresh_spot(sure, []))
        clicked: list[Spot] = []
        ignored_s = -math.inf
        while True:
            known = [step for step in self.steps if step not in self.keys]
            risky = self._rig.guard.risky_keys - {self.flap, *self.steps}
            # Keys that an unlocked screen has ignored are not tried on it again at each button.
            if attempt.idle_s < self._rig.now() - ignored_s + LOCK_S:
                ignored_s = self._rig.now()
                named = map(Control, named_controls(self._picture(), self._field()))
                keys = [key for key in (*named, *self.keys) if key not in risky]
                yield from self._each(
                    attempt, [s for s in dict.fromkeys((*known, *keys)) if s != self.flap]
                )
                if attempt.idle_s < LOCK_S and self.elapsed_s < 2 * PATIENCE_S:
                    continue
                if Control.CLICK not in (self.flap, *self.keys):
                    yield from self._each(attempt, [Control.CLICK])
            view = self._view()
            boxes = *menus.find_buttons(view, self.in_play), *self._birds(view)
            if spot := self._fresh_spot(boxes, clicked):
                clicked.append(spot)
                yield from self._click(attempt, spot)
            elif attempt.frozen_s > 2 * LOCK_S or self.elapsed_s > RELOAD_AFTER_S:
                yield from self._each(attempt, [*risky, Control.F5])
                clicked.clear()
                # A page takes a moment to load.
                yield from [self.flap] * 3
                if attempt.idle_s > LOCK_S:
                    yield from self._relaunch()
            ignored_s = ignored_s if spot else -math.inf

    def _click(self, attempt: Attempt, spot: Spot | None) -> Iterator[Step]:
        if spot:
            # One that is still sliding in will have moved on after this, and is not clicked.
            yield self.flap
            yield from self._each(attempt, [spot])

    def _relaunch(self) -> Iterator[Step]:
        """It ends this attempt."""
        if self._relaunches < MOST_RELAUNCHES and self._rig.relaunch():
            self._attempt, self._is_newly_launched, self._rig.needs_relaunch = None, True, True
            self._relaunches += 1
        yield self.flap

    def _each(self, attempt: Attempt, steps: Sequence[Step]) -> Iterator[Step]:
        for step in steps:
            if not self._is_showing(step):
                continue
            yield step
            if step != self.flap:
                yield from self._sit_out(attempt, step if attempt.tried[-1].worked else None)
        if not any(map(self._is_showing, steps)):
            yield self.flap

    def _known_round(self, attempt: Attempt) -> Iterator[Step]:
        opener = None
        for step in self.steps:
            if step != self.flap and self._is_showing(step):
                yield step
                opener = step if attempt.tried[-1].worked else opener
                yield self.flap
        yield from self._sit_out(attempt, opener)

    def _sit_out(self, attempt: Attempt, opener: Step | None) -> Iterator[Step]:
        """Only flaps, for as long as a countdown that this step began and would start over."""
        until_s = self._rig.now() + PATIENCE_S * (opener is not None)
        yield self.flap
        while self._rig.now() < until_s and attempt.frozen_s < COUNT_S:
            if any(self._is_offered(step) for step in self.steps if step != opener):
                return
            yield self.flap

    def _picture(self) -> Image:
        self._rig.camera.complete()
        image = self._rig.camera.latest
        assert image is not None
        return image

    def _view(self) -> View:
        image = self._picture()
        return View.of(image, image, self._field())

    def _field(self) -> Rect:
        return self._rig.guard.confined(self.field)

    def _is_stirring(self, scene: Scene | None) -> bool:
        heights, now_s, bird = self._heights, self._rig.now(), scene and scene.bird
        if scene and bird and scene.fresh:
            heights.append((now_s, bird.y))
            # Lettering can pass for it, and a dead bird lies lower.
            self._bird = max(bird, self._bird or bird, key=lambda seen: seen.y)
        while heights and heights[0][0] < now_s - 1.5 * STEP_S:
            heights.popleft()
        ys = [y for _, y in heights]
        least = max(0.8 * self._bird.height if self._bird else 0, BOB * self._field().height)
        return not self._is_stuck and len(ys) > 2 and max(ys) - min(ys) > least

    def _is_showing(self, step: Step) -> bool:
        if not isinstance(step, Spot) or not step.looks:
            return True
        return menus.looks_alike(step.looks, menus.thumbnail(self._picture(), step.point))

    def _is_offered(self, step: Step) -> bool:
        return isinstance(step, Spot) and bool(step.looks) and self._is_showing(step)

    def _fresh_spot(self, boxes: Sequence[Rect], clicked: list[Spot]) -> Spot | None:
        for box in boxes:
            if not any(
                box.contains(spot.point) and self._is_showing(spot)
                for spot in clicked + self._fatal
            ):
                point = box.point(0.5, 0.5)
                return Spot.at(point, menus.thumbnail(self._picture(), point))
        return None

    def _birds(self, view: View) -> list[Rect]:
        """Some games start over at a click on the dead bird."""
        boxes = menus.find_birds(view)[:1]
        if bird := self._bird:
            boxes.insert(0, Rect(round(bird.x), round(bird.y), 1, 1).grown(round(bird.height / 2)))
        return [box for box in boxes if view.area.contains(box.point(0.5, 0.5))]
