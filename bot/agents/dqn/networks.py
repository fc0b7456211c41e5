"""Stacks of bytes and recent presses in; a value for gliding and one for flapping out."""

from collections.abc import Iterable

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from bot.agents.pixels import PRESSES
from bot.interface import Values
from vision.perception.stack import DEPTH, SIDE
from vision.picture import Image


def _floats(pixels: Image, device: torch.device) -> Tensor:
    # NumPy widens bytes several times faster than torch does.
    return torch.from_numpy(pixels.astype(np.float32)).to(device)


class Rows(nn.Module):
    """Reads each row of the stack whole, then convolves down the rows.

    How far a pipe is off matters in itself, and so is read directly. Height matters mostly
    against the gap, so what is learned at one height is shared with all.
    """

    def __init__(self) -> None:
        super().__init__()
        self.row = nn.Linear(DEPTH * SIDE // 2, 16)
        # Tells the floor and the ceiling from the rows between.
        self.place = nn.Parameter(torch.zeros(SIDE, 16))
        self.down = nn.ModuleList(
            nn.Conv2d(inputs, outputs, (1, size), (1, 2), (0, size // 2))
            for inputs, outputs, size in ((16, 24, 5), (24, 32, 5), (32, 48, 7))
        )
        # Each of these picks out a row, such as the bird's or a lip's, and gives its height. They
        # relate things that lie further apart than the convolutions reach.
        self.marks = nn.Linear(16, 16)
        self.heights: Tensor
        self.register_buffer("heights", torch.linspace(-6, 6, SIDE), persistent=False)
        dense = nn.Linear(48 + 16 + PRESSES, 256), nn.ReLU(), nn.Linear(256, 128), nn.ReLU()
        self.head = nn.Sequential(*dense, nn.Linear(128, 2))

    @staticmethod
    def prepare(stacks: Image, device: torch.device) -> Tensor:
        """Columns are averaged in pairs, which halves the work and keeps each edge's place."""
        rows = stacks.reshape(-1, SIDE, DEPTH)
        halved = cv2.resize(rows, (SIDE // 2, len(rows)), interpolation=cv2.INTER_LINEAR)
        return _floats(halved, device).view(len(stacks), SIDE, -1)

    def forward(self, pixels: Tensor, presses: Tensor) -> Tensor:
        rows = nn.functional.linear(pixels, self.row.weight / 255, self.row.bias) + self.place
        heights = (3 * self.marks(rows.relu_())).transpose(1, 2).softmax(2) @ self.heights
        # Shaped as a picture one pixel high, channels last, which convolves with no copying.
        features = rows[:, None].permute(0, 3, 1, 2)
        for convolution in self.down:
            features = convolution(features).relu_()
        strongest = nn.functional.max_pool2d(features, features.shape[2:]).flatten(1)
        shared, lean = self.head(torch.cat([strongest, heights, presses], 1)).unbind(1)
        # Risks span many powers of ten and are mostly small, so they start low and move fast.
        return torch.stack([3 * shared - lean, 3 * shared + lean], 1) - 3


class Classic(nn.Module):
    """Three convolutions and a small dense layer. It ignores the presses."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, size, stride in ((DEPTH, 32, 8, 4), (32, 64, 3, 1), (64, 64, 3, 1)):
            convolution = nn.Conv2d(inputs, outputs, size, stride)
            # Pooling before the ReLU gives the same values for a quarter of the work.
            layers += [convolution, nn.BatchNorm2d(outputs), nn.MaxPool2d(2), nn.ReLU()]
        dense = nn.Flatten(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 2)
        self.layers = nn.Sequential(*layers, *dense)
        for layer in self.layers:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.normal_(layer.weight, std=0.1)

    @staticmethod
    def prepare(stacks: Image, device: torch.device) -> Tensor:
        return _floats(stacks, device).mul_(1 / 255).permute(0, 3, 1, 2)

    def forward(self, pixels: Tensor, presses: Tensor) -> Tensor:
        return torch.as_tensor(self.layers(pixels))


Network = Rows | Classic


def build(name: str, seed: int = 0) -> Network:
    # These are too small to gain from more threads, and the game needs a core.
    torch.set_num_threads(1)
    # Gradients of risks near zero would otherwise be computed in slow, denormal numbers.
    torch.set_flush_denormal(True)
    with torch.random.fork_rng([]):
        torch.manual_seed(seed)
        network = Rows() if name == "rows" else Classic()
    network.to(memory_format=torch.channels_last)
    return network.eval()


def weights_of(tensors: Iterable[Tensor]) -> Values:
    return np.concatenate([t.detach().cpu().numpy().ravel() for t in tensors], dtype=np.float32)


def set_weights(tensors: Iterable[Tensor], weights: Values) -> None:
    start = 0
    for tensor in tensors:
        tensor.copy_(torch.from_numpy(weights[start : start + tensor.numel()]).view(tensor.shape))
        start += tensor.numel()
