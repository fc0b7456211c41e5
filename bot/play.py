"""The play loop: frame, scene, decision, press."""

import math
from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from bot.learner import Moment
from bot.q_agent import QAgent
from bot.table import Table
from calibration.profile import Profile
from calibration.restart import Restarter
from calibration.rig import Control, Rig, Stopped
from vision.camera import Frame
from vision.errors import UserError
from vision.scene import Phase, Scene
from vision.tally import Tally
from vision.tracker import Tracker

RESTART_LIMIT_S = 30.0
# A picture frozen for this long may be a death that shows no sign.
FROZEN_LIMIT_S = 1.5
# A life begun this close to the end of the run would be over before it was recognised.
LAST_CALL_S = 0.5

# Called after each frame has been acted on, with the input that was sent, if any.
Watcher = Callable[[Frame, Scene, Control | None], None]


class Trainer(Protocol):
    def note(self, moment: Moment) -> Table | None:
        """Take one moment without delay. Returns a table when there is a new one to play by."""


@dataclass
class Outcome:
    started_s: float
    ended_s: float
    tally: Tally = field(default_factory=Tally)
    # From the start of the grab to the decision carried out.
    reactions_s: "array[float]" = field(default_factory=lambda: array("f"))
    # What cut play short, if anything did. The scores up to there still stand.
    failure: UserError | None = None


def play(
    rig: Rig,
    profile: Profile,
    agent: QAgent,
    *,
    trainer: Trainer | None = None,
    duration_s: float = math.inf,
    episodes: float = math.inf,
    watchers: Sequence[Watcher] = (),
) -> Outcome:
    """Play, restarting after each death, until time or lives run out or the user says stop."""
    controls, tracker = profile.controls, Tracker(profile.look)
    rig.camera.watched = profile.layout.field_px
    reviver, outcome = _Reviver(rig, controls.restart), Outcome(rig.now(), rig.now())
    try:
        while rig.now() - outcome.started_s < duration_s and outcome.tally.finished < episodes:
            frame = rig.next_frame()
            scene = tracker.see(frame)
            decision = agent.decide(scene)
            flapped = decision.flap and rig.press(controls.flap, controls.hold_s)
            acted_s = rig.now()

            sent = controls.flap if flapped else None
            if acted_s - outcome.started_s < duration_s - LAST_CALL_S:
                sent = reviver.advance(frame, scene) or sent
            if sent is controls.flap:
                agent.pressed(scene)
            tracker.study()
            outcome.tally.add(scene)
            outcome.ended_s = frame.time_s
            if decision.y is not None:
                outcome.reactions_s.append(acted_s - frame.time_s)
            moment = Moment(scene, decision, acted_s if flapped else None)
            if trainer and (table := trainer.note(moment)):
                agent.adopt(table)
            for watcher in watchers:
                watcher(frame, scene, sent)
    except Stopped:
        pass
    except UserError as failure:
        outcome.failure = failure
    finally:
        rig.release()
    return outcome


class _Reviver:
    """Presses the restart steps whenever no life is in progress."""

    def __init__(self, rig: Rig, steps: Sequence[Control]) -> None:
        self._rig, self._steps = rig, steps
        self._restarter: Restarter | None = None
        self._picture_s = rig.now()

    def advance(self, frame: Frame, scene: Scene) -> Control | None:
        if scene.fresh or frame.hidden:
            self._picture_s = frame.time_s
        paused = scene.phase is Phase.SIGHT_LOST and frame.time_s - self._picture_s < FROZEN_LIMIT_S
        # No press follows an ending at once, since it may be the last life asked for.
        if scene.phase is Phase.PLAYING or paused or scene.ending:
            self._restarter = None
            return None
        if self._restarter is None:
            self._restarter = Restarter(self._rig, self._steps)
        if self._restarter.elapsed_s > RESTART_LIMIT_S:
            raise UserError(
                f"No new life began in {RESTART_LIMIT_S:.0f} s of trying. "
                "If the game has changed, run `flappybot calibrate` again."
            )
        return self._restarter.advance()
