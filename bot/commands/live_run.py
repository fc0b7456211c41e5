"""One run at a real window: who plays and learns, who looks on, and the record that it leaves."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from typing import Any

from bot.agents.factory import AgentFactory
from bot.agents.settings import PlannedSettings
from bot.commands.options import RunOptions
from bot.display.announcer import Announcer
from bot.display.death_log import DeathLog
from bot.display.overlay import Overlay
from bot.display.results import print_outcome
from bot.display.status import Status
from bot.play.outcome import Limits, Outcome, Watcher
from bot.play.playing import play
from bot.play.scoreboard import Scoreboard
from bot.play.watching import keep_score
from bot.storage.runs import PERSON, Run
from bot.terminal import say
from bot.training.background import BackgroundTrainer
from bot.training.live import LiveTraining
from bot.training.practice import practise
from bot.window.attach import Game
from calibration.control.rig import Rig
from calibration.measuring.pilot import Pilot
from calibration.model.physics import Physics
from calibration.profile import Profile
from calibration.store import ProfileFolder
from vision.capture.live_screen import LiveScreen


class LiveRun:
    """A context manager, which stores and prints the scores however the run ends."""

    def __init__(
        self,
        game: Game,
        rig: Rig,
        folder: ProfileFolder,
        options: RunOptions,
        watchers: Sequence[Watcher],
    ) -> None:
        self._game, self._rig, self._folder, self._options = game, rig, folder, options
        self._outcome: Outcome | None = None
        # It has the bird until the first spell of play.
        self.pilot: Pilot | None = None
        # Noted as play begins, since a new calibration takes the stored model away.
        self._player: dict[str, Any] = {"agent": PERSON}
        self._watchers = watchers
        self._limits = Limits(options.duration_s or math.inf, options.episodes or math.inf)

    def __enter__(self) -> LiveRun:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if not (outcome := self._outcome):
            return
        try:
            self._save(outcome)
        finally:
            print_outcome(outcome, self._options.as_json)
            if outcome.failure and kind is None:
                raise outcome.failure

    def play_by(self, profile: Profile, unproven: bool, resumed: Outcome | None) -> Outcome:
        """Until the run is over, or the game needs measuring again."""
        factory = AgentFactory(self._options.choice, self._folder, profile).or_stored()
        train = self._options.train
        self._prepare(factory, resumed)
        agent, trainer, choice = factory.agent(train), None, factory.choice
        settings = factory.settings().model_dump(mode="json")
        self._player = {"agent": choice.name, "settings": settings, "seed": choice.seed}
        who = f"{self._folder.name!r}, with {choice.name}"
        say(f"Playing{' and learning' * train} as {who}. {self._game.how_to_stop}")
        if train:
            trainer = BackgroundTrainer(partial(LiveTraining.of, factory), agent)
        outcome = self._outcome = resumed or Outcome(self._rig.now(), self._rig.now())
        with (
            trainer or nullcontext(),
            self._watching(outcome.scoreboard, factory, trainer) as watchers,
        ):
            # A full collection over every imported module would take longer than a frame.
            gc.freeze()
            pilot, self.pilot = self.pilot, None
            return play(
                self._rig,
                profile,
                agent,
                self._limits,
                watchers=watchers,
                resumed=outcome,
                unproven=unproven,
                skilled=isinstance(choice.recipe, PlannedSettings),
                pilot=pilot,
            )

    def keep_score(self, profile: Profile | None) -> None:
        """Of a person's play."""
        say(f"Keeping your score. {self._game.how_to_stop}")
        geometry = profile.geometry if profile else None
        outcome = self._outcome = Outcome(self._rig.now(), self._rig.now())
        with Status(outcome.scoreboard, lambda: "nothing", self._game.how_to_stop) as status:
            watchers: list[Watcher] = [*self._watchers, status]
            keep_score(
                self._rig, geometry, outcome, self._limits, Announcer(outcome.scoreboard), watchers
            )

    def _save(self, outcome: Outcome) -> None:
        lives = outcome.scoreboard.lives
        Run(
            **self._player,
            where="live",
            seconds=round(outcome.played_s, 1),
            trained=self._options.train,
            scores=[life.score for life in lives if life.died],
            unfinished=[life.score for life in lives if not life.died],
            lives=lives,
            reaction_ms=outcome.reactions_ms(range(101)),
        ).save(self._folder)

    def _prepare(self, factory: AgentFactory, resumed: Outcome | None) -> None:
        """Practise first if there is no model, unless the recipe is to learn from live play."""
        if factory.is_untrained and not (self._options.train and factory.learns_live_alone):
            say("There is no model for this game yet. The game can wait; leave it open.")
            run = practise(factory, self._rig.stopped)
            if resumed:
                resumed.paused_s += run.seconds

    @contextmanager
    def _watching(
        self,
        scoreboard: Scoreboard,
        factory: AgentFactory,
        trainer: BackgroundTrainer | None,
    ) -> Iterator[list[Watcher]]:
        profile, screen = factory.corrected(), self._rig.camera.screen

        def physics() -> Physics:
            return (trainer and trainer.physics) or profile.physics

        def learning() -> str:
            return trainer.progress if trainer else "nothing, without --train"

        death_log = DeathLog(scoreboard, self._folder, factory.choice.name, profile, physics)
        watchers: list[Watcher] = [
            *filter(None, [trainer]),
            *self._watchers,
            death_log,
            Announcer(scoreboard),
        ]
        if preview := self._options.preview:
            assert isinstance(screen, LiveScreen)
            surroundings = None if self._game.where.private else screen.surroundings
            watchers.append(preview.watcher(Overlay(profile.geometry, physics()), surroundings))
        with closing(death_log), Status(scoreboard, learning, self._game.how_to_stop) as status:
            yield [*watchers, status]
        if preview:
            preview.hide()
