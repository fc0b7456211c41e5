"""One sitting at a real window: measuring, playing, and measuring again when the game changes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from bot import terminal
from bot.attach import Game, attached, identity_of
from bot.campaign import campaign
from bot.match import Match
from bot.options import RunOptions
from bot.outcome import Watcher
from bot.screens import keep_screens, recall_screens
from bot.taping import taping
from bot.terminal import say
from calibration import procedure
from calibration.failure import Stage
from calibration.lesson import Lesson
from calibration.overrides import Overrides
from calibration.procedure import Hints
from calibration.profile import Profile
from calibration.rig import Rig, Stopped
from calibration.store import PICTURE_NAME, PROFILE_NAME, ProfileFolder
from vision.camera import Resized
from vision.errors import UserError
from vision.live_screen import LiveScreen

# Time for a start screen to be probed, however short the run.
SHORTEST_WAIT_S = 6.0


@dataclass(frozen=True)
class Session:
    game: Game
    rig: Rig
    folder: ProfileFolder
    overrides: Overrides

    def measure(self, watch: bool = False, to_stderr: bool = True) -> Profile:
        game, rig, folder = self.game, self.rig, self.folder
        request = "Play three short lives" if watch else "Leave the mouse and keys alone"
        if not watch:
            self._await_game()
        say(f"Calibrating {game.identity.title!r}. {request}; {game.how_to_stop}")
        started_s = rig.now()

        def report(stage: Stage) -> None:
            say(f"{rig.now() - started_s:5.1f} s  {stage}")

        try:
            hints = self.overrides.hints
            if watch:
                shown = Lesson(rig).learn(report)
                hints = Hints(hints.flap or shown.flap, hints.restart or shown.restart)
            calibration = self._calibrate(report, hints)
        except Stopped:
            raise UserError("Stopped before calibration was done. Nothing was changed.") from None
        finally:
            rig.release()
        profile = self.overrides.apply(calibration.profile)
        folder.save(replace(calibration, profile=profile))
        keep_screens(rig.guard, folder)
        folder.mark_used()
        output = terminal.console(to_stderr)
        output.print(f"Calibrated in {rig.now() - started_s:.1f} s.")
        output.print(terminal.two_columns(terminal.measurements(profile)))
        output.print(f"Saved {folder.path / PROFILE_NAME}, with {PICTURE_NAME}.", soft_wrap=True)
        return profile

    def play(
        self, stored: Profile | None, options: RunOptions, watchers: Sequence[Watcher] = ()
    ) -> None:
        self._await_game(options.duration_s)
        if stored and stored.window.size_px != self._screen.target.size:
            stored = None
        profile = stored or self.measure()
        self.folder.mark_used()
        with self._match(profile, options, watchers) as match:
            try:
                campaign(self.rig, profile, not stored, match.play_by, self._measure_again)
            finally:
                keep_screens(self.rig.guard, self.folder)

    def watch(self, profile: Profile | None, options: RunOptions) -> None:
        with self._match(profile, options, ()) as match:
            match.keep_score(profile)

    @contextmanager
    def _match(
        self, profile: Profile | None, options: RunOptions, watchers: Sequence[Watcher]
    ) -> Iterator[Match]:
        with (
            taping(options.record, self.rig, profile) as tape,
            Match(self.game, self.rig, self.folder, options, [*watchers, *tape]) as match,
        ):
            yield match

    @property
    def _screen(self) -> LiveScreen:
        screen = self.rig.camera.screen
        assert isinstance(screen, LiveScreen)
        return screen

    def _await_game(self, limit_s: float | None = None) -> None:
        """Until there is evidence that the window is one."""
        rig, until_s = self.rig, self.rig.now() + max(limit_s or math.inf, SHORTEST_WAIT_S)
        try:
            while not rig.guard.found and rig.now() < until_s:
                with suppress(Resized):
                    rig.next_frame()
        except Stopped:
            raise UserError("Stopped before any game was seen. Nothing was changed.") from None
        if not rig.guard.found:
            raise UserError(
                "Nothing showed that the window is a game, so it was not played. Run the command "
                "again and start a life yourself, or start the game with --launch."
            )

    def _calibrate(self, report: Callable[[Stage], None], hints: Hints) -> procedure.Calibration:
        while True:
            # A game that was started again may have another title at this moment.
            target = replace(self._screen.target, window=self.game.target.window)
            try:
                return procedure.calibrate(self.rig, identity_of(target), report, hints)
            except Resized as resized:
                say(f"{resized.sign}, so calibration starts again.")

    def _measure_again(self, sign: str) -> Profile:
        say(f"{sign}, so the game is measured again.")
        return self.measure()


@contextmanager
def sitting(game: Game, folder: ProfileFolder, overrides: Overrides) -> Iterator[Session]:
    with folder.locked(), attached(game) as rig:
        recall_screens(rig.guard, folder)
        yield Session(game, rig, folder, overrides)
