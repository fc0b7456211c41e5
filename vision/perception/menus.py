"""Reads start and death screens: their buttons, and where none are."""

from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.labels import Reading, read
from vision.perception.marks import ICONS, LARGEST_GLYPH, PHRASES, find_marks
from vision.perception.view import View
from vision.picture import Image, Rect, differs, strongest

# Shares of the field. Menus keep to the middle column, the corners and the lower half, where a row
# of buttons can appear while a click is on its way.
CLICK_POINTS = ((0.9, 0.45), (0.9, 0.3), (0.1, 0.3), (0.1, 0.45), (0.9, 0.2), (0.75, 0.2))
# A button's height, in field heights, and its width, in its own heights.
BUTTON_HEIGHT, BUTTON_ASPECT = (ICONS.shortest, LARGEST_GLYPH), (0.8, 9.0)
# A share of the field. What is wider is its ground.
WIDEST = 0.95
OUTLINE_CONTRAST = 24
THUMBNAIL = 12, 8
# A label less like a word than this has not been read. An icon, and ink with no box, must be sure.
LEGIBLE, SURE = 0.5, 0.9
# A way out is left alone unless it is this much more like a way in.
NEARER = 0.15
# Ink with no box round it is not looked for in these shares at the field's sides and ends.
RIM = 0.12, 0.12
# In the network's cells.
SMALLEST_BIRD = 12


class Button(NamedTuple):
    box: Rect
    merit: float
    # 0 if it has not been read.
    welcome: float


def calm_point(image: Image, field: Rect) -> tuple[int, int]:
    """A place in the field where a click meets no button and no lettering."""
    edges, reach = _outlines(image), round(0.03 * field.height)
    boxes = _boxes(edges, field)

    def clutter(point: tuple[int, int]) -> float:
        near = Rect(point[0] - reach, point[1] - reach, 2 * reach, 2 * reach).overlap(field)
        return any(box.contains(point) for box in boxes) + round(float(near.crop(edges).mean()), 1)

    return min((field.point(*at) for at in CLICK_POINTS), key=clutter)


def find_buttons(view: View, in_play: Image | None, least: float = 0) -> list[Rect]:
    """Labels that were not there during play, the likeliest way into a game first.

    Those that read as a way out of it are left out. One with no box has to read as a way in,
    and so, with at `least` that sureness, do all.
    """
    image, field = view.image, view.area
    boxes = (box for box in _boxes(_outlines(image), field) if box.width < WIDEST * field.width)
    boxed = {box: reading for box in boxes if (reading := _read_face(box.crop(image)))}
    buttons = []
    for box, (text, welcome, shunned) in (boxed | _bare_ways_in(image, field, list(boxed))).items():
        changed = 1 if in_play is None else differs(box.crop(image), box.crop(in_play)).mean()
        across = abs(box.point(0.5, 0.5)[0] - field.point(0.5, 0.5)[0]) / field.width
        down = (box.top - field.top) / field.height
        # Icons at the rim mute, pause or lead away. The hollows of large letters are faces too.
        central = across < 0.3 and 0.15 < down < 0.88
        is_worded = len(text) > 2 or box.width > 1.6 * box.height
        is_harmless = not shunned or welcome > shunned + NEARER
        is_read = welcome > (LEGIBLE if is_worded or len(text) > 1 else SURE)
        is_new = changed > (0.3 if box in boxed else 0.15)
        if is_new and is_harmless and (is_read or (central and is_worded)):
            leftward = 0.1 * (box.left - field.left) / field.width
            likely = is_read * (0.3 + 4 * (welcome - LEGIBLE))
            likely += 1 + view.mask(Label.BUTTON, box).mean() if box in boxed else 0
            buttons.append(Button(box, likely - across - 0.7 * down - leftward, is_read * welcome))
    # Beside a plain way in, what cannot be read is something else.
    if any(button.welcome for button in buttons if button.box in boxed):
        buttons = [button for button in buttons if button.welcome]
    buttons.sort(key=lambda button: -button.merit)
    return [button.box for button in buttons if button.welcome >= least]


def find_birds(view: View) -> list[Rect]:
    """The lowest first, as a dead one lies below any lettering that passes for it."""
    parts = (part for part in view.parts(Label.BIRD) if part[4] > SMALLEST_BIRD)
    return sorted((view.box(*part[:4]) for part in parts), key=lambda box: -box.top)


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


def _read_face(face: Image) -> Reading | None:
    """None if it is blank. Outlined letters may be legible only by their light or dark part."""
    plain = np.full_like(face, np.median(face, axis=(0, 1)))
    parts = cv2.absdiff(face, plain), cv2.subtract(face, plain), cv2.subtract(plain, face)
    inks = (_letters(strongest(part)) for part in parts)
    readings = [read(ink) for ink in inks if ink is not None]
    return max(readings, key=lambda reading: reading.sureness, default=None)


def _letters(ink: Image) -> Image | None:
    count, labels = cv2.connectedComponents((ink > max(40, ink.max() // 2)).view(np.uint8))
    rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1], [0]])
    letters = ~np.isin(np.arange(count), rim)[np.asarray(labels, int)]
    return letters.view(np.uint8) if letters.mean() > 0.015 else None


def _bare_ways_in(image: Image, field: Rect, boxes: list[Rect]) -> dict[Rect, Reading]:
    """Where readings of one place disagree, the surest holds."""
    middle = field.inset(*RIM)
    icons, phrases = (find_marks(image, middle, field.height, kind) for kind in (ICONS, PHRASES))
    readings = [(box, read(ink)) for box, ink in (icons | phrases).items()]
    taken, found = list(boxes), {}
    for box, reading in sorted(readings, key=lambda mark: -mark[1].sureness):
        if reading.sureness > SURE and all(box.overlap(other).is_empty for other in taken):
            taken.append(box)
            if reading.welcome > reading.shunned:
                found[box] = reading
    return found
