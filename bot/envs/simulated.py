"""The simulator as a Gymnasium environment."""

from bot.envs.base import FlappyEnv, Report
from bot.q.model import corrected
from bot.simulator import Simulator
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
        self._game = Simulator(self._profile, int(self.np_random.integers(2**62)), self._varied)
        self._observer = self._kind(self._profile, self._decisions_hz)
        return self._fly_to_report()

    def _act(self, flap: bool) -> Report:
        if flap and self._game.press():
            self._observer.pressed(self._game.scene)
        self._game.advance()
        return self._fly_to_report()

    def _fly_to_report(self) -> Report:
        game = self._game
        while (seen := self._observer.look(game.scene, game.picture)) is None:
            if game.scene.ending:
                break
            game.advance()
        return Report(seen, game.scene)
