"""Trains the network on freshly drawn scenes, and writes it as ONNX."""

import os
import time
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from torch import Tensor
from torch.nn import functional
from torch.utils.data import DataLoader, Dataset

from vision.classes import COLUMN_STEP, OUTPUTS, ROWS, Label
from vision.training.dice import Dice
from vision.training.exporting import export
from vision.training.muon import Muon
from vision.training.network import Network
from vision.training.scenes import UNSAID, example

# The rates rise over this share of the steps, and then fall to nothing.
MUON_RATE, ADAM_RATE, WARM_UP = 0.012, 0.006, 0.01
COLUMNS = 64, 64, 96, 96, 128, 128, 128, 160, 224, 256, 320
# A bird and a button have few pixels, which would otherwise count for little.
WEIGHTS = {Label.OBSTACLE: 1.7, Label.BIRD: 6.0, Label.BUTTON: 1.5}
VERDICT_WEIGHT = 0.1
# To spare drawing, each batch is learned this many times, that many batches apart, with its
# colours swapped.
REPEATS, APART = 4, 40


class Batches(Dataset[list[Tensor]]):
    def __init__(self, seed: int, count: int, size: int) -> None:
        self._seed, self._count, self._size = seed, count, size

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> list[Tensor]:
        cv2.setNumThreads(1)
        dice = Dice(f"{self._seed} {number}")
        columns = dice.choice(COLUMNS)
        drawn = [example(dice.getrandbits(48), columns) for _ in range(self._size)]
        return [torch.from_numpy(np.array(part)) for part in zip(*drawn, strict=True)]


def losses(network: Network, batch: list[Tensor], weights: Tensor) -> Tensor:
    """Of the labels, and of the verdicts."""
    pictures, shares, verdicts = batch
    channels = pictures.unbind(3)
    colours = torch.randperm(3).tolist()
    swapped = torch.stack([channels[moment + at] for moment in (0, 3) for at in colours], 3)
    with torch.autocast("cuda", torch.bfloat16, enabled=pictures.is_cuda):
        logits, judged = network(swapped.permute(0, 3, 1, 2).float())
    shares = shares / 255
    odds = logits.float().contiguous().log_softmax(1)
    # What is wrongly taken for one weighs as much, or every blob would be called a bird.
    stakes = torch.maximum(shares, odds.detach().exp()) * (weights - 1)
    # A thing's weight is blurred to both sides of its edge. The odds there then stay equal to the
    # shares, and give the edge's place within the pixel.
    weight = 1 + 2 * functional.avg_pool2d(stakes.sum(1, keepdim=True), 4)
    weight = functional.interpolate(weight, scale_factor=4, mode="bilinear")
    labelling = -(weight * shares * odds).sum() / weight.sum()
    judging = functional.binary_cross_entropy_with_logits(
        judged.float(), (verdicts > 0).float(), (verdicts != UNSAID).float()
    )
    return torch.stack([labelling, VERDICT_WEIGHT * judging])


def train(seed: int, batches: int, size: int) -> Network:
    torch.manual_seed(seed)
    torch.backends.cudnn.benchmark = True
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    network = Network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    kernels = {weight for weight in network.parameters() if weight.shape[2:] == (3, 3)}
    others = [weight for weight in network.parameters() if weight not in kernels]
    muon, adam = Muon(kernels), torch.optim.AdamW(others, weight_decay=0.02, fused=True)
    weights = torch.tensor([[[WEIGHTS.get(label, 1.0)]] for label in Label], device=device)
    loader = DataLoader(
        Batches(seed, batches, size),
        None,
        num_workers=(os.cpu_count() or 2) - 1,
        pin_memory=device.type == "cuda",
    )
    started_s, lately = time.perf_counter(), []
    recent: list[list[Tensor]] = []
    for number, drawn in enumerate(loader, 1):
        recent = [[part.to(device, non_blocking=True) for part in drawn], *recent]
        del recent[APART * REPEATS :]
        for repeat in range(REPEATS):
            loss = losses(network, recent[APART * repeat % len(recent)], weights)
            network.zero_grad()
            loss.sum().backward()  # type: ignore[no-untyped-call]
            done = (number - 1 + (repeat + 0.5) / REPEATS) / batches
            pace = min(done / WARM_UP, 1 - done)
            adam.param_groups[0]["lr"] = pace * ADAM_RATE
            adam.step()
            muon.step(pace * MUON_RATE)
            lately.append(loss.detach())
        if number % max(batches // 20, 1) == 0:
            labelling, judging = torch.stack(lately).mean(0).tolist()
            elapsed_s, lately = time.perf_counter() - started_s, []
            print(f"{elapsed_s:5.1f} s  {number} batches, losses {labelling:.4f} {judging:.4f}")
    trained: Network = network.cpu().eval()
    return trained


def main(
    output: Annotated[Path, typer.Argument(help="The ONNX file to write.")],
    seed: int = 0,
    batches: Annotated[int, typer.Option(min=1)] = 4_400,
    size: Annotated[int, typer.Option(min=2, help="The scenes in a batch.")] = 12,
) -> None:
    sample = torch.zeros(1, 6, ROWS, 4 * COLUMN_STEP)
    export(train(seed, batches, size), sample, COLUMN_STEP, OUTPUTS, output)


if __name__ == "__main__":
    typer.run(main)
