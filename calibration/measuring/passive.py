"""Works out where and how things move in a game that somebody else is playing."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from calibration.estimation.fitting import Trace
from calibration.estimation.frame_period import fit_tick_period
from calibration.estimation.pipe_fit import fit_pipes
from calibration.measuring.bird_search import BirdSearch, with_measured_bird
from vision.capture.camera import Frame
from vision.perception.motion import FieldSurvey
from vision.perception.tracker import Tracker
from vision.picture import Rect
from vision.scene import Geometry, Phase

REVIEW_S = 0.3
PIPES_WANTED = 5


class PassiveSearch:
    def __init__(self, bounds: Rect) -> None:
        self._search = BirdSearch(bounds)
        self._reviewed_s = 0.0

    def see(self, frame: Frame) -> Geometry | None:
        """Returns a look once the bird has flapped a few times."""
        self._search.see(frame)
        self._search.study(frame)
        if frame.time_s - self._reviewed_s < REVIEW_S or not self._search.is_flying():
            return None
        self._reviewed_s = frame.time_s
        return self._search.unprompted()


def survey(frames: Callable[[], Iterable[Frame]], bounds: Rect) -> Geometry | None:
    """Reads the start of a recording twice: for the bird, then for the field and the pipes."""
    passive = PassiveSearch(bounds)
    geometry = next(filter(None, map(passive.see, frames())), None)
    if geometry is None:
        return None
    tracker, trace, field = Tracker(geometry), Trace(), FieldSurvey(geometry.field)
    passed = 0
    for frame in frames():
        scene = tracker.see(frame)
        tracker.study()
        trace.add(scene, alive=scene.phase is Phase.PLAYING)
        if frame.image is not None and scene.phase is Phase.PLAYING:
            field.add(frame.image, scene)
        passed += scene.ending.score if scene.ending else 0
        if scene.phase is Phase.PLAYING and passed + scene.score >= PIPES_WANTED:
            break
    pipes = fit_pipes(trace, geometry.bird_x, geometry.field.right)
    if pipes is None:
        return geometry
    return replace(
        with_measured_bird(geometry, trace),
        field=field.field(geometry),
        frame_s=fit_tick_period(trace.scenes).value,
        pipe_width=pipes.width.value,
        scroll_per_frame=pipes.scroll_per_frame.value,
    )
