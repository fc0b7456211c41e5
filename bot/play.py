"""The play loop: frame, scene, decision, press."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from bot.agent import Agent, Decision, Moment
from calibration.inputs import Step
from calibration.profile import Profile
from calibration.restart import RESTART_LIMIT_S, Restarter
from calibration.rig import Rig, Stopped
from vision.bird import STILL_S
from vision.camera import Camera, Frame
from vision.errors import UserError
from vision.menus import CLICK_POINTS
from vision.picture import Image, Rect
from vision.scene import Phase, Scene
from vision.stack import small_frame
from vision.tally import Tally
from vision.tracker import Tracker

SCORELESS_LIMIT = 20
# A new profile is given up after this many lives, unless one of them passes that many pipes.
TRIAL_LIVES, PROVING_PIPES = 5, 3
# A picture frozen for this long may be a death that shows no sign.
FROZEN_LIMIT_S = 1.5
# A life begun this close to the end of the run would be over before it was recognised.
LAST_CALL_S = 0.5


class Turn(NamedTuple):
    """One pass of the loop."""

    frame: Frame
    scene: Scene
    # Any input that was sent, to flap or to restart.
    sent: Step | None = None
    decision: Decision = Decision()
    # When the agent's flap was sent, if one was.
    pressed_s: float | None = None
    # From the start of the grab to the decision carried out.
    reaction_s: float = 0

    @property
    def moment(self) -> Moment:
        return Moment(self.scene, self.decision, self.pressed_s)


# Called once each frame has been acted on.
Watcher = Callable[[Turn], None]


class Trainer(Protocol):
    def note(self, moment: Moment) -> None:
        """Take one moment without delay, and hand the agent anything new to play by."""


@dataclass
class Outcome:
    started_s: float
    ended_s: float
    # Spent on calibrating again, and on practice after that.
    paused_s: float = 0.0
    tally: Tally = field(default_factory=Tally)
    # Seen while a life was in progress.
    frames: int = 0
    reactions_s: "array[float]" = field(default_factory=lambda: array("f"))
    # What cut play short, if anything did. The scores up to there still stand.
    failure: UserError | None = None

    def goes_on(self, now_s: float, duration_s: float, episodes: float) -> bool:
        return (
            now_s - self.started_s - self.paused_s < duration_s and self.tally.finished < episodes
        )

    def add(self, turn: Turn) -> None:
        self.tally.add(turn.scene)
        self.ended_s = turn.frame.time_s
        self.frames += turn.frame.is_new and turn.scene.phase is Phase.PLAYING
        if turn.decision.made:
            self.reactions_s.append(turn.reaction_s)

    def reactions_ms(self, percentiles: Sequence[float]) -> list[float]:
        """Empty if no life began."""
        if not self.reactions_s:
            return []
        found = np.percentile(self.reactions_s, percentiles)
        return [round(1000 * float(seconds), 3) for seconds in found]

    @contextmanager
    def kept(self) -> Iterator[None]:
        """A stop or a failure ends the run, but not its scores."""
        self.failure = None
        try:
            yield
        except Stopped:
            pass
        except UserError as failure:
            self.failure = failure


def play(
    rig: Rig,
    profile: Profile,
    agent: Agent,
    *,
    trainer: Trainer | None = None,
    duration_s: float = math.inf,
    episodes: float = math.inf,
    watchers: Sequence[Watcher] = (),
    resumed: Outcome | None = None,
    unproven: bool = False,
    skilled: bool = True,
) -> Outcome:
    """Play, restarting after each death, until time or lives run out or the user says stop.

    Time and lives count on from `resumed`. An `unproven` profile can end in a `FalseStart`.
    Poor scores are blamed on the profile only if the agent is `skilled`.
    """
    controls, tracker, camera = profile.controls, Tracker(profile.look), rig.camera
    camera.watch(profile.layout.field_px, profile.essential)
    reviver = _Reviver(rig, profile, unproven, skilled)
    outcome, view = resumed or Outcome(rig.now(), rig.now()), profile.view
    with rig, outcome.kept():
        while outcome.goes_on(rig.now(), duration_s, episodes):
            frame = rig.next_frame(tracker.strip)
            foreseen, grabbed_s = tracker.foresee(frame), frame.time_s
            scene = foreseen or tracker.see(camera.complete())
            decision = agent.decide(scene, partial(_picture, camera, scene, view))
            wanted = decision.flap and reviver.is_home()
            flapped = wanted and rig.press(controls.flap, controls.hold_s)
            acted_s = rig.now()

            frame = camera.complete()
            scene = tracker.see(frame) if foreseen else scene
            sent: Step | None = controls.flap if flapped else None
            if outcome.goes_on(acted_s + LAST_CALL_S, duration_s, episodes):
                sent = reviver.advance(frame, scene) or sent
            if sent is controls.flap:
                agent.pressed(scene)
            tracker.study()
            agent.study(scene)
            pressed_s = acted_s if flapped else None
            turn = Turn(frame, scene, sent, decision, pressed_s, acted_s - grabbed_s)
            outcome.add(turn)
            if trainer:
                trainer.note(turn.moment)
            for watcher in watchers:
                watcher(turn)
    return outcome


def _picture(camera: Camera, scene: Scene, view: Rect) -> Image:
    camera.complete()
    return small_frame(camera.latest, scene, view)


class GameChanged(UserError):
    """The game no longer behaves as its profile says."""

    def __init__(self, sign: str) -> None:
        super().__init__(f"{sign}. If the game has changed, run `flappybot calibrate` again.")
        self.sign = sign


class FalseStart(GameChanged):
    """The game has never behaved as its profile says."""


class _Reviver:
    """Presses the restart steps whenever no life is in progress."""

    def __init__(self, rig: Rig, profile: Profile, unproven: bool, skilled: bool) -> None:
        controls = profile.controls
        self._restarter = Restarter(rig, controls.flap, controls.restart)
        self._restarter.field = profile.layout.field_px
        rig.click_point = profile.layout.field_px.point(*CLICK_POINTS[0])
        self.is_home = self._restarter.is_home
        self._picture_s = rig.now()
        # Until the scenery is known, a take-off would not be seen, and a fast game would be lost.
        self._ready_s = rig.now() + STILL_S
        self._scoreless = 0
        self._trial_lives = TRIAL_LIVES if unproven and skilled else math.inf
        self._scoreless_limit = SCORELESS_LIMIT if skilled else math.inf

    def advance(self, frame: Frame, scene: Scene) -> Step | None:
        restarter = self._restarter
        if scene.fresh or frame.hidden:
            self._picture_s = frame.time_s
        if scene.ending:
            self._scoreless = 0 if scene.score else self._scoreless + scene.ending.died
            proven = scene.score >= PROVING_PIPES
            self._trial_lives = math.inf if proven else self._trial_lives - scene.ending.died
            # No press follows an ending at once, since it may be the last life asked for.
            return None
        if scene.phase is Phase.PLAYING:
            restarter.arrived()
            if restarter.in_play is None and scene.score:
                restarter.in_play = frame.image
            return None
        if scene.phase is Phase.SIGHT_LOST and frame.time_s - self._picture_s < FROZEN_LIMIT_S:
            restarter.abandon()
            return None
        if restarter.elapsed_s > RESTART_LIMIT_S:
            raise GameChanged(f"No new life began in {RESTART_LIMIT_S:.0f} s of trying")
        if self._scoreless >= self._scoreless_limit:
            raise GameChanged(f"{SCORELESS_LIMIT} lives in a row passed no pipe")
        if self._trial_lives <= 0:
            raise FalseStart(f"None of {TRIAL_LIVES} lives passed {PROVING_PIPES} pipes")
        return restarter.advance(frame, scene) if frame.time_s > self._ready_s else None
