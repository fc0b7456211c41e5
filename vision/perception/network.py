"""Runs the segmentation network, which says what each part of a picture is."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from vision.classes import COLUMN_STEP, OUTPUTS, ROWS, reduced
from vision.picture import Image

WEIGHTS = Path(__file__).with_name("network.onnx")
FEWEST_COLUMNS, MOST_COLUMNS = 2 * COLUMN_STEP, 32 * COLUMN_STEP

# A network keeps its input and its buffers between calls.
_running = threading.Lock()


@dataclass(frozen=True)
class Segmentation:
    """Cell (row, column) covers the picture's pixels from (row * down, column * across) on."""

    # By label, row and column. At an edge, their softmax is each label's share of the cell.
    logits: NDArray[np.float32]
    across: float
    down: float
    # The log odds that a whole window shows a game. Of a strip it says nothing.
    verdict: float

    @cached_property
    def labels(self) -> NDArray[np.uint8]:
        """The likeliest `Label` of each cell."""
        # Several times faster than argmax along the first axis.
        best, labels = self.logits.max(axis=0), np.zeros(self.logits.shape[1:], np.uint8)
        for label in range(1, len(self.logits)):
            labels[self.logits[label] == best] = label
        return labels


def segment(before: Image, now: Image) -> Segmentation:
    """Labels `now`. `before` is up to about 0.1 s older, or for a still the same picture."""
    height, width = now.shape[:2]
    steps = round(ROWS * width / height / COLUMN_STEP)
    columns = min(max(COLUMN_STEP * steps, FEWEST_COLUMNS), MOST_COLUMNS)
    later = _planes(now, columns)
    earlier = later if before is now else _planes(before, columns)
    logits, verdict = run(WEIGHTS, np.array([[*earlier, *later]], np.float32), OUTPUTS)
    return Segmentation(
        np.asarray(logits[0], np.float32), width / columns, height / ROWS, verdict.item()
    )


def run(weights: Path, given: Image, outputs: Sequence[str]) -> Sequence[Image]:
    with _running:
        network = _network(weights)
        network.setInput(given)
        return network.forward(outputs)


def _planes(picture: Image, columns: int) -> list[Image]:
    return list(cv2.split(reduced(picture, columns))[:3])


@cache
def _network(weights: Path) -> cv2.dnn.Net:
    # From memory, since OpenCV cannot open every path on Windows.
    return cv2.dnn.readNetFromONNX(np.fromfile(weights, np.uint8))
