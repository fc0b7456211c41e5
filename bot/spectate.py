"""Keeps the score of a person's play, and presses nothing."""

from collections import deque
from collections.abc import Sequence

from bot.play import Outcome, Watcher
from calibration.onlooker import Onlooker
from calibration.rig import Rig
from vision.camera import Frame
from vision.scene import Look, Phase, Scene
from vision.tracker import Tracker

BACKLOG_BYTES = 600_000_000


def spectate(
    rig: Rig, look: Look | None, duration_s: float, episodes: float, watchers: Sequence[Watcher]
) -> Outcome:
    """With no `look`, frames wait until the bird has been found, and are then scored too."""
    bounds = rig.camera.bounds
    outcome, onlooker = Outcome(rig.now(), rig.now()), Onlooker(bounds)
    tracker = Tracker(look) if look else None
    waiting: deque[Frame] = deque(maxlen=BACKLOG_BYTES // (4 * bounds.width * bounds.height))
    with outcome.kept():
        while outcome.goes_on(rig.now(), duration_s, episodes):
            frame = rig.next_frame()
            scene = Scene(frame.time_s, 0, Phase.WAITING, None, (), 0)
            waiting.append(frame)
            if not tracker and (look := onlooker.see(frame)):
                tracker = Tracker(look)
            while tracker and waiting:
                scene = tracker.see(waiting.popleft())
                tracker.study()
                outcome.tally.add(scene)
            outcome.ended_s = frame.time_s
            for watcher in watchers:
                watcher(frame, scene, None)
    return outcome
