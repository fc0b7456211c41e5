"""Keeps the last seconds of play, to explain each death and make its clip."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from bot.display import clips
from bot.display.causes import explain
from bot.display.overlay import Overlay, cut_down
from bot.play.outcome import Turn
from bot.play.scoreboard import Scoreboard
from bot.storage.runs import Life
from bot.terminal import say
from calibration.model.physics import Physics
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.errors import UserError
from vision.scene import Ending, Phase

# Pictures take memory, however long vision stays unsure.
LONGEST_KEPT_S = 10.0
# A clip shows this long before the contact, and after it.
BEFORE_S, AFTER_S = 3.0, 0.2


class DeathLog:
    """A watcher that enters causes in `scoreboard`. `physics` gives what the agent now believes."""

    def __init__(
        self,
        scoreboard: Scoreboard,
        folder: ProfileFolder,
        agent: str,
        profile: Profile,
        physics: Callable[[], Physics],
    ) -> None:
        self._folder, self._agent, self._profile, self._physics = folder, agent, profile, physics
        self._scoreboard = scoreboard
        self._turns: deque[Turn] = deque()
        self._picture_due_s = 0.0
        self._encoder = ThreadPoolExecutor(1)
        self._jobs: deque[Future[None]] = deque(maxlen=3)

    def close(self) -> None:
        self._encoder.shutdown()
        for job in self._jobs:
            job.result()

    def __call__(self, turn: Turn) -> None:
        self._keep(turn)
        if (ending := turn.scene.ending) and ending.died:
            self._scoreboard.lives[-1] = self._explained(self._scoreboard.lives[-1], ending)

    def _keep(self, turn: Turn) -> None:
        turns, time_s = self._turns, turn.scene.time_s
        if not turn.scene.fresh:
            return
        if turn.scene.phase is not Phase.PLAYING and not turn.scene.ending:
            turns.clear()
        elif time_s >= self._picture_due_s:
            self._picture_due_s = max(self._picture_due_s, time_s - 0.5 / clips.FPS) + 1 / clips.FPS
            turns.append(cut_down(turn, self._profile.layout.field_px))
        else:
            turns.append(turn._replace(frame=replace(turn.frame, image=None)))
        if turn.scene.ending:
            return
        unsure_s = turn.scene.unsure_ticks * self._profile.physics.frame_s
        while turns and turns[0].scene.time_s < time_s - min(unsure_s + BEFORE_S, LONGEST_KEPT_S):
            turns.popleft()

    def _explained(self, life: Life, ending: Ending) -> Life:
        """Its clip is made in the background, unless deaths come faster than clips can be."""
        turns, physics = list(self._turns), self._physics()
        self._turns.clear()
        moments = [turn.moment for turn in turns]
        verdict = explain(moments, ending, physics, self._profile.layout)
        life = life.model_copy(update=verdict._asdict())
        if len(self._jobs) < 3 or self._jobs[0].done():
            first = ending.latest_tick - BEFORE_S / physics.frame_s
            last = ending.latest_tick + AFTER_S / physics.frame_s
            shown = [turn for turn in turns if first <= turn.scene.tick <= last]
            self._jobs.append(self._encoder.submit(self._file, life, shown, physics))
        return life

    def _file(self, life: Life, turns: list[Turn], physics: Physics) -> None:
        try:
            clips.save_clip(
                self._folder, self._agent, life, turns, Overlay(self._profile.geometry, physics)
            )
        except (UserError, OSError) as failure:
            say(f"That death has no clip. {failure}")
