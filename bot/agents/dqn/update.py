"""The DQN update: a target network, double Q, n-step returns, and demonstrations."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from bot.agents.dqn.checkpoint import Checkpoint
from bot.agents.dqn.networks import Network, build, set_weights, weights_of
from bot.agents.dqn.replay import Batch
from bot.agents.pixels import PixelObservation
from bot.agents.settings import DqnSettings
from bot.interface import FLAP, GLIDE, Decision, Values
from vision.picture import Image

# Getting the teacher's choice right counts for more than getting its two values right.
VALUE_WEIGHT = 0.1
# The teacher's leaning is exaggerated, since even a slight one is a choice that it would make.
SHARPNESS = 3
# Adam's state, under its names in a checkpoint.
ADAM = {"adam_mean": "exp_avg", "adam_square": "exp_avg_sq"}


def q_values(outputs: Tensor, values: str) -> Tensor:
    return -outputs.sigmoid() if values == "risk" else outputs


def best_actions(outputs: Tensor, values: str) -> Tensor:
    """Taken from the outputs, since risks too small for float32 still differ as logits."""
    return outputs.argmin(1) if values == "risk" else outputs.argmax(1)


def td_losses(taken: Tensor, targets: Tensor, settings: DqnSettings) -> Tensor:
    """`taken` holds the outputs for the actions taken, and `targets` their Q targets."""
    if settings.loss == "log":
        return functional.binary_cross_entropy_with_logits(taken, -targets, reduction="none")
    errors = q_values(taken, settings.values) - targets
    return errors.abs() if settings.loss == "l1" else errors.square()


def _leaning(logits: Tensor) -> Tensor:
    """Positive where flapping is the safer."""
    return logits[:, GLIDE] - logits[:, FLAP]


def lesson_loss(outputs: Tensor, lessons: Tensor) -> Tensor:
    """Rows of `lessons` that are NaN count for nothing."""
    known, lessons = ~lessons[:, 0].isnan(), lessons.nan_to_num()
    choice = functional.binary_cross_entropy_with_logits(
        _leaning(outputs), (SHARPNESS * _leaning(lessons)).sigmoid(), reduction="none"
    )
    value = functional.huber_loss(outputs, lessons, reduction="none").mean(1)
    return (known * (choice + VALUE_WEIGHT * value)).mean()


def priorities(outputs: Tensor, lessons: Tensor) -> Tensor:
    """High where the network may choose against the teacher, and much hangs on the choice."""
    stake = _leaning(lessons.sigmoid())
    return (stake.abs().sqrt() * (-stake.sign() * _leaning(outputs)).sigmoid()).nan_to_num()


def _inputs(
    network: Network, stacks: Image, presses: Image, device: torch.device
) -> tuple[Tensor, Tensor]:
    return network.prepare(stacks, device), torch.from_numpy(presses).to(device, torch.float32)


@torch.inference_mode()
def choose(
    network: Network, values: str, stacks: Image, presses: Image
) -> tuple[list[bool], list[list[float]]]:
    """Whether to flap, and the two Q values, for each of several observations."""
    device = next(network.parameters()).device
    outputs = network(*_inputs(network, stacks, presses, device))
    flaps = [action == FLAP for action in best_actions(outputs, values).tolist()]
    return flaps, q_values(outputs, values).tolist()


def epsilon(settings: DqnSettings, updates: int) -> float:
    ends = settings.epsilon_start, settings.epsilon_end
    return float(np.interp(updates, (0, settings.epsilon_updates), ends))


def explore(
    flap: bool,
    pixels: PixelObservation,
    share: float,
    settings: DqnSettings,
    dice: np.random.Generator,
) -> Decision:
    acted = dice.random() < settings.random_flaps if dice.random() < share else flap
    return Decision(acted, True, state=pixels, explored=acted != flap)


class Updater:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.settings = settings = checkpoint.memory.settings
        self.updates, arrays = checkpoint.memory.updates, checkpoint.arrays
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.online, self.target = (build(settings.network).to(self._device) for _ in range(2))
        set_weights(self.online.state_dict().values(), arrays["latest"])
        set_weights(self.target.state_dict().values(), arrays["target"])
        self._optimiser = torch.optim.Adam(
            self.online.parameters(), settings.learning_rate, settings.betas, fused=True
        )
        for weights in self.online.parameters():
            step = torch.tensor(float(self.updates), device=self._device)
            moments = {key: torch.zeros_like(weights) for key in ADAM.values()}
            self._optimiser.state[weights] = {"step": step} | moments
        for name, key in ADAM.items():
            set_weights(self._moments(key), arrays[name])
        # Once a block this large has been freed, glibc keeps smaller ones for reuse, and each
        # update no longer pays for fresh pages.
        np.empty(30_000_000, np.uint8)

    def _moments(self, key: str) -> list[Tensor]:
        return [self._optimiser.state[weights][key] for weights in self.online.parameters()]

    def store_in(self, checkpoint: Checkpoint) -> None:
        checkpoint.memory.updates = self.updates
        checkpoint.arrays["latest"] = weights_of(self.online.state_dict().values())
        checkpoint.arrays["target"] = weights_of(self.target.state_dict().values())
        for name, key in ADAM.items():
            checkpoint.arrays[name] = weights_of(self._moments(key))

    @property
    def _pace(self) -> float:
        """Scales the learning rate, and the target's blend, so that it averages ever longer."""
        halving = self.settings.rate_halving
        return 1 / (1 + self.updates / halving) if halving else 1

    def update(self, batch: Batch) -> tuple[float, Values]:
        """One step of the optimiser. Returns the TD loss, and each sample's new priority."""
        settings, online = self.settings, self.online
        actions, lessons, returns, discounts, weights = (
            torch.from_numpy(array).to(self._device)
            for array in (
                batch.actions,
                batch.lessons,
                batch.returns,
                batch.discounts,
                batch.weights,
            )
        )
        with torch.no_grad():
            later = _inputs(online, batch.later_frames, batch.later_presses, self._device)
            judged = self.target(*later)
            chosen = best_actions(online(*later) if settings.double else judged, settings.values)
            onward = q_values(judged.gather(1, chosen[:, None])[:, 0], settings.values)
        outputs = online.train()(*_inputs(online, batch.frames, batch.presses, self._device))
        online.eval()
        taken = outputs.gather(1, actions[:, None])[:, 0]
        targets = returns + discounts * onward
        if settings.advantage:
            values = q_values(outputs.detach(), settings.values)
            regret = values.amax(1) - values.gather(1, actions[:, None])[:, 0]
            targets = targets - settings.advantage * regret
            targets = targets.clamp(min=-1) if settings.values == "risk" else targets
        loss = td = (weights * td_losses(taken, targets, settings)).mean()
        if settings.teacher:
            loss = td + settings.teacher * lesson_loss(outputs, lessons)
        self._optimiser.param_groups[0]["lr"] = settings.learning_rate * self._pace
        self._optimiser.zero_grad()
        torch.autograd.backward(loss)
        self._optimiser.step()
        self.updates += 1
        if self.updates % settings.target_every == 0:
            self._follow()
        return td.item(), priorities(outputs.detach(), lessons).cpu().numpy()

    def _follow(self) -> None:
        latest = self.online.state_dict()
        for name, weights in self.target.state_dict().items():
            if weights.is_floating_point():
                weights.lerp_(latest[name], self.settings.target_blend * self._pace)
