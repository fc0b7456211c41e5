"""Reads a button's label: does it lead into a game, or out of one?"""

import difflib
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vision.alphabet import LETTERS, WAY_IN, WAY_OUT, scaled, spelled
from vision.perception.network import run
from vision.picture import Image

WEIGHTS = Path(__file__).with_name("reader.onnx")
WELCOME = (
    f"{WAY_IN},play,start,restart,retry,replay,again,ok,yes,go,continue,begin,reset,play again,"
    "try again,new game,start game,restart game,play game,play now,start over,"
    "jugar,reiniciar,empezar,comenzar,reintentar,jogar,iniciar,começar,novamente,jouer,commencer,"
    "réessayer,spielen,nochmal,gioca,inizia,riprova,ricomincia,mulai,main lagi,oyna,başla,tekrar,"
    "graj,chơi,играть,старт,заново"
)
SHUNNED = (
    f"{WAY_OUT},x,exit,quit,close,no,cancel,share,tweet,rate,shop,store,help,how to,about,settings,"
    "options,credits,scores,mode,easy,normal,hard,players,more,leaderboard,difficulty,install,"
    "download,github,google,login,sign in,"
    "salir,compartir,sair,compartilhar,quitter,partager,beenden,teilen,esci,keluar,kapat,cikis,"
    "wyjście,thoát,выход,поделиться"
)
# A word is still known with one letter in four misread, and within a longer label one in six.
ALIKE, ALIKE_WITHIN = 0.75, 0.83
# A label that only holds a word counts for this much. Shorter words turn up in others by chance.
WITHIN, SHORTEST_WITHIN = 0.7, 4


class Reading(NamedTuple):
    """How surely it is a label of each kind, from 0 to 1."""

    text: str
    welcome: float
    shunned: float

    @property
    def sureness(self) -> float:
        return max(self.welcome, self.shunned)


def read(ink: Image) -> Reading:
    """`ink` is 1 on the label and 0 elsewhere."""
    text, legible = spell_out(ink)
    return Reading(text, *(legible * _likeness(text, words) for words in (WELCOME, SHUNNED)))


def spell_out(ink: Image) -> tuple[str, float]:
    """The letters, and the mean chance that each is right."""
    label = scaled(ink)
    (logits,) = run(WEIGHTS, label[None, None, :, : label.shape[1] // 2 * 2], ["logits"])
    logits = logits[0, :, 0]
    chances = 1 / np.exp(logits - logits.max(axis=0)).sum(axis=0)
    # A letter may span several columns, and none lies between two that are the same.
    runs = groupby(
        zip(logits.argmax(axis=0).tolist(), chances.tolist(), strict=True), itemgetter(0)
    )
    letters = [(LETTERS[index - 1], max(columns)[1]) for index, columns in runs if index]
    text = "".join(letter for letter, _ in letters)
    return text, sum(chance for _, chance in letters) / max(len(letters), 1)


def begins_with(text: str, words: str) -> bool:
    return any(_holds(text[: len(word)], word) for word in _spellings(words))


@cache
def _spellings(words: str) -> list[str]:
    return [spelled(word) for word in words.split(",")]


def _likeness(text: str, words: str) -> float:
    known = _spellings(words)
    if nearest := difflib.get_close_matches(text, known, 1, ALIKE):
        return difflib.SequenceMatcher(None, nearest[0], text).ratio()
    return WITHIN * any(_holds(text, word) for word in known if len(word) >= SHORTEST_WITHIN)


def _holds(text: str, word: str) -> bool:
    parts = (text[at : at + len(word)] for at in range(len(text) - len(word) + 1))
    return any(
        sum(map(str.__eq__, part, word, strict=True)) >= ALIKE_WITHIN * len(word) for part in parts
    )
