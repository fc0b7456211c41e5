"""The segmentation network: a small U-Net, with the whole picture's gist at its narrowest."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from vision.classes import Label

# Channels at a half, a quarter, ... of the picture's size. The wide layers are small, and so cheap.
WIDTHS = 16, 24, 40, 64, 96


def _layer(inputs: int, outputs: int, stride: int = 1, size: int = 3) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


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
        self.gist = nn.Sequential(nn.Conv2d(WIDTHS[-1], WIDTHS[-1], 1), nn.ReLU())
        self.middle = _layer(WIDTHS[-1], WIDTHS[-1])
        self.narrowings = nn.ModuleList(_layer(b, a, size=1) for a, b in pairwise(WIDTHS))
        self.ups = nn.ModuleList(_layer(width, width) for width in WIDTHS[:-1])
        # Each cell of the half-size map labels its own four pixels.
        self.head = nn.Conv2d(WIDTHS[0], 4 * len(Label), 1)
        self.judge = nn.Sequential(nn.Conv2d(2 * WIDTHS[-1], 32, 1), nn.ReLU(), nn.Conv2d(32, 1, 1))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        maps = [self.stem(pictures / 128 - 1)]
        for down in self.downs:
            maps.append(down(maps[-1]))
        features: Tensor = maps.pop()
        features = self.middle(features + self.gist(features.mean((2, 3), keepdim=True)))
        # A game may fill the window, or be a small part of it.
        pooled = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        verdict = self.judge(torch.cat(pooled, 1)).flatten()
        for narrow, up in zip(self.narrowings[::-1], self.ups[::-1], strict=True):
            features = up(functional.interpolate(narrow(features), scale_factor=2) + maps.pop())
        return torch.pixel_shuffle(self.head(features), 2), verdict
