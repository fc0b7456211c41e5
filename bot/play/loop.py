"""The play loop: frame, scene, decision, press. It is the same live, recorded and virtual."""

from collections.abc import Sequence
from functools import partial
from typing import Protocol

from bot.interface import Agent
from bot.play.outcome import Limits, Outcome, Turn, Watcher
from calibration.control.inputs import Control, Step
from vision.capture.camera import Frame
from vision.perception.tracker import Tracker
from vision.picture import Image, Rect
from vision.scene import Geometry, Scene

# A life begun this close to the end of the run would be over before it was recognised.
LAST_CALL_S = 0.5
# Work that can wait for another frame stops at this share of one.
SPARE_TIME = 0.5


class Source(Protocol):
    """A game that is played, watched or replayed."""

    # The input that flaps, if it is known.
    flap_control: Control | None

    def now(self) -> float: ...

    def next_frame(self, strip: Rect | None) -> Frame:
        """It may hold only the `strip`. Raises `Stopped` at the end."""

    def whole_frame(self) -> Frame:
        """The same with its whole picture."""

    def picture(self, scene: Scene) -> Image:
        """What a network sees of it."""

    def flap(self, wanted: bool, scene: Scene) -> bool:
        """Whether the bird is now given a flap."""

    def restart(self, frame: Frame, scene: Scene) -> Step | None:
        """Any input that is sent to get a life going."""


def run_loop(
    source: Source,
    geometry: Geometry,
    agent: Agent | None,
    outcome: Outcome,
    limits: Limits,
    watchers: Sequence[Watcher],
) -> None:
    """Until the limits, a stop or a failure, all of which leave the scores in `outcome`."""
    tracker, agent = Tracker(geometry, foresees=agent is not None), agent or Agent()
    with outcome.kept():
        while outcome.goes_on(source.now(), limits):
            # See as little as will do, and act on it.
            frame = source.next_frame(tracker.strip)
            foreseen, grabbed_s = tracker.foresee(frame), frame.time_s
            scene = foreseen or tracker.see(source.whole_frame())
            decision = agent.decide(scene, partial(source.picture, scene))
            flapped = source.flap(decision.flap, scene)
            acted_s = source.now()

            # All the rest is done while the next frame is awaited.
            frame = source.whole_frame()
            scene = tracker.see(frame) if foreseen else scene
            sent: Step | None = source.flap_control if flapped else None
            if outcome.goes_on(acted_s + LAST_CALL_S, limits):
                sent = source.restart(frame, scene) or sent
            pressed_s = acted_s if flapped else None
            if sent and sent is source.flap_control:
                agent.pressed(scene)
            tracker.study()
            agent.study(scene, partial(_is_past, source, grabbed_s + SPARE_TIME * geometry.frame_s))
            outcome.add(turn := Turn(frame, scene, sent, decision, pressed_s, acted_s - grabbed_s))
            for watcher in watchers:
                watcher(turn)


def _is_past(source: Source, time_s: float) -> bool:
    return source.now() > time_s
