"""One run at a real window: who plays and learns, who looks on, and the record that it leaves."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext

from bot import terminal
from bot.agent import Agent
from bot.attach import Game
from bot.insight.chronicle import Chronicle
from bot.insight.coroner import Coroner
from bot.insight.illustrator import Illustrator
from bot.insight.status import Status
from bot.options import RunOptions
from bot.outcome import Outcome, Watcher
from bot.play import play
from bot.practice import practise
from bot.q.agent import QAgent
from bot.reviver import GameChanged
from bot.roster import Entrant
from bot.runs import PERSON, Run
from bot.settings import SolvedSettings
from bot.spectate import spectate
from bot.student import Adopter
from bot.terminal import say
from bot.trainer import BackgroundTrainer
from calibration.profile import Physics, Profile
from calibration.rig import Rig
from calibration.store import ProfileFolder
from vision.camera import Resized
from vision.errors import UserError
from vision.live_screen import LiveScreen


class Match:
    def __init__(
        self,
        game: Game,
        rig: Rig,
        folder: ProfileFolder,
        options: RunOptions,
        watchers: Sequence[Watcher],
    ) -> None:
        self._game, self._rig, self._folder, self._options = game, rig, folder, options
        self._chronicle = Chronicle()
        self._watchers = watchers
        self._duration_s = options.duration_s or math.inf
        self._episodes = options.episodes or math.inf

    def play_by(self, profile: Profile, unproven: bool, resumed: Outcome | None) -> Outcome:
        """Until the run is over, or the game needs measuring again."""
        entrant, train = self._entrant(profile), self._options.train
        self._prepare(entrant, resumed)
        agent, trainer = entrant.agent(train), None
        if train:
            assert isinstance(agent, Adopter)
            trainer = BackgroundTrainer(entrant.student, agent)
        who = f"{self._folder.name!r}, with {entrant.plan.name}"
        say(f"Playing{' and learning' * train} as {who}. {self._game.how_to_stop}")
        outcome = None
        try:
            with trainer or nullcontext(), self._onlookers(entrant, agent, trainer) as watchers:
                # A full collection over every imported module would take longer than a frame.
                gc.freeze()
                outcome = play(
                    self._rig,
                    profile,
                    agent,
                    trainer=trainer,
                    duration_s=self._duration_s,
                    episodes=self._episodes,
                    watchers=watchers,
                    resumed=resumed,
                    unproven=unproven,
                    skilled=isinstance(entrant.plan.recipe, SolvedSettings),
                )
                self._chronicle.cut()
        except UserError as failure:
            # The last save has failed. The scores still stand.
            if outcome is None:
                raise
            if outcome.failure is None or isinstance(outcome.failure, GameChanged | Resized):
                outcome.failure = failure
        return outcome

    def keep_score(self, profile: Profile | None) -> Outcome:
        """Of a person's play."""
        say(f"Keeping your score. {self._game.how_to_stop}")
        look = profile.look if profile else None
        with Status(self._chronicle, lambda: "nothing", self._game.how_to_stop) as status:
            limits = self._duration_s, self._episodes
            watchers: list[Watcher] = [*self._watchers, status]
            outcome = spectate(self._rig, look, *limits, self._chronicle, watchers)
        self._chronicle.cut()
        return outcome

    def report(self, outcome: Outcome, profile: Profile | None) -> None:
        """With no `profile`, it was a person who played."""
        lives, entrant = self._chronicle.lives, self._entrant(profile) if profile else None
        causes: list[str] = [life.cause for life in lives if life.cause]
        run = Run(
            agent=entrant.plan.name if entrant else PERSON,
            where="live",
            seconds=round(outcome.ended_s - outcome.started_s - outcome.paused_s, 1),
            trained=self._options.train,
            settings=entrant.settings().model_dump(mode="json") if entrant else {},
            seed=entrant.plan.seed if entrant else None,
            scores=[life.score for life in lives if life.died],
            unfinished=[life.score for life in lives if not life.died],
            lives=lives,
            reaction_ms=outcome.reactions_ms(range(101)),
        )
        try:
            run.save(self._folder)
        finally:
            terminal.print_outcome(outcome, causes, self._options.as_json)
            if outcome.failure:
                raise outcome.failure

    def _entrant(self, profile: Profile) -> Entrant:
        return Entrant(self._options.plan, self._folder, profile).or_stored()

    def _prepare(self, entrant: Entrant, resumed: Outcome | None) -> None:
        """Practise first if there is no model, unless the recipe is to learn from live play."""
        if entrant.is_untrained and not (self._options.train and entrant.learns_live_alone):
            say("There is no model for this game yet. The game can wait; leave it open.")
            run = practise(entrant, self._rig.stopped)
            if resumed:
                resumed.paused_s += run.seconds

    @contextmanager
    def _onlookers(
        self, entrant: Entrant, agent: Agent, trainer: BackgroundTrainer | None
    ) -> Iterator[list[Watcher]]:
        profile, screen = entrant.profile, self._rig.camera.screen
        assert isinstance(screen, LiveScreen)

        def physics() -> Physics:
            return agent.physics if isinstance(agent, QAgent) else profile.physics

        def learning() -> str:
            return trainer.progress if trainer else "nothing, without --train"

        watchers: list[Watcher] = [*self._watchers, self._chronicle]
        if preview := self._options.preview:
            surroundings = None if self._game.where.private else screen.surroundings
            watchers.append(preview.watcher(Illustrator(profile.look, physics()), surroundings))
        coroner = self._chronicle.coroner = Coroner(
            self._folder, entrant.plan.name, profile, physics
        )
        with closing(coroner), Status(self._chronicle, learning, self._game.how_to_stop) as status:
            yield [*watchers, status]
        if preview:
            preview.hide()
