"""Keeps the score of a person's play, and presses nothing."""

from collections import deque
from collections.abc import Sequence

from bot.outcome import Outcome, Turn, Watcher
from calibration.onlooker import Onlooker
from calibration.rig import Rig
from vision.camera import Frame
from vision.scene import Look, Phase, Scene
from vision.tracker import Tracker

BACKLOG_BYTES = 600_000_000


def spectate(
    rig: Rig,
    look: Look | None,
    outcome: Outcome,
    duration_s: float,
    episodes: float,
    scorer: Watcher,
    watchers: Sequence[Watcher],
) -> None:
    """With no `look`, frames wait until the bird has been found, and are then scored too.

    `scorer` gets each as it is scored, and the `watchers` as it comes.
    """
    rig.guard.look_on()
    bounds = rig.camera.bounds
    onlooker = Onlooker(bounds)
    tracker = Tracker(look) if look else None
    waiting: deque[Frame] = deque(maxlen=BACKLOG_BYTES // (4 * bounds.width * bounds.height))
    with outcome.kept():
        while outcome.goes_on(rig.now(), duration_s, episodes):
            frame = rig.next_frame()
            waiting.append(frame)
            if not tracker and (look := onlooker.see(frame)):
                tracker = Tracker(look)
            outcome.reach(frame.time_s)
            scene = Scene(frame.time_s, 0, Phase.WAITING, None, (), 0)
            while tracker and waiting:
                earlier = waiting.popleft()
                scene = tracker.see(earlier)
                tracker.study()
                outcome.add(turn := Turn(earlier, scene))
                scorer(turn)
            for watcher in watchers:
                watcher(Turn(frame, scene))
