"""From the strokes that a game drew to its bird and its openings."""

from collections.abc import Sequence
from itertools import pairwise

from benchmarks.corpus.shots import Box


def union(boxes: Sequence[Box]) -> Box:
    lefts, rights, tops, bottoms = zip(*boxes, strict=True)
    return Box(min(lefts), max(rights), min(tops), max(bottoms))


def openings(strokes: Sequence[Box], field: Box) -> list[Box]:
    """From left to right. Where a half is missing, the opening reaches the edge of the field."""
    columns: list[list[Box]] = []
    for box in sorted(strokes):
        across = box.right > field.left and box.left < field.right
        if not (across and box.bottom > field.top and box.top < field.bottom):
            continue
        if not columns or box.left >= union(columns[-1]).right:
            columns.append([])
        columns[-1].append(box)
    return [_opening(column, field) for column in columns]


def _opening(column: list[Box], field: Box) -> Box:
    solids: list[Box] = []
    for box in sorted(column, key=lambda box: box.top):
        # Pieces that are laid end to end may leave a seam.
        joins = solids and box.top <= solids[-1].bottom + 2
        solids.append(union([solids.pop(), box]) if joins else box)
    whole = union(solids)
    between = [(upper.bottom, lower.top) for upper, lower in pairwise(solids)]
    beyond = [(field.top, whole.top), (whole.bottom, field.bottom)]
    top, bottom = max(between or beyond, key=lambda span: span[1] - span[0])
    return Box(whole.left, whole.right, top, bottom)
