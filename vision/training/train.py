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

from vision.classes import COLUMN_STEP, ROWS, Label
from vision.training.dice import Dice
from vision.training.network import Network
from vision.training.scenes import example

BATCH, RATE = 32, 6e-3
COLUMNS = 96, 128, 128, 160, 224, 256, 352
# A bird and a button have few pixels, which would otherwise count for little.
WEIGHTS = {Label.OBSTACLE: 2.0, Label.BIRD: 6.0, Label.BUTTON: 2.0}
# To spare drawing, each batch is learned this many times, with its colours swapped.
REPEATS = 3


class Batches(Dataset[tuple[Tensor, Tensor]]):
    def __init__(self, seed: int, count: int) -> None:
        self._seed, self._count = seed, count

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        cv2.setNumThreads(1)
        dice = Dice(f"{self._seed} {number}")
        columns = dice.choice(COLUMNS)
        drawn = [example(dice.getrandbits(48), columns) for _ in range(BATCH)]
        pictures, labels = (torch.from_numpy(np.array(part)) for part in zip(*drawn, strict=True))
        return pictures, labels


def train(seed: int, batches: int) -> Network:
    torch.manual_seed(seed)
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    network = Network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, RATE, REPEATS * batches, pct_start=0.05
    )
    weights = torch.tensor([WEIGHTS.get(label, 1.0) for label in Label], device=device)
    loader = DataLoader(Batches(seed, batches), None, num_workers=(os.cpu_count() or 2) - 1)
    started_s, losses = time.perf_counter(), []
    recent: list[list[Tensor]] = []
    for number, drawn in enumerate(loader, 1):
        recent = [[part.to(device) for part in drawn], *recent][: 20 * REPEATS]
        for pictures, labels in (recent[20 * repeat % len(recent)] for repeat in range(REPEATS)):
            colours = torch.randperm(3).tolist()
            inputs = pictures[..., colours + [3 + at for at in colours]].permute(0, 3, 1, 2).float()
            loss = functional.cross_entropy(network(inputs), labels.long(), weights)
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
            losses.append(loss.detach())
        if number % max(batches // 20, 1) == 0:
            elapsed_s = time.perf_counter() - started_s
            print(f"{elapsed_s:5.0f} s  {number:,} batches, loss {torch.stack(losses).mean():.4f}")
            losses = []
    trained: Network = network.cpu().eval()
    return trained


def export(network: Network, path: Path) -> None:
    sample = torch.zeros(1, 6, ROWS, 4 * COLUMN_STEP)
    shapes = ({3: COLUMN_STEP * torch.export.Dim("steps", min=2, max=64)},)
    program = torch.onnx.export(network, (sample,), dynamic_shapes=shapes, verbose=False)
    assert program
    # These would name the paths of the machine that trained it.
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()
    program.save(path, external_data=False)


def main(
    output: Annotated[Path, typer.Argument(help="The ONNX file to write.")],
    seed: int = 0,
    batches: Annotated[int, typer.Option(min=8, help=f"Of {BATCH} scenes each.")] = 12_000,
) -> None:
    export(train(seed, batches), output)


if __name__ == "__main__":
    typer.run(main)
