"""The simulator as a Gymnasium environment."""

from bot.envs.base import FlappyEnv, Report
from bot.simulation.episode import Episode
from bot.simulation.simulator import Simulator
from bot.storage.game_model import corrected
from calibration.store import ProfileFolder


class SimulatorEnv(FlappyEnv):
    """`varied` draws each life's physics from the profile's uncertainty."""

    def __init__(
        self,
        profile: str | None = None,
        observation: str = "positions",
        decisions_hz: float = 30,
        varied: bool = True,
    ) -> None:
        super().__init__(observation, decisions_hz)
        folder = ProfileFolder.chosen(profile)
        self._profile, self._varied = corrected(folder, folder.load()), varied

    def _begin(self) -> Report:
        game = Simulator(self._profile, int(self.np_random.integers(2**62)), self._varied)
        encoder = self._kind(self._profile, self._decisions_hz)
        self._episode = Episode(game, encoder.observe, encoder.pressed)
        return Report(self._episode.observation, game.scene)

    def _act(self, flap: bool) -> Report:
        self._episode.act(flap)
        return Report(self._episode.observation, self._episode.game.scene)
