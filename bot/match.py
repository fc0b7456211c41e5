"""One run at a real window: who plays and learns, who looks on, and the record that it leaves."""

import gc
import math
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from typing import Any

from bot import terminal
from bot.agent import Agent
from bot.attach import Game
from bot.insight.announcer import Announcer
from bot.insight.coroner import Coroner
from bot.insight.illustrator import Illustrator
from bot.insight.status import Status
from bot.options import RunOptions
from bot.outcome import Outcome, Watcher
from bot.play import play
from bot.practice import practise
from bot.q.agent import QAgent
from bot.roster import Entrant
from bot.runs import PERSON, Run
from bot.settings import SolvedSettings
from bot.spectate import spectate
from bot.student import Adopter
from bot.tally import Tally
from bot.terminal import say
from bot.trainer import BackgroundTrainer
from calibration.profile import Physics, Profile
from calibration.rig import Rig
from calibration.store import ProfileFolder
from vision.live_screen import LiveScreen


class Match:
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
        # Noted as play begins, since a new calibration takes the stored model away.
        self._player: dict[str, Any] = {"agent": PERSON}
        self._watchers = watchers
        self._duration_s = options.duration_s or math.inf
        self._episodes = options.episodes or math.inf

    def __enter__(self) -> Match:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if not (outcome := self._outcome):
            return
        try:
            self._save(outcome)
        finally:
            terminal.print_outcome(outcome, self._options.as_json)
            if outcome.failure and kind is None:
                raise outcome.failure

    def play_by(self, profile: Profile, unproven: bool, resumed: Outcome | None) -> Outcome:
        """Until the run is over, or the game needs measuring again."""
        entrant = Entrant(self._options.plan, self._folder, profile).or_stored()
        train = self._options.train
        self._prepare(entrant, resumed)
        agent, trainer, plan = entrant.agent(train), None, entrant.plan
        settings = entrant.settings().model_dump(mode="json")
        self._player = {"agent": plan.name, "settings": settings, "seed": plan.seed}
        who = f"{self._folder.name!r}, with {plan.name}"
        say(f"Playing{' and learning' * train} as {who}. {self._game.how_to_stop}")
        if train:
            assert isinstance(agent, Adopter)
            trainer = BackgroundTrainer(entrant.student, agent)
        outcome = self._outcome = resumed or Outcome(self._rig.now(), self._rig.now())
        with (
            trainer or nullcontext(),
            self._onlookers(outcome.tally, entrant, agent, trainer) as watchers,
        ):
            # A full collection over every imported module would take longer than a frame.
            gc.freeze()
            return play(
                self._rig,
                profile,
                agent,
                trainer=trainer,
                duration_s=self._duration_s,
                episodes=self._episodes,
                watchers=watchers,
                resumed=outcome,
                unproven=unproven,
                skilled=isinstance(plan.recipe, SolvedSettings),
            )

    def keep_score(self, profile: Profile | None) -> None:
        """Of a person's play."""
        say(f"Keeping your score. {self._game.how_to_stop}")
        look = profile.look if profile else None
        outcome = self._outcome = Outcome(self._rig.now(), self._rig.now())
        with Status(outcome.tally, lambda: "nothing", self._game.how_to_stop) as status:
            limits = self._duration_s, self._episodes
            watchers: list[Watcher] = [*self._watchers, status]
            spectate(self._rig, look, outcome, *limits, Announcer(outcome.tally), watchers)

    def _save(self, outcome: Outcome) -> None:
        lives = outcome.tally.lives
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

    def _prepare(self, entrant: Entrant, resumed: Outcome | None) -> None:
        """Practise first if there is no model, unless the recipe is to learn from live play."""
        if entrant.is_untrained and not (self._options.train and entrant.learns_live_alone):
            say("There is no model for this game yet. The game can wait; leave it open.")
            run = practise(entrant, self._rig.stopped)
            if resumed:
                resumed.paused_s += run.seconds

    @contextmanager
    def _onlookers(
        self, tally: Tally, entrant: Entrant, agent: Agent, trainer: BackgroundTrainer | None
    ) -> Iterator[list[Watcher]]:
        profile, screen = entrant.profile, self._rig.camera.screen

        def physics() -> Physics:
            return agent.physics if isinstance(agent, QAgent) else profile.physics

        def learning() -> str:
            return trainer.progress if trainer else "nothing, without --train"

        coroner = Coroner(tally, self._folder, entrant.plan.name, profile, physics)
        watchers: list[Watcher] = [*self._watchers, coroner, Announcer(tally)]
        if preview := self._options.preview:
            assert isinstance(screen, LiveScreen)
            surroundings = None if self._game.where.private else screen.surroundings
            watchers.append(preview.watcher(Illustrator(profile.look, physics()), surroundings))
        with closing(coroner), Status(tally, learning, self._game.how_to_stop) as status:
            yield [*watchers, status]
        if preview:
            preview.hide()
