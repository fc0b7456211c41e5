"""One sitting at a real window: measuring, playing, and measuring again when the game changes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bot import terminal
from bot.attach import Game, attached
from bot.campaign import campaign
from bot.listener import Listener
from bot.model import FILE_NAME, Model
from bot.options import RunOptions
from bot.play import GameChanged, Outcome, Watcher, play
from bot.q_agent import QAgent
from bot.spectate import spectate
from bot.terminal import say
from bot.trainer import BackgroundTrainer
from calibration import procedure
from calibration.failure import Stage
from calibration.lesson import Lesson
from calibration.overrides import Overrides
from calibration.procedure import Hints
from calibration.profile import Profile
from calibration.rig import Rig, Stopped
from calibration.store import PICTURE_NAME, PROFILE_NAME, ProfileFolder, write_profile
from vision.errors import UserError
from vision.live_screen import LiveScreen
from vision.recording import Recorder


@dataclass(frozen=True)
class Session:
    game: Game
    rig: Rig
    folder: ProfileFolder
    overrides: Overrides

    def measure(self, watch: bool = False, to_stderr: bool = True) -> Profile:
        game, rig, folder = self.game, self.rig, self.folder
        request = "Play three short lives" if watch else "Leave the mouse and keys alone"
        say(f"Calibrating {game.identity.title!r}. {request}; {game.how_to_stop}")
        started_s = rig.now()

        def report(stage: Stage) -> None:
            say(f"{rig.now() - started_s:5.1f} s  {stage}")

        try:
            hints = self.overrides.hints
            if watch:
                shown = self._be_shown(report)
                hints = Hints(hints.flap or shown.flap, hints.restart or shown.restart)
            calibration = procedure.calibrate(rig, game.identity, report, hints)
        except Stopped:
            raise UserError("Stopped before calibration was done. Nothing was changed.") from None
        finally:
            rig.release()
        profile = self.overrides.apply(calibration.profile)
        folder.save(replace(calibration, profile=profile))
        folder.mark_used()
        output = terminal.console(to_stderr)
        output.print(f"Calibrated in {rig.now() - started_s:.1f} s.")
        output.print(terminal.measurements(profile))
        output.print(f"Saved {folder.path / PROFILE_NAME}, with {PICTURE_NAME}.", soft_wrap=True)
        return profile

    def play(
        self, stored: Profile | None, options: RunOptions, watchers: Sequence[Watcher] = ()
    ) -> None:
        profile = stored or self.measure()
        self.folder.mark_used()
        with self._watchers(profile, options) as own:
            play_by = partial(self._play_by, options, [*watchers, *own])
            outcome = campaign(self.rig, profile, not stored, play_by, self._measure_again)
            _report(outcome, options)

    def watch(self, profile: Profile | None, options: RunOptions) -> None:
        say(f"Keeping your score. {self.game.how_to_stop}")
        with self._watchers(profile, options) as watchers:
            duration_s, episodes = options.duration_s or math.inf, options.episodes or math.inf
            look = profile.look if profile else None
            _report(spectate(self.rig, look, duration_s, episodes, watchers), options)

    def _be_shown(self, report: Callable[[Stage], None]) -> Hints:
        screen = self.rig.camera.screen
        assert isinstance(screen, LiveScreen)
        with closing(Listener(self.game.desktop, screen)) as listener:
            return Lesson(self.rig, listener).learn(report)

    def _measure_again(self, sign: str) -> Profile:
        say(f"{sign}, so the game is measured again.")
        return self.measure()

    def _play_by(
        self,
        options: RunOptions,
        watchers: list[Watcher],
        profile: Profile,
        unproven: bool,
        resumed: Outcome | None,
    ) -> Outcome:
        agent = QAgent(_model_for(self.folder, profile, options.train).table, profile)
        trainer = (
            BackgroundTrainer(self.folder.path / FILE_NAME, profile) if options.train else None
        )
        learning = " and learning" * options.train
        say(f"Playing{learning} as {self.folder.name!r}. {self.game.how_to_stop}")
        outcome = None
        try:
            with trainer or nullcontext():
                outcome = play(
                    self.rig,
                    profile,
                    agent,
                    trainer=trainer,
                    duration_s=options.duration_s or math.inf,
                    episodes=options.episodes or math.inf,
                    watchers=watchers,
                    resumed=resumed,
                    unproven=unproven,
                )
        except UserError as failure:
            # The last save has failed. The scores still stand.
            if outcome is None:
                raise
            if outcome.failure is None or isinstance(outcome.failure, GameChanged):
                outcome.failure = failure
        return outcome

    @contextmanager
    def _watchers(self, profile: Profile | None, options: RunOptions) -> Iterator[list[Watcher]]:
        if options.record is None:
            yield [terminal.Commentary()]
            return
        with recorder_for(options.record, self.rig, profile) as recorder:
            yield [
                terminal.Commentary(),
                lambda frame, scene, sent: recorder.add(frame, None if sent is None else str(sent)),
            ]


@contextmanager
def sitting(game: Game, folder: ProfileFolder, overrides: Overrides) -> Iterator[Session]:
    with folder.locked(), attached(game) as rig:
        yield Session(game, rig, folder, overrides)


def _report(outcome: Outcome, options: RunOptions) -> None:
    terminal.print_outcome(outcome, options.as_json)
    if outcome.failure:
        raise outcome.failure


def _model_for(folder: ProfileFolder, profile: Profile, train: bool) -> Model:
    path = folder.path / FILE_NAME
    stored = Model.load(path) if path.exists() else None
    if stored and stored.memory.calibrated == profile.physics:
        return stored
    model = Model.solved(profile)
    if stored:
        say("The profile's physics have been edited, so the table is solved from them afresh.")
        if not train:
            return model
        folder.keep_copy(path)
    model.save(path)
    return model


def recorder_for(path: Path, rig: Rig, profile: Profile | None) -> Recorder:
    recorder = Recorder(path, rig.camera.bounds[2:])
    if profile:
        write_profile(profile, path / PROFILE_NAME)
        rig.camera.watched = profile.layout.field_px
    return recorder
