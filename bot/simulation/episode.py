"""The simulator's one loop, which agents, batches of birds and environments all go through."""

from collections.abc import Callable, Iterator
from itertools import batched

from bot.interface import Agent, Moment, Picture
from bot.simulation.simulator import Simulator
from vision.scene import Scene


class Episode[Observation]:
    """One life, from each frame that gives an observation to the next."""

    def __init__(
        self,
        game: Simulator,
        observe: Callable[[Scene, Picture], Observation | None],
        pressed: Callable[[Scene], None],
    ) -> None:
        self.game, self._observe, self._pressed = game, observe, pressed
        # None only once the life has ended.
        self.observation = self._fly_to_observation()

    def act(self, flap: bool) -> bool:
        """Whether a press was sent."""
        if sent := flap and self.game.press():
            self._pressed(self.game.scene)
        self.game.advance()
        self.observation = self._fly_to_observation()
        return sent

    def _fly_to_observation(self) -> Observation | None:
        game = self.game
        while (seen := self._observe(game.scene, game.picture)) is None and not game.scene.ending:
            game.advance()
        return seen


def fly(game: Simulator, agent: Agent) -> Iterator[Moment]:
    """One life, to its ending."""
    episode = Episode(game, agent.decide, agent.pressed)
    while decision := episode.observation:
        agent.study(scene := game.scene)
        flapped = not scene.ending and episode.act(decision.flap)
        yield Moment(scene, decision, scene.time_s if flapped else None)
        if scene.ending:
            return


def fly_on(game: Simulator, agent: Agent) -> Iterator[tuple[Moment, ...]]:
    """Life after life, a few hundred frames at a time."""
    while True:
        yield from batched(fly(game, agent), 300, strict=False)
        game.reset()
