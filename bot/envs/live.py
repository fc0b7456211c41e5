"""A real window as a Gymnasium environment.

The play loop runs in a thread for the length of each life. A caller who is slow to answer
therefore misses frames, but no key stays down and no death goes unseen.
"""

import atexit
import queue
import threading
from contextlib import ExitStack, suppress

from bot.envs.base import Encoder, FlappyEnv, Report
from bot.interface import Agent, Decision, Picture
from bot.play.outcome import Limits
from bot.play.playing import play
from bot.storage.game_model import corrected
from bot.storage.screens import keep_screens, recall_screens
from bot.window.attach import Where, attached, opened
from calibration.store import ProfileFolder
from vision.errors import UserError
from vision.scene import Scene

# The share of a frame for which the loop waits for an action. A later one acts a frame late.
PATIENCE = 0.4


class _Relay(Agent):
    """The agent that the play loop sees. It passes reports out, and takes actions in."""

    def __init__(self, observer: Encoder, patience_s: float) -> None:
        self.reports: queue.SimpleQueue[Report | Exception] = queue.SimpleQueue()
        self.actions: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._observer, self._patience_s = observer, patience_s

    def decide(self, scene: Scene, picture: Picture) -> Decision:
        flap, seen = self._action(0), self._observer.observe(scene, picture)
        if seen is not None:
            self.reports.put(Report(seen, scene))
            flap |= self._action(self._patience_s)
        return Decision(flap and not scene.ending, seen is not None)

    def _action(self, timeout_s: float) -> bool:
        with suppress(queue.Empty):
            return self.actions.get(timeout=timeout_s)
        return False

    def pressed(self, scene: Scene) -> None:
        self._observer.pressed(scene)

    def study(self, scene: Scene, _: object = None) -> None:
        if scene.ending:
            self.reports.put(Report(None, scene))

    def next_report(self) -> Report:
        if isinstance(report := self.reports.get(), Exception):
            self.reports.put(report)
            raise report
        return report


class LiveEnv(FlappyEnv):
    """Plays the window of a stored profile, or the one that `window` or `launch` gives."""

    def __init__(
        self,
        profile: str | None = None,
        observation: str = "positions",
        decisions_hz: float = 30,
        window: str | None = None,
        launch: str | None = None,
    ) -> None:
        super().__init__(observation, decisions_hz)
        folder = ProfileFolder.chosen(profile)
        self._profile = stored = corrected(folder, folder.load())
        self._loop: threading.Thread | None = None
        with ExitStack() as stack:
            stack.enter_context(folder.locked())
            where = Where(window, launch=launch, in_program=True)
            game = stack.enter_context(opened(where, lambda: stored.window)).fitted_to(stored)
            if game is None:
                raise UserError(
                    f"The window is not of the size that {folder.name!r} was measured at. "
                    "Run `flappybot calibrate` again."
                )
            self._rig = stack.enter_context(attached(game))
            recall_screens(self._rig.guard, folder)
            stack.callback(keep_screens, self._rig.guard, folder)
            stack.callback(self._await_the_end)
            stack.callback(self._rig.stop)
            self._stack = stack.pop_all()
        atexit.register(self.close)

    def _await_the_end(self) -> None:
        if self._loop:
            self._loop.join()

    def _begin(self) -> Report:
        # A game cannot be rewound, so a life in progress is left to end by itself.
        self._await_the_end()
        observer = self._kind(self._profile, self._decisions_hz)
        self._relay = _Relay(observer, PATIENCE * self._profile.physics.frame_s)
        self._loop = threading.Thread(target=self._play, args=[self._relay], daemon=True)
        self._loop.start()
        return self._relay.next_report()

    def _play(self, relay: _Relay) -> None:
        try:
            failure = play(self._rig, self._profile, relay, Limits(lives=1), skilled=False).failure
            relay.reports.put(failure or UserError("Play was stopped. Make a new environment."))
        except Exception as error:
            relay.reports.put(error)

    def _act(self, flap: bool) -> Report:
        relay = self._relay
        while not relay.reports.empty():
            if (missed := relay.next_report()).scene.ending:
                return missed
        relay.actions.put(flap)
        return relay.next_report()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._last = None
        self._stack.close()
