"""Buttons in a font that the reader was not trained on."""

import cv2
import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vision.alphabet import LETTERS
from vision.perception.menus import find_buttons
from vision.perception.prompts import find_prompt, named_controls
from vision.perception.view import View
from vision.picture import Rect
from vision.training.dice import Dice
from vision.training.inscriptions import inscription


def captured(page):
    return cv2.cvtColor(pygame.surfarray.array3d(page).swapaxes(0, 1), cv2.COLOR_RGB2BGRA)


def offered(labels, padding=20, outline=None):
    """The labels of the buttons that are found, in order."""
    pygame.font.init()
    page, font, boxes = pygame.Surface((800, 700)), pygame.font.Font(size=30), {}
    page.fill("lightgray")
    for row, label in enumerate(labels):
        ink = font.render(label, True, "white")
        place = ink.get_rect(center=(400, 250 + 110 * row))
        boxes[label] = place.inflate(2 * padding, 2 * padding)
        pygame.draw.rect(page, "orange3", boxes[label], border_radius=8)
        for step in [(-2, 0), (2, 0), (0, -2), (0, 2)] if outline else []:
            page.blit(font.render(label, True, outline), place.move(step))
        page.blit(ink, place)
    image = captured(page)
    view = View.of(image, image, Rect(0, 0, 800, 700))
    points = [box.point(0.5, 0.5) for box in find_buttons(view, None)]
    return [label for point in points for label, box in boxes.items() if box.collidepoint(point)]


@pytest.mark.parametrize("outline", [None, "black"])
@pytest.mark.parametrize(
    ("way_in", "way_out"),
    [
        ("Start!", "Quit"),
        ("Play again?", "Share your score"),
        ("Click here to restart", "How to play"),
        ("Jogar novamente", "Sair"),
        ("ИГРАТЬ", "ВЫХОД"),
        ("OK", "Normal"),
    ],
)
def test_a_way_in_is_read_in_any_phrase_and_a_way_out_is_left_alone(way_in, way_out, outline):
    assert offered([way_out, way_in], outline=outline) == [way_in]


def test_an_unknown_word_on_a_square_button_is_offered_only_for_want_of_a_known_one():
    assert offered(["Lento", "Exit"], padding=30) == ["Lento"]
    assert offered(["Lento", "Retry"], padding=30) == ["Retry"]


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("Press S to Start", ["s"]),
        ("PRESS 'N' TO PLAY AGAIN", ["n"]),
        ("Press Q to quit, or press the P key to restart", ["p"]),
        ("Press X to exit", []),
        ("Press space to start", ["space"]),
        ("Hit any key to play", ["space"]),
        ("Click anywhere to begin", ["click"]),
    ],
)
def test_a_key_is_taken_from_the_screen_only_where_it_leads_in(words, keys):
    pygame.font.init()
    page = pygame.Surface((800, 700))
    page.fill("skyblue")
    page.blit(pygame.font.Font(size=30).render(words, True, "navy"), (30, 620))
    assert named_controls(captured(page), Rect(0, 0, 800, 700)) == keys


@pytest.mark.parametrize(
    ("lines", "is_centred", "control"),
    [
        (["Press Any Key To Start"], True, "space"),
        (["Score: 0", "Game over! Press R to restart"], True, "r"),
        (["SPACE to flap"], True, "space"),
        (["No space to play in"], True, None),
        (["Press any key to continue"], True, None),
        (["Press Enter to start"], False, None),
        (["In this lesson, we press space to start"], True, None),
        (["Press space to start"] + 7 * ["and then keep the bird in the air"], True, None),
    ],
)
def test_only_a_screen_that_says_little_else_asks_to_be_played(lines, is_centred, control):
    pygame.font.init()
    page = pygame.Surface((800, 700))
    page.fill("white")
    for row, line in enumerate(lines):
        ink = pygame.font.Font(size=30).render(line, True, "black")
        page.blit(ink, ((800 - ink.width) // 2 if is_centred else 8, 300 + 40 * row))
    prompt = find_prompt(captured(page))
    assert (prompt and prompt.control) == control


@given(st.integers(0, 2**32 - 1))
def test_an_inscription_follows_from_its_seed_and_says_only_known_letters(seed):
    (ink, text), (again, _) = (inscription(Dice(seed)) for _ in range(2))
    assert np.array_equal(ink, again)
    assert set(text) <= set(LETTERS)
    assert ink.max() <= 1
