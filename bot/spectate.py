"""Keeps the score of a person's play, and presses nothing."""

from collections.abc import Sequence

from bot.play import Outcome, Watcher
from calibration.onlooker import Onlooker
from calibration.rig import Rig, Stopped
from vision.errors import UserError
from vision.scene import Look, Phase, Scene
from vision.tracker import Tracker


def spectate(
    rig: Rig, look: Look | None, duration_s: float, episodes: float, watchers: Sequence[Watcher]
) -> Outcome:
    """With no `look`, the first few flaps are spent on finding the bird."""
    outcome, onlooker = Outcome(rig.now(), rig.now()), Onlooker(rig.camera.bounds)
    tracker = Tracker(look) if look else None
    try:
        while outcome.goes_on(rig.now(), duration_s, episodes):
            frame = rig.next_frame()
            if tracker:
                scene = tracker.see(frame)
                tracker.study()
            else:
                scene = Scene(frame.time_s, 0, Phase.WAITING, None, (), 0)
                tracker = Tracker(look) if (look := onlooker.see(frame)) else None
            outcome.tally.add(scene)
            outcome.ended_s = frame.time_s
            for watcher in watchers:
                watcher(frame, scene, None)
    except Stopped:
        pass
    except UserError as failure:
        outcome.failure = failure
    return outcome
