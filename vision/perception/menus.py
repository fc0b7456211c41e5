"""Reads start and death screens: their buttons, and where none are."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vision.classes import Label
from vision.perception.labels import Reading, read
from vision.perception.view import View
from vision.picture import Image, Rect, differs, strongest

# Shares of the field. Menus keep to the middle column, the corners and the lower half, where a row
# of buttons can appear while a click is on its way.
CLICK_POINTS = ((0.9, 0.45), (0.9, 0.3), (0.1, 0.3), (0.1, 0.45), (0.9, 0.2), (0.75, 0.2))
# A button's height, in field heights, and its width, in its own heights.
BUTTON_HEIGHT, BUTTON_ASPECT = (0.028, 0.2), (0.8, 9.0)
# A share of the field. What is wider is its ground.
WIDEST = 0.95
OUTLINE_CONTRAST = 24
THUMBNAIL = 12, 8
# A label less like a word than this has not been read. An icon, and ink with no box, must be sure.
LEGIBLE, SURE = 0.5, 0.9
# A way out is left alone unless it is this much more like a way in.
NEARER = 0.15
# Ink with no box round it is what is darker, or lighter, than one of these greys.
GREYS = range(32, 256, 32)
# It is looked for in a field of at most this many rows, less these shares at its sides and ends.
READ_ROWS, RIM = 512, (0.12, 0.12)
# In field heights.
SMALLEST_LETTER = 0.014
# In its own heights: an icon has nothing this near to it, and words are nearer than that.
ICON_SPACE, WORD_SPACE = 0.2, 0.8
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


def find_buttons(image: Image, field: Rect, in_play: Image | None) -> list[Rect]:
    """Labels that were not there during play, the likeliest way into a game first.

    Those that read as a way out of it are left out. One with no box has to read as a way in.
    """
    boxes = (box for box in _boxes(_outlines(image), field) if box.width < WIDEST * field.width)
    boxed = {box: reading for box in boxes if (reading := _read_face(box.crop(image)))}
    view = View.of(image, image, field) if boxed else None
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
            likely += 1 + view.mask(Label.BUTTON, box).mean() if view and box in boxed else 0
            buttons.append(Button(box, likely - across - 0.7 * down - leftward, is_read * welcome))
    # Beside a plain way in, what cannot be read is something else.
    if any(button.welcome for button in buttons if button.box in boxed):
        buttons = [button for button in buttons if button.welcome]
    return [button.box for button in sorted(buttons, key=lambda button: -button.merit)]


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
    middle, step = field.inset(*RIM), max(field.height / READ_ROWS, 1)
    grey = cv2.cvtColor(middle.crop(image), cv2.COLOR_BGRA2GRAY)
    grey = cv2.resize(grey, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    # Most marks are the same at several greys.
    inks = {
        Rect(*(round(step * side) for side in box)).moved(*middle[:2]): ink
        for level in GREYS
        for side in (grey < level, grey > level)
        for are_icons in (True, False)
        for box, ink in _marks(side.view(np.uint8), field.height / step, are_icons)
    }
    readings = [(box, read(ink)) for box, ink in inks.items()]
    taken, found = list(boxes), {}
    for box, reading in sorted(readings, key=lambda mark: -mark[1].sureness):
        if reading.sureness > SURE and all(box.overlap(other).is_empty for other in taken):
            taken.append(box)
            if reading.welcome > reading.shunned:
                found[box] = reading
    return found


def _marks(ink: Image, field_height: float, are_icons: bool) -> Iterator[tuple[Rect, Image]]:
    """Each icon, or else each line of words."""
    if are_icons:
        # It parts them from the outlines that they lie on.
        ink = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    _, parts, stats, _ = cv2.connectedComponentsWithStats(ink)
    glyphs = np.flatnonzero(stats[:, 2:4].max(axis=1) < BUTTON_HEIGHT[1] * field_height)
    space, least = (ICON_SPACE, BUTTON_HEIGHT[0]) if are_icons else (WORD_SPACE, SMALLEST_LETTER)
    joined = np.zeros_like(ink)
    for left, top, width, height in stats[glyphs, :4].tolist():
        reach = round(space * height / 2)
        joined[top : top + height, max(left - reach, 0) : left + width + reach] = 1
    for contour in cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (around := Rect(*cv2.boundingRect(contour))).height > least * field_height:
            own = np.isin(around.crop(parts), glyphs).view(np.uint8)
            box = Rect(*cv2.boundingRect(own))
            if (box.width < 1.3 * box.height) == are_icons:
                yield box.moved(around.left, around.top), own
