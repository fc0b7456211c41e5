"""Reads a button's label by its shape: does it lead into a game, or out of one?"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from vision.picture import Image, Rect

# Ink is stretched to this size.
SIZE = 48, 16
WELCOME = (
    "play,start,restart,retry,replay,again,ok,yes,go,continue,play again,try again,new game,"
    "start game,play game,play now,play!,go!,"
    "jugar,reiniciar,jogar,iniciar,recomeçar,jouer,rejouer,spielen,neustart,nochmal,gioca,riprova,"
    "mulai,main lagi,oyna,tekrar,graj,chơi lại,играть,старт,заново,开始,重新开始,再来一次,スタート"
)
SHUNNED = (
    "exit,quit,close,no,share,tweet,rate,shop,help,about,settings,options,credits,scores,mode,"
    "hard,hard mode,2 players,more games,exit game,quit game,leaderboard,difficulty,install,"
    "salir,compartir,sair,compartilhar,quitter,partager,beenden,teilen,esci,keluar,kapat,wyjście,"
    "thoát,выход,поделиться,退出,分享,終了"
)
# Icons are drawn this wide.
SIDE = 100


class Reading(NamedTuple):
    """Its correlation with the nearest label of each kind."""

    welcome: float
    shunned: float


def read(ink: Image) -> Reading:
    """`ink` is 1 on the label and 0 elsewhere."""
    label = _standardised(ink)

    def likeness(shapes: Image) -> float:
        misshapen = np.maximum(np.abs(shapes[:, -1] - label[-1]) - 0.25, 0)
        return float((shapes[:, :-1] @ label[:-1] - 0.5 * misshapen).max())

    return Reading(*map(likeness, _shapes()))


def _standardised(ink: Image) -> Image:
    """Unit length and zero mean, so that a dot product is a correlation; then the log aspect."""
    box = Rect(*cv2.boundingRect(ink))
    small = cv2.resize(box.crop(ink).astype(np.float32), SIZE, interpolation=cv2.INTER_AREA)
    cells: Image = cv2.GaussianBlur(small, (0, 0), 0.9).ravel()
    cells -= cells.mean()
    return np.append(cells / (np.linalg.norm(cells) + 1e-6), np.log(box.width / box.height))


@cache
def _shapes() -> list[Image]:
    kinds = (*_words(WELCOME), *_ways_in()), (*_words(SHUNNED), *_ways_out())
    return [np.array([_standardised(sheet) for sheet in sheets]) for sheets in kinds]


def _words(words: str) -> Iterator[Image]:
    """Each in the usual letter cases and two weights."""
    font, cases = cv2.FontFace("sans"), (str.upper, str.title, str.capitalize)
    wide = cv2.FontFace("uni")
    for text in sorted({case(word) for word in words.split(",") for case in cases}):
        for weight in (400, 700):
            sheet = np.zeros((70, 400), np.uint8)
            cv2.putText(
                sheet, text, (5, 50), (255,), font if text[0] < "\u3000" else wide, 36, weight
            )
            yield (sheet > 127).view(np.uint8)


def _polygon(reaches: Image | float, degrees: Image) -> Image:
    """Its corners lie so far from the middle, in half sides, and at those angles."""
    corners = SIDE / 2 * (1 + 1j + reaches * np.exp(1j * np.radians(degrees)))
    points = np.column_stack([corners.real, corners.imag]).round().astype(np.int32)
    return cv2.fillPoly(np.zeros((SIDE + 1, SIDE + 1), np.uint8), [points], (1,))


def _ways_in() -> Iterator[Image]:
    """A triangle, and an arrow bent into a ring."""
    yield _polygon(1, np.array([0, 120, 240]))
    arc = np.linspace(0, 270, 19)
    for inner in (0.5, 0.65):
        reaches = np.array(
            [*[0.8] * len(arc), 1, 0.4 + inner / 2, inner - 0.2, *[inner] * len(arc)]
        )
        degrees = np.array([*arc, 270, 320, 270, *arc[::-1]])
        for turn in range(0, 360, 30):
            yield from (_polygon(reaches, turn + way * degrees) for way in (1, -1))


def _ways_out() -> Iterator[Image]:
    """A star, a cross, a cog, a house, the sign for sharing, and a letter O."""
    yield _polygon(np.tile([1, 0.42], 5), 36 * np.arange(10) - 90)
    yield _polygon(np.tile([1, 1, 0.2], 4), np.add.outer(90 * np.arange(4), [36, 54, 90]).ravel())
    circle = 15 * np.arange(24)
    for hole in (0.3, 0.5):
        cog = _polygon(np.tile([1, 1, 0.75, 0.75], 8), 11.25 * np.arange(32))
        yield cog - _polygon(hole, circle)
        yield _polygon(1, circle) - _polygon(0.25 + hole, circle)
    yield _polygon(np.array([1, 1, 0.7, 1, 1, 0.7, 1]), np.array([270, 0, 0, 48, 132, 180, 180]))
    sign, dots = np.zeros((SIDE, SIDE), np.uint8), np.array([(75, 18), (18, 50), (75, 82)])
    for dot in dots.tolist():
        cv2.circle(sign, dot, 16, (1,), cv2.FILLED)
    yield cv2.polylines(sign, [dots], False, (1,), 7)
