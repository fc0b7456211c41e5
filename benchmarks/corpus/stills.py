"""Pictures by which to know a recorded game, and to check its truth by eye."""

from pathlib import Path

import cv2
import numpy as np

from benchmarks.corpus.footage import Moment, load
from benchmarks.corpus.shots import Box
from vision.picture import Image

SHEET_NAME, SHEET_WIDTH, CLOSE_UP = "truth.png", 1600, 200
BIRD_COLOUR, OPENING_COLOUR = (0, 0, 255), (255, 0, 255)


def write_stills(folder: Path) -> None:
    """Plain stills, and a sheet of them with the truth drawn on, above close-ups of its edges."""
    recording, truth = load(folder)
    moments = truth.moments
    flying = [m.time_s for m in moments if m.alive and m.bird]
    among_pipes = [m.time_s for m in moments if m.alive and m.bird and m.openings] or flying
    died_s = next(life.died_s for life in truth.lives if life.died_s)
    named = {"opening": 1.0, "death": died_s, "after-death": died_s + 1.4}
    named |= {f"play-{i}": among_pipes[i * len(among_pipes) // 5] for i in range(1, 5)}
    named |= {"last": moments[-1].time_s}
    close_s = among_pipes[len(among_pipes) // 17 :: len(among_pipes) // 17 + 1]
    (folder / "stills").mkdir(exist_ok=True)
    wholes: list[Image] = []
    birds: list[Image] = []
    corners: list[Image] = []
    image: Image = np.zeros((0, 0, 3), np.uint8)
    for frame, moment in zip(recording.frames(), moments, strict=True):
        image = image if frame.image is None else frame.image[..., :3]
        for name in [name for name, time_s in named.items() if time_s <= moment.time_s]:
            del named[name]
            cv2.imwrite(str(folder / "stills" / f"{name}.png"), image)
            view = Box(0, image.shape[1], 0, image.shape[0])
            wholes.append(_drawn(image, moment, view, truth.constants.floor, SHEET_WIDTH // 4))
        if moment.time_s in close_s and moment.bird:
            reach = round(0.9 * truth.constants.bird_width) + 4
            birds.append(_close_up(image, moment, moment.bird.x, moment.bird.y, reach))
            for gap in moment.openings[:1]:
                x, y = (gap.left, gap.top) if len(corners) % 2 else (gap.right, gap.bottom)
                corners.append(_close_up(image, moment, x, y, 20))
    rows = [*_rows(wholes), *_rows(birds), *_rows(corners)]
    cv2.imwrite(str(folder / SHEET_NAME), np.vstack(rows))


def _close_up(image: Image, moment: Moment, x: float, y: float, reach: int) -> Image:
    view = Box(round(x) - reach, round(x) + reach, round(y) - reach, round(y) + reach)
    return _drawn(image, moment, view, None, CLOSE_UP)


def _drawn(image: Image, moment: Moment, view: Box, floor: float | None, width: int) -> Image:
    scale = width / view.width
    # OpenCV counts from the centres of pixels.
    shift = [scale * (0.5 - edge) - 0.5 for edge in (view.left, view.top)]
    matrix = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    tile = cv2.warpAffine(
        image, matrix, (width, round(scale * view.height)), flags=cv2.INTER_NEAREST
    )
    boxes = [(box, OPENING_COLOUR) for box in moment.openings]
    boxes += [(moment.bird, BIRD_COLOUR)] if moment.bird else []
    boxes += [(view._replace(top=floor, bottom=floor), BIRD_COLOUR)] if floor else []
    for box, colour in boxes:
        left, right = (round(scale * (x - view.left)) for x in box[:2])
        top, bottom = (round(scale * (y - view.top)) for y in box[2:])
        cv2.rectangle(tile, (left, top), (right, bottom), colour)
    label = f"{moment.time_s:.1f} {'alive' if moment.alive else 'not alive'} {moment.score}"
    return cv2.putText(tile, label, (4, 14), cv2.FONT_HERSHEY_PLAIN, 1, BIRD_COLOUR)


def _rows(tiles: list[Image]) -> list[Image]:
    across = SHEET_WIDTH // tiles[0].shape[1] if tiles else 1
    tiles = tiles + [np.zeros_like(tile) for tile in tiles[:1]] * (-len(tiles) % across)
    return [np.hstack(tiles[start : start + across]) for start in range(0, len(tiles), across)]
