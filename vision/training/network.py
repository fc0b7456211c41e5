"""The segmentation network: a small U-Net, with the whole picture's gist at its narrowest."""

from itertools import pairwise
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.classes import Label

# Channels at a half, a quarter, ... of the picture's size. The wide layers are small, and so cheap.
WIDTHS = 16, 24, 40, 80, 128


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs, momentum=0.01), nn.ReLU())


class Context(nn.Module):
    """Tells each cell of its row, its column and the whole picture. Floors, obstacles and the
    edges of a field all run along those.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gists = nn.ModuleList(nn.Conv2d(width, width, 1) for _ in range(3))
        self.layer = _layer(width, width)

    def forward(self, features: Tensor) -> Tensor:
        told = features
        for gist, along in zip(self.gists, [(2,), (3,), (2, 3)], strict=True):
            told = told + gist(features.mean(along, keepdim=True)).relu()
        return features + cast(Tensor, self.layer(told))


class Network(nn.Module):
    """From two BGR pictures, as six channels of 0 to 255, to a logit for each label and pixel,
    and one for the window showing a game.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = _layer(6, WIDTHS[0], stride=2)
        self.downs = nn.ModuleList(
            nn.Sequential(_layer(a, b, stride=2), _layer(b, b)) for a, b in pairwise(WIDTHS)
        )
        self.middle = nn.Sequential(Context(WIDTHS[-1]), Context(WIDTHS[-1]))
        self.narrowings = nn.ModuleList(_layer(b, a, size=1) for a, b in pairwise(WIDTHS))
        self.ups = nn.ModuleList(_layer(width, width) for width in WIDTHS[:-1])
        # Each cell of the half-size map labels its own four pixels.
        self.head = nn.Conv2d(WIDTHS[0], 4 * len(Label), 1)
        self.judge = nn.Sequential(nn.Conv2d(2 * WIDTHS[-1], 32, 1), nn.ReLU(), nn.Conv2d(32, 1, 1))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        maps = [self.stem(pictures / 128 - 1)]
        for down in self.downs:
            maps.append(down(maps[-1]))
        features: Tensor = self.middle(maps.pop())
        # A game may fill the window, or be a small part of it.
        pooled = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        verdict = self.judge(torch.cat(pooled, 1)).flatten()
        for narrow, up in zip(self.narrowings[::-1], self.ups[::-1], strict=True):
            features = up(functional.interpolate(narrow(features), scale_factor=2) + maps.pop())
        return torch.pixel_shuffle(self.head(features), 2), verdict
