"""One session at a real window: measuring, playing, and measuring again when the game changes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from bot import terminal
from bot.agents.settings import PlannedSettings
from bot.commands.live_run import LiveRun
from bot.commands.options import RunOptions
from bot.display.preview import Preview
from bot.display.results import measurements
from bot.play.outcome import Watcher
from bot.play.recalibration import play_and_recalibrate
from bot.play.recorder import recording_to
from bot.play.restarts import GameChanged
from bot.storage.carry_over import found_again, save_with_models
from bot.storage.screens import keep_screens, recall_screens
from bot.terminal import say
from bot.window.attach import Game, attached, identity_of
from calibration.control.guard import PROBING
from calibration.control.rig import Rig, Stopped
from calibration.measuring import procedure
from calibration.measuring.demonstration import Demonstration
from calibration.measuring.failure import CalibrationFailed, Stage
from calibration.measuring.pilot import Pilot
from calibration.measuring.procedure import Hints
from calibration.overrides import Overrides
from calibration.profile import Profile
from calibration.store import (
    FAILURE_NAME,
    PICTURE_NAME,
    PROFILE_NAME,
    ProfileFolder,
    home,
    write_picture,
)
from vision.capture.camera import Resized
from vision.capture.live_screen import LiveScreen
from vision.errors import UserError

# Time for a start screen to be probed, however short the run.
SHORTEST_WAIT_S = 6.0


@dataclass
class Session:
    game: Game
    rig: Rig
    folder: ProfileFolder
    overrides: Overrides
    preview: Preview | None
    # One of these may prove to be of this game at another size, and replace an empty `folder`.
    others: Sequence[ProfileFolder] = ()
    # Of what lasts until the session ends.
    stack: ExitStack = field(default_factory=ExitStack)
    _pilot: Pilot | None = None

    def measure(
        self, watch: bool = False, to_stderr: bool = True, is_rough: bool = False
    ) -> Profile:
        game, rig = self.game, self.rig
        request = "Play three short lives" if watch else "Leave the mouse and keys alone"
        if not watch:
            self._await_game()
        say(f"Calibrating {game.identity.title!r}. {request}; {game.how_to_stop}")
        started_s, may_have_moved = rig.now(), rig.guard.has_moved

        def report(stage: Stage) -> None:
            say(f"{rig.now() - started_s:5.1f} s  {stage}")

        if self.preview:
            surroundings = None if game.where.private else self._screen.surroundings
            rig.sights.listener = partial(self.preview.show_sight, surroundings)
        try:
            hints = self.overrides.hints
            if watch:
                shown = Demonstration(rig).learn(report)
                hints = Hints(hints.flap or shown.flap, hints.restart or shown.restart)
            calibration = self._calibrate(report, replace(hints, is_rough=is_rough))
        except Stopped:
            raise UserError("Stopped before calibration was done. Nothing was changed.") from None
        finally:
            rig.release()
            rig.sights.listener = None
        if pilot := calibration.pilot:
            self._pilot = self.stack.enter_context(closing(pilot))
            pilot.fly_meanwhile()
        profile, folder = self._save(calibration, may_have_moved), self.folder
        keep_screens(rig.guard, folder)
        folder.mark_used()
        output = terminal.console(to_stderr)
        output.print(f"Calibrated in {rig.now() - started_s:.1f} s.")
        output.print(terminal.two_columns(measurements(profile)))
        output.print(f"Saved {folder.path / PROFILE_NAME}, with {PICTURE_NAME}.", soft_wrap=True)
        return profile

    def _save(self, calibration: procedure.Calibration, may_have_moved: bool) -> Profile:
        new = calibration.profile
        for folder in [self.folder] if self.folder.exists else self.others:
            if found := found_again(folder, new, may_have_moved):
                if folder != self.folder:
                    self.stack.enter_context(folder.locked())
                self.folder, (carried, rescaling) = folder, found
                profile = self.overrides.apply(carried)
                save_with_models(folder, replace(calibration, profile=profile), rescaling)
                say(f"It is {folder.name!r}, at {rescaling.scale:.0%}. What it learned is kept.")
                return profile
        profile = self.overrides.apply(new)
        self.folder.save(replace(calibration, profile=profile))
        return profile

    def play(
        self, stored: Profile | None, options: RunOptions, watchers: Sequence[Watcher] = ()
    ) -> None:
        self._await_game(options.duration_s)
        if stored and stored.window.region_px[2:] != self.rig.camera.bounds[2:]:
            stored = None
        # The default agent needs no practice, and training goes on fitting its model.
        is_rough = options.train and isinstance(options.choice.recipe, PlannedSettings)
        profile = stored or self.measure(is_rough=is_rough)
        self.folder.mark_used()
        with self._live_run(profile, options, watchers) as run:
            run.pilot = self._pilot
            try:
                play_and_recalibrate(
                    self.rig, profile, not stored, run.play_by, self._measure_again
                )
            finally:
                keep_screens(self.rig.guard, self.folder)
                self._keep_way_back()

    def _keep_way_back(self) -> None:
        """One that play had to search for, unless it was with controls given for this run only."""
        if (steps := self.rig.way_back) and self.overrides.hints == Hints() and self.folder.exists:
            self.folder.save_way_back(steps)

    def watch(self, profile: Profile | None, options: RunOptions) -> None:
        with self._live_run(profile, options, ()) as run:
            run.keep_score(profile)

    @contextmanager
    def _live_run(
        self, profile: Profile | None, options: RunOptions, watchers: Sequence[Watcher]
    ) -> Iterator[LiveRun]:
        with (
            recording_to(options.record, self.rig, profile) as recorders,
            LiveRun(self.game, self.rig, self.folder, options, [*watchers, *recorders]) as run,
        ):
            yield run

    @property
    def _screen(self) -> LiveScreen:
        screen = self.rig.camera.screen
        assert isinstance(screen, LiveScreen)
        return screen

    def _await_game(self, limit_s: float | None = None) -> None:
        """Until there is evidence that the window is one."""
        rig, until_s = self.rig, self.rig.now() + max(limit_s or math.inf, SHORTEST_WAIT_S)
        try:
            while not rig.guard.found and (rig.now() < until_s or rig.guard.obstacle == PROBING):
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
def session_at(
    game: Game,
    folder: ProfileFolder,
    overrides: Overrides,
    preview: Preview | None,
    others: Sequence[ProfileFolder] = (),
) -> Iterator[Session]:
    with folder.locked(), attached(game) as rig, ExitStack() as stack:
        recall_screens(rig.guard, folder)
        try:
            yield Session(game, rig, folder, overrides, preview, others, stack)
        except (CalibrationFailed, GameChanged) as failure:
            if (picture := rig.sights.picture()) is not None:
                write_picture(picture, path := home() / FAILURE_NAME)
                failure.args = (f"{failure} {path} shows what it saw and pressed.",)
            raise
