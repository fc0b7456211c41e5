"""One sitting at a real window: measuring, playing, and measuring again when the game changes."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from bot import terminal
from bot.attach import Game, attached, identity_of
from bot.campaign import campaign
from bot.listener import Listener
from bot.options import RunOptions
from bot.plan import Plan
from bot.play import GameChanged, Outcome, Watcher, play
from bot.practice import practise
from bot.roster import Entrant
from bot.runs import PERSON, Run
from bot.settings import SolvedSettings
from bot.spectate import spectate
from bot.student import Adopter
from bot.terminal import say
from bot.trainer import BackgroundTrainer
from calibration import procedure
from calibration.failure import Stage
from calibration.inputs import Step
from calibration.lesson import Lesson
from calibration.overrides import Overrides
from calibration.procedure import Hints
from calibration.profile import Profile
from calibration.rig import Rig, Stopped
from calibration.store import PICTURE_NAME, PROFILE_NAME, ProfileFolder, write_profile
from vision.camera import Frame, Resized
from vision.errors import UserError
from vision.live_screen import LiveScreen
from vision.recording import Recorder
from vision.scene import Scene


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
            calibration = self._calibrate(report, hints)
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
            self._report(outcome, options, self._entrant(options.plan, profile))

    def watch(self, profile: Profile | None, options: RunOptions) -> None:
        say(f"Keeping your score. {self.game.how_to_stop}")
        with self._watchers(profile, options) as watchers:
            duration_s, episodes = options.duration_s or math.inf, options.episodes or math.inf
            look = profile.look if profile else None
            self._report(spectate(self.rig, look, duration_s, episodes, watchers), options, None)

    @property
    def _screen(self) -> LiveScreen:
        screen = self.rig.camera.screen
        assert isinstance(screen, LiveScreen)
        return screen

    def _calibrate(self, report: Callable[[Stage], None], hints: Hints) -> procedure.Calibration:
        while True:
            # A game that was started again may have another title at this moment.
            target = replace(self._screen.target, window=self.game.target.window)
            try:
                return procedure.calibrate(self.rig, identity_of(target), report, hints)
            except Resized as resized:
                say(f"{resized.sign}, so calibration starts again.")

    def _be_shown(self, report: Callable[[Stage], None]) -> Hints:
        with closing(Listener(self.game.desktop, self._screen)) as listener:
            return Lesson(self.rig, listener).learn(report)

    def _measure_again(self, sign: str) -> Profile:
        say(f"{sign}, so the game is measured again.")
        return self.measure()

    def _entrant(self, plan: Plan, profile: Profile) -> Entrant:
        return Entrant(plan, self.folder, profile).or_stored()

    def _prepare(self, entrant: Entrant, train: bool, resumed: Outcome | None) -> None:
        """Practise first if there is no model, unless the recipe is to learn from live play."""
        if entrant.is_untrained and not (train and entrant.learns_live_alone):
            say("There is no model for this game yet. The game can wait; leave it open.")
            run = practise(entrant, self.rig.stopped)
            if resumed:
                resumed.paused_s += run.seconds

    def _report(self, outcome: Outcome, options: RunOptions, entrant: Entrant | None) -> None:
        terminal.print_outcome(outcome, options.as_json)
        tally, fatal = outcome.tally, set(outcome.tally.fatal)
        run = Run(
            agent=entrant.plan.name if entrant else PERSON,
            where="live",
            seconds=round(outcome.ended_s - outcome.started_s - outcome.paused_s, 1),
            trained=options.train,
            settings=entrant.settings().model_dump(mode="json") if entrant else {},
            seed=entrant.plan.seed if entrant else None,
            scores=[tally.scores[life] for life in tally.fatal],
            unfinished=[s for life, s in enumerate(tally.scores) if life not in fatal],
        )
        try:
            run.save(self.folder)
        finally:
            if outcome.failure:
                raise outcome.failure

    def _play_by(
        self,
        options: RunOptions,
        watchers: list[Watcher],
        profile: Profile,
        unproven: bool,
        resumed: Outcome | None,
    ) -> Outcome:
        entrant = self._entrant(options.plan, profile)
        self._prepare(entrant, options.train, resumed)
        agent, trainer = entrant.agent(options.train), None
        if options.train:
            assert isinstance(agent, Adopter)
            trainer = BackgroundTrainer(entrant.student, agent)
        learning = " and learning" * options.train
        who = f"{self.folder.name!r}, with {entrant.plan.name}"
        say(f"Playing{learning} as {who}. {self.game.how_to_stop}")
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
                    skilled=isinstance(entrant.plan.recipe, SolvedSettings),
                )
        except UserError as failure:
            # The last save has failed. The scores still stand.
            if outcome is None:
                raise
            if outcome.failure is None or isinstance(outcome.failure, GameChanged | Resized):
                outcome.failure = failure
        return outcome

    @contextmanager
    def _watchers(self, profile: Profile | None, options: RunOptions) -> Iterator[list[Watcher]]:
        if options.record is None:
            yield [terminal.Commentary()]
            return
        with recorder_for(options.record, self.rig, profile) as recorder:
            yield [terminal.Commentary(), _Taping(recorder)]


class _Taping:
    """A recording that has to end does not end the play."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder: Recorder | None = recorder

    def __call__(self, frame: Frame, scene: Scene, sent: Step | None) -> None:
        try:
            if self._recorder:
                self._recorder.add(frame, None if sent is None else str(sent))
        except UserError as failure:
            say(f"Play goes on, but the recording has ended. {failure}")
            self._recorder = None


@contextmanager
def sitting(game: Game, folder: ProfileFolder, overrides: Overrides) -> Iterator[Session]:
    with folder.locked(), attached(game) as rig:
        yield Session(game, rig, folder, overrides)


def recorder_for(path: Path, rig: Rig, profile: Profile | None) -> Recorder:
    recorder = Recorder(path, rig.camera.bounds[2:])
    if profile:
        write_profile(profile, path / PROFILE_NAME)
        rig.camera.watch(profile.layout.field_px, profile.essential)
    return recorder
