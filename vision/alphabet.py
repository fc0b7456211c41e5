"""What the network that reads buttons takes in, and what it tells apart."""

import string
import unicodedata

import cv2
import numpy as np

from vision.picture import Image, Rect

# Icons count as letters: a triangle or a bent arrow, and a star, a cross or their like.
WAY_IN, WAY_OUT = "▶", "✕"
# Those letters of the words that are known which look like no Latin one.
CYRILLIC = "дзилыя"
# It gives a logit for each of these, after one for none, at every other column.
LETTERS = string.ascii_lowercase + string.digits + CYRILLIC + WAY_IN + WAY_OUT
LOOK_ALIKE = str.maketrans("авгекмнопрстухь\N{LATIN SMALL LETTER ALPHA}", "abrekmhonpctyxba")
# Ink is scaled to this many rows, with that many blank columns at each end.
ROWS, MARGIN = 20, 6


def spelled(words: str) -> str:
    """As the network reads them: with no case, accents, spaces or punctuation."""
    plain = unicodedata.normalize("NFD", words.lower()).translate(LOOK_ALIKE)
    return "".join(letter for letter in plain if letter in LETTERS)


def scaled(ink: Image) -> Image:
    """`ink` is 1 on the label and 0 elsewhere."""
    box = Rect(*cv2.boundingRect(ink))
    size = max(round(ROWS * box.width / box.height), 1), ROWS
    small = cv2.resize(box.crop(ink).astype(np.float32), size, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 0, 0, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
