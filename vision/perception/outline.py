"""The box round a bird whose pixels are mixed with those of its trail, its glow and sparks."""

import statistics

import cv2
import numpy as np

from vision.picture import Image, Rect, column_sums, row_sums, runs, strongest

# A row of the body is at least this full, next to its middle; tips add this share of its size.
SOLID, TIP = 0.4, 0.12
# What lies beyond an end that is this full is no tip.
BLUNT = 0.9
# The bird's own edges have at least this share of their usual contrast. A glow's have less.
SHARP = 0.4
NEIGHBOURS = np.ones((3, 3), np.uint8)


def outline(
    pixels: Image, mask: Image, middle: int, tail: int, width: float, height: float
) -> Rect:
    """Of the lump at row `middle`, which usually has this size. A trail lies left of `tail`."""
    edges = strongest(cv2.morphologyEx(pixels, cv2.MORPH_GRADIENT, NEIGHBOURS)) * mask
    contrasts, half = edges[:, tail:].max(axis=1), round(height / 2)
    least = SHARP * statistics.median(contrasts[max(0, middle - half) : middle + half + 1].tolist())
    filled = row_sums(mask[:, tail:])
    top, bottom = _body(filled, contrasts > least, middle, height, round(TIP * height), True)
    if top == bottom:
        return Rect(0, 0, 0, 0)
    filled, is_sharp = column_sums(mask[top:bottom]), edges[top:bottom].max(axis=0) > least
    left, right = _body(filled, is_sharp, int(filled.argmax()), width, round(2 * TIP * width))
    return Rect(left, top, right - left, bottom - top)


def _body(
    filled: Image, sharp: Image, middle: int, size: float, slack: int, is_even: bool = False
) -> tuple[int, int]:
    """The solid stretch nearest `middle`, with its thin tips.

    It `is_even` if its ends are alike, as a beak and a tail are not.
    """
    counts, is_sharp = filled.tolist(), [*sharp.tolist(), False, False]
    fullest = max(counts[max(0, middle - slack) : middle + slack + 1])
    stretches = runs(filled >= max(2, SOLID * fullest), bridge=slack)
    if not stretches:
        return 0, 0
    first, last = min(stretches, key=lambda s: max(s[0] - middle, middle - s[1]))
    # A band of it may have a colour of the scenery's.
    for start, end in stretches:
        if max(end, last) - min(start, first) <= size:
            first, last = min(start, first), max(end, last)
    while last - first > size / 2 and not is_sharp[first]:
        first += 1
    while last - first > size / 2 and not is_sharp[last - 1]:
        last -= 1
    # One that is short of its size has longer tips, which may hang by a thread.
    shortfall = round(size) - (last - first)
    longest = max(slack, shortfall)

    def tip(end: int, outward: int) -> int:
        length = 0
        while length <= longest and (
            is_sharp[end + outward * (length + 1)]
            or (length + 2 <= shortfall and is_sharp[end + outward * (length + 2)])
        ):
            length += 1
        return length if counts[end] < BLUNT * fullest else 0

    before, after = tip(first, -1), tip(last - 1, 1)
    # What goes on for longer than a tip is a trail, and hides one like that at the other end.
    if is_even and max(before, after) > longest:
        before = after = min(before, after)
    return first - min(before, longest), last + min(after, longest)
