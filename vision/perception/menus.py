"""Reads start and death screens: their buttons, and where none are."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.view import View
from vision.picture import Image, Rect, differs

# Shares of the field. Menus keep to the middle column, the corners and the lower half, where a row
# of buttons can appear while a click is on its way.
CLICK_POINTS = ((0.9, 0.45), (0.9, 0.3), (0.1, 0.3), (0.1, 0.45), (0.9, 0.2), (0.75, 0.2))
# A button's height, in field heights, and its width, in its own heights.
BUTTON_HEIGHT, BUTTON_ASPECT = (0.028, 0.2), (0.8, 9.0)
OUTLINE_CONTRAST = 24
THUMBNAIL = 12, 8
LABEL = 48, 12
WELCOME = "play,start,restart,retry,replay,again,ok,yes,go,continue,play again,try again,new game"
SHUNNED = (
    "exit,quit,close,no,share,tweet,rate,shop,help,about,settings,options,credits,scores,mode,"
    "hard,hard mode,2 players,more games,exit game,quit game,leaderboard,difficulty"
)
# A label that correlates with a word less than this has not been read.
LEGIBLE, SURE = 0.5, 0.8


class Button(NamedTuple):
    box: Rect
    merit: float


def calm_point(image: Image, field: Rect) -> tuple[int, int]:
    """A place in the field where a click meets no button and no lettering."""
    edges, reach = _outlines(image), round(0.03 * field.height)
    boxes = _boxes(edges, field)

    def clutter(point: tuple[int, int]) -> float:
        near = Rect(point[0] - reach, point[1] - reach, 2 * reach, 2 * reach).overlap(field)
        return any(box.contains(point) for box in boxes) + round(float(near.crop(edges).mean()), 1)

    return min((field.point(*at) for at in CLICK_POINTS), key=clutter)


def find_buttons(image: Image, field: Rect, in_play: Image | None) -> list[Rect]:
    """Labelled boxes that were not there during play, the likeliest way into a game first.

    Those whose label reads as a way out of it are left out.
    """
    buttons, view = [], View.of(image, image, field)
    for box in _boxes(_outlines(image), field):
        appeared = in_play is None or differs(box.crop(image), box.crop(in_play)).mean() > 0.3
        label = _label(box.crop(image))
        if not appeared or label is None:
            continue
        welcome, shunned = (_likeness(label, words) for words in (WELCOME, SHUNNED))
        across = abs(box.point(0.5, 0.5)[0] - field.point(0.5, 0.5)[0]) / field.width
        down = (box.top - field.top) / field.height
        read = welcome > max(LEGIBLE, shunned)
        # Icons at the rim mute, pause or lead away.
        central = across < 0.3 and 0.15 < down < 0.88
        # The hollows of large letters are faces too.
        wide = box.width > 1.6 * box.height
        if (read and (wide or welcome > SURE)) or (
            central and wide and shunned < max(LEGIBLE, welcome)
        ):
            leftward = 0.1 * (box.left - field.left) / field.width
            likely = 3 * read * welcome + float(view.mask(Label.BUTTON, box).mean())
            buttons.append(Button(box, likely - across - 0.7 * down - leftward))
    return [button.box for button in sorted(buttons, key=lambda button: -button.merit)]


def thumbnail(image: Image, point: tuple[int, int]) -> str:
    """The surroundings of a point, as a hex digit of brightness for each cell."""
    reach = max(7, len(image) // 64)
    patch = cv2.getRectSubPix(
        cv2.cvtColor(image, cv2.COLOR_BGRA2GRAY), (3 * reach, 2 * reach), point
    )
    cells = cv2.resize(patch, THUMBNAIL, interpolation=cv2.INTER_AREA)
    return "".join(f"{int(cell) >> 4:x}" for cell in cells.ravel().tolist())


def looks_alike(first: str, second: str) -> bool:
    """Allows for a button that lights up under the pointer."""
    a, b = (np.array([int(digit, 16) for digit in text], float) for text in (first, second))
    if min(a.std(), b.std()) < 0.5:
        return bool(np.abs(a - b).mean() < 1)
    return bool(np.corrcoef(a, b)[0, 1] > 0.8)


def _outlines(image: Image) -> Image:
    steepest = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    return 1 - cv2.inRange(steepest, (0, 0, 0, 0), (*[OUTLINE_CONTRAST] * 3, 255)) // 255


def _boxes(edges: Image, field: Rect) -> list[Rect]:
    """Button-sized plain faces, rounded or square, with something drawn inside."""
    faces = np.ascontiguousarray(1 - field.crop(edges))
    contours, tree = cv2.findContours(faces, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    boxes = []
    for index, contour in enumerate(contours):
        left, top, width, height = cv2.boundingRect(contour)
        sized = BUTTON_HEIGHT[0] <= (height + 4) / field.height <= BUTTON_HEIGHT[1]
        shaped = BUTTON_ASPECT[0] <= width / height <= BUTTON_ASPECT[1]
        if sized and shaped and tree[0, index, 3] < 0:
            hull = cv2.contourArea(cv2.convexHull(contour))
            if hull > 0.7 * width * height and cv2.contourArea(contour) > 0.8 * hull:
                boxes.append(Rect(field.left + left, field.top + top, width, height))
    return boxes


def _label(face: Image) -> Image | None:
    """The lettering on a face, at a standard size. None if the face is blank."""
    ink = cv2.absdiff(face, np.full_like(face, np.median(face, axis=(0, 1))))[..., :3].max(axis=2)
    count, labels = cv2.connectedComponents((ink > max(40, ink.max() // 2)).view(np.uint8))
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1], [0]])
    letters = ~np.isin(np.arange(count), rim)[np.asarray(labels, int)]
    return _standardised(letters.view(np.uint8)) if letters.mean() > 0.015 else None


def _standardised(ink: Image) -> Image:
    """Unit length and zero mean, so that a dot product is a correlation; then the log aspect."""
    box = Rect(*cv2.boundingRect(ink))
    small = cv2.resize(box.crop(ink).astype(np.float32), LABEL, interpolation=cv2.INTER_AREA)
    cells: Image = cv2.GaussianBlur(small, (0, 0), 0.8).ravel()
    cells -= cells.mean()
    return np.append(cells / (np.linalg.norm(cells) + 1e-6), np.log(box.width / box.height))


def _likeness(label: Image, words: str) -> float:
    shapes = _shapes(words)
    misshapen = np.maximum(np.abs(shapes[:, -1] - label[-1]) - 0.25, 0)
    return float((shapes[:, :-1] @ label[:-1] - 0.5 * misshapen).max())


@cache
def _shapes(words: str) -> Image:
    """Each word in the usual letter cases and two weights. The play triangle is welcome too."""
    sheets: list[Image] = []
    for text in {
        case(word) for word in words.split(",") for case in (str.upper, str.title, str.capitalize)
    }:
        for weight in (1, 3):
            sheet = np.zeros((80, 500), np.uint8)
            cv2.putText(sheet, text, (5, 55), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (255,), weight)
            sheets.append(sheet)
    if words is WELCOME:
        corners = np.array([(0, 0), (36, 20), (0, 40)])
        sheets.append(cv2.fillConvexPoly(np.zeros((41, 41), np.uint8), corners, (255,)))
    return np.array([_standardised((sheet > 127).view(np.uint8)) for sheet in sheets])
