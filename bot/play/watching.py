"""Follows play that is not the bot's own: a recording's, or a person's. It presses nothing."""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from bot.play.loop import run_loop
from bot.play.outcome import Limits, Outcome, Turn, Watcher
from calibration.control.inputs import Control
from calibration.control.rig import Rig, Stopped
from calibration.measuring.passive import PassiveSearch
from calibration.profile import Profile
from vision.capture.camera import Frame
from vision.perception.stack import small_frame
from vision.picture import Image, Rect
from vision.scene import Geometry, Phase, Scene

BACKLOG_BYTES = 600_000_000


class WatchedGame:
    """The bird flies as it did, so an agent is told of those `presses`, and not of its own."""

    def __init__(
        self, frames: Iterable[Frame], profile: Profile | None, presses: Mapping[float, str]
    ) -> None:
        self._frames, self._profile, self._presses = iter(frames), profile, presses
        self.flap_control: Control | None = profile.controls.flap if profile else None
        self._frame = Frame(-math.inf)

    def now(self) -> float:
        return self._frame.time_s

    def next_frame(self, strip: Rect | None) -> Frame:
        if (frame := next(self._frames, None)) is None:
            raise Stopped
        self._frame = frame
        return frame

    def whole_frame(self) -> Frame:
        return self._frame

    def picture(self, scene: Scene) -> Image:
        assert self._profile
        return small_frame(self._frame.image, scene, self._profile.view)

    def flap(self, wanted: bool, scene: Scene) -> bool:
        return self._presses.get(self._frame.time_s, "") == self.flap_control

    def restart(self, frame: Frame, scene: Scene) -> None:
        pass


def keep_score(
    rig: Rig,
    geometry: Geometry | None,
    outcome: Outcome,
    limits: Limits,
    scorer: Watcher,
    watchers: Sequence[Watcher],
) -> None:
    """With no `geometry`, frames wait until the bird has been found, and are then scored too.

    `scorer` gets each as it is scored, and the `watchers` as it comes.
    """
    rig.guard.look_on()
    bounds, shown_s = rig.camera.bounds, -math.inf
    backlog: deque[Frame] = deque(maxlen=BACKLOG_BYTES // (4 * bounds.width * bounds.height))

    def show(turn: Turn) -> None:
        nonlocal shown_s
        if turn.frame.time_s > shown_s:
            shown_s = turn.frame.time_s
            for watcher in watchers:
                watcher(turn)

    def frames() -> Iterator[Frame]:
        yield from (backlog.popleft() for _ in range(len(backlog)))
        while True:
            yield rig.next_frame()

    search = PassiveSearch(bounds)
    with outcome.kept():
        while not geometry and outcome.goes_on(rig.now(), limits):
            backlog.append(frame := rig.next_frame())
            outcome.reach(frame.time_s)
            show(Turn(frame, Scene(frame.time_s, 0, Phase.WAITING, None, (), 0)))
            geometry = search.see(frame)
    if geometry:
        run_loop(WatchedGame(frames(), None, {}), geometry, None, outcome, limits, [scorer, show])
