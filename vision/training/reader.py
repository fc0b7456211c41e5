"""Trains the network that reads a button's label, and writes it as ONNX."""

from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from vision.alphabet import LETTERS, ROWS, scaled
from vision.training.dice import Dice
from vision.training.exporting import export
from vision.training.inscriptions import inscription

# A line holds as many labels as fit. The network sees too little to read one by the next.
LINES, COLUMNS, APART = 8, 384, 6
RATE = 0.008


def reader() -> nn.Module:
    """From ink to logits, by letter, one row and every other column."""
    convolutions = [
        nn.Conv2d(1, 16, 3, (2, 1), 1, bias=False),
        nn.Conv2d(16, 32, 3, 2, 1, bias=False),
        nn.Conv2d(32, 40, 3, 1, 1, bias=False),
        nn.Conv2d(40, 96, (ROWS // 4, 3), 1, (0, 1), bias=False),
        nn.Conv2d(96, 96, (1, 3), 1, (0, 2), (1, 2), bias=False),
        nn.Conv2d(96, 96, (1, 3), 1, (0, 1), bias=False),
    ]
    layers = [nn.Sequential(c, nn.BatchNorm2d(c.out_channels), nn.ReLU()) for c in convolutions]
    return nn.Sequential(*layers, nn.Conv2d(96, 1 + len(LETTERS), 1))


class Lines(Dataset[tuple[Tensor, Tensor, list[int]]]):
    """Each batch is of ink, its letters end to end, and how many each line has."""

    def __init__(self, seed: int, count: int) -> None:
        self._seed, self._count = seed, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor, list[int]]:
        cv2.setNumThreads(1)
        dice, texts = Dice(f"{self._seed} {number}"), [""] * LINES
        lines = np.zeros((LINES, 1, ROWS, COLUMNS), np.float32)
        for index, (line,) in enumerate(lines):
            left = 0
            for ink, text in (inscription(dice) for _ in range(6)):
                if ink.any() and left + (label := scaled(ink)).shape[1] <= COLUMNS:
                    line[:, left : left + label.shape[1]] = label
                    left, texts[index] = left + label.shape[1] + APART, texts[index] + text
        letters = [1 + LETTERS.index(letter) for letter in "".join(texts)]
        return torch.from_numpy(lines), torch.tensor(letters), list(map(len, texts))


def train(seed: int, batches: int) -> nn.Module:
    torch.manual_seed(seed)
    network = reader().to(memory_format=torch.channels_last)
    adam = torch.optim.AdamW(network.parameters(), weight_decay=0.03, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, RATE, batches, pct_start=0.1)
    lately = []
    for lines, letters, counts in DataLoader(Lines(seed, batches), None, num_workers=1):
        odds = network(lines)[:, :, 0].permute(2, 0, 1).log_softmax(2)
        loss = functional.ctc_loss(
            odds, letters, torch.full((LINES,), len(odds)), torch.tensor(counts)
        )
        adam.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        adam.step()
        schedule.step()
        lately.append(loss.item())
        if len(lately) >= batches / 10:
            print(f"{schedule.last_epoch} batches, loss {np.mean(lately):.4f}", flush=True)
            lately = []
    trained: nn.Module = network.eval()
    return trained


def main(
    output: Annotated[Path, typer.Argument(help="The ONNX file to write.")],
    seed: int = 0,
    batches: Annotated[int, typer.Option(min=20)] = 8_000,
) -> None:
    export(train(seed, batches), torch.zeros(1, 1, ROWS, COLUMNS), 2, ["logits"], output)


if __name__ == "__main__":
    typer.run(main)
