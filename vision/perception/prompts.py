"""Reads the lines in which a game says what to press."""

import re
from typing import NamedTuple

from vision.perception.game_picture import TOOLBAR
from vision.perception.labels import WELCOME, begins_with, spell_out
from vision.perception.marks import READ_ROWS, SENTENCES, find_marks
from vision.perception.network import segment
from vision.picture import Image, Rect, vertical_edges

# As in "press S to start", "space to flap" or "tap to play", once spelled.
PROMPT = re.compile(
    "(?:(?:pressione|presiona|press|hit|pulsa|aperte|appuyezsur)(?:the)?"
    "(space|enter|anykey|[a-z])(?:bar|key)?|^(space|enter)|click|tap)"
    "(?:here|anywhere)?(?:to|para|pour)"
)
# Other programs ask to continue or to reset too, but only a game asks for these.
PLAYING = (
    "flap,jump,fly,play,start,restart,retry,replay,begin,try again,"
    "saltar,volar,jugar,pular,voar,jogar,sauter,voler,jouer"
)
# A sentence is this many times as wide as it is high, at the least.
SENTENCE = 5
# A screen with little else has edges in less than this share, and at most that many lines.
MOST_INK, MOST_LINES = 0.05, 6
# Only this many letters, as of "game over", come before a prompt that stands by itself.
PREFACE = 9
# A share of the window's width.
OFF_CENTRE = 0.04


class Prompt(NamedTuple):
    box: Rect
    # A key's name, or "click".
    control: str


def named_controls(image: Image, field: Rect) -> list[str]:
    """What the screen says to press for a way in."""
    lines = _lines(image, field, field.height).values()
    named = (control for text in lines for _, control in _asked_in(text, WELCOME))
    return list(dict.fromkeys(named))


def find_prompt(image: Image) -> Prompt | None:
    """On a screen that says little else, and is laid out as no terminal or document is."""
    height, width = image.shape[:2]
    top = round(TOOLBAR * height)
    page = Rect(0, top, width, height - top)
    if vertical_edges(page.crop(image)).mean() > MOST_INK:
        return None
    prompt = _prompt_in(image, page)
    is_central = prompt and abs(prompt.box.point(0.5, 0.5)[0] - width / 2) < OFF_CENTRE * width
    return prompt if prompt and (is_central or segment(image, image).verdict > 0) else None


def _prompt_in(image: Image, area: Rect) -> Prompt | None:
    lines = _lines(image, area, max(READ_ROWS, len(image) * 2 // 3))
    rows: list[Rect] = []
    for box in lines:
        # One line is found at several greys.
        if all(box.overlap(other).is_empty for other in rows):
            rows.append(box)
    prompts = (
        Prompt(box, control)
        for box, text in lines.items()
        for start, control in _asked_in(text, PLAYING)
        if start <= PREFACE
    )
    return next(prompts, None) if len(rows) <= MOST_LINES else None


def _lines(image: Image, area: Rect, field_height: int) -> dict[Rect, str]:
    marks = find_marks(image, area, field_height, SENTENCES).items()
    return {box: spell_out(ink)[0] for box, ink in marks if box.width > SENTENCE * box.height}


def _asked_in(text: str, purposes: str) -> list[tuple[int, str]]:
    """Where each prompt starts, and what it names."""
    return [
        (said.start(), (said[1] or said[2] or "click").replace("anykey", "space"))
        for said in PROMPT.finditer(text)
        if begins_with(text[said.end() :], purposes)
    ]
