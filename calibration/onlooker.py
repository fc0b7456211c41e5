"""Works out where and how things move in a game that somebody else is playing."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from calibration.fitting import Trace, fit_frame_period
from calibration.pipe_fit import fit_pipes
from calibration.scout import Scout, with_measured_bird
from vision.camera import Frame
from vision.motion import FieldSurvey
from vision.picture import Rect
from vision.scene import Look, Phase
from vision.tracker import Tracker

REVIEW_S = 0.3
PIPES_WANTED = 5


class Onlooker:
    def __init__(self, bounds: Rect) -> None:
        self._scout = Scout(bounds)
        self._reviewed_s = 0.0

    def see(self, frame: Frame) -> Look | None:
        """Returns a look once the bird has flapped a few times."""
        self._scout.see(frame)
        self._scout.study(frame)
        if frame.time_s - self._reviewed_s < REVIEW_S or not self._scout.is_flying():
            return None
        self._reviewed_s = frame.time_s
        return self._scout.unprompted()


def survey(frames: Callable[[], Iterable[Frame]], bounds: Rect) -> Look | None:
    """Reads the start of a recording twice: for the bird, then for the field and the pipes."""
    onlooker = Onlooker(bounds)
    look = next(filter(None, map(onlooker.see, frames())), None)
    if look is None:
        return None
    tracker, trace, field = Tracker(look), Trace(), FieldSurvey(look.field)
    for frame in frames():
        scene = tracker.see(frame)
        tracker.study()
        trace.add(scene, alive=scene.phase is Phase.PLAYING)
        if frame.image is not None and scene.phase is Phase.PLAYING:
            field.add(frame.image)
        if scene.score >= PIPES_WANTED:
            break
    pipes = fit_pipes(trace, look.bird_x, look.field.right)
    if pipes is None:
        return look
    return replace(
        with_measured_bird(look, trace),
        field=field.field(look),
        frame_s=fit_frame_period([scene.time_s for scene in trace.scenes]).value,
        pipe_width=pipes.width.value,
        scroll_per_frame=pipes.scroll_per_frame.value,
    )
