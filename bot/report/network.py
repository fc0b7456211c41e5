"""What a DQN makes of some simulated scenes."""

import math
from itertools import islice

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor, nn

from bot.agents.dqn.agent import DqnAgent
from bot.report.charts import FLAP_COLOUR, GLIDE_COLOUR, SIZE
from bot.simulation.episode import fly
from bot.simulation.simulator import Simulator
from calibration.profile import Profile
from vision.picture import Image

FLOWN_S = 6


def sample_scenes(agent: DqnAgent, profile: Profile) -> list[Figure]:
    """Spread over a short flight, with a flap among them if it flaps at all."""
    activations: list[Image] = []

    def keep(_module: nn.Module, _inputs: object, output: Tensor) -> None:
        activations.append(output[0].relu().numpy())

    for module in agent.network.modules():
        if isinstance(module, nn.Conv2d):
            module.register_forward_hook(keep)
    seen = []
    flight = fly(Simulator(profile, seed=0), agent)
    for _, decision, _ in islice(flight, round(FLOWN_S / profile.physics.frame_s)):
        if decision.state and decision.values:
            seen.append((decision.flap, decision.state.frame, decision.values, activations[:]))
        activations.clear()
    flaps = [index for index, (flap, *_) in enumerate(seen) if flap]
    picks = {len(seen) // 3, len(seen) * 2 // 3, flaps[-1] if flaps else len(seen) - 1}
    return [_drawn(*seen[index]) for index in sorted(picks) if seen]


def _drawn(flap: bool, frame: Image, values: tuple[float, float], layers: list[Image]) -> Figure:
    figure = Figure((SIZE[0], 1.2 * SIZE[1]), layout="constrained")
    halves = figure.add_gridspec(2)
    above, below = figure.add_subfigure(halves[0]), figure.add_subfigure(halves[1])
    scene, worth = above.subplots(1, 2)
    scene.imshow(frame, cmap="gray", vmin=0, vmax=255)
    scene.set(title="Newest frame", xticks=[], yticks=[])
    names = [f"{name}\n{value:.2g}" for name, value in zip(("glide", "flap"), values, strict=True)]
    worth.bar(names, values, color=(GLIDE_COLOUR, FLAP_COLOUR), edgecolor="grey")
    worth.set(title=f"Q values: it {'flaps' if flap else 'glides'}", yticks=[])
    for number, layer in enumerate(layers, 1):
        axes = below.add_subplot(1, len(layers), number, xticks=[], yticks=[])
        axes.imshow(_tiled(layer), cmap="magma", aspect="auto")
        axes.set_title(f"Convolution {number}", fontsize=10)
    return figure


def _tiled(layer: Image) -> Image:
    """Channels side by side. Those that run down the rows are each one column."""
    channels, height, width = layer.shape
    if height == 1:
        return np.asarray(layer[:, 0].T)
    across = math.gcd(channels, 8)
    return layer.reshape(-1, across, height, width).swapaxes(1, 2).reshape(-1, across * width)
