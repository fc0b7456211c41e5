"""What is no game: documents, terminals, tables, charts and slides, and a window round them."""

from itertools import pairwise

import numpy as np

from vision.training import lookalikes
from vision.training.canvas import Canvas, Pen
from vision.training.dice import Colour, Dice, blend
from vision.training.lettering import Face


def draw_page(canvas: Canvas, dice: Dice, later: float, is_busy: bool) -> None:
    """A page that is not busy leaves room for a game."""
    width, height = canvas.size
    paper = dice.choice(
        [(255, 255, 255), (0, 0, 0), dice.colour(0.9), dice.colour(0, 0.25), dice.colour()]
    )
    canvas.fill(paper)
    if dice.chance(0.08):
        canvas.image[:] = dice.texture(width, height, paper, 25)
    if not is_busy and dice.chance(0.5):
        return
    if dice.chance(0.5):
        dice.choice(PANELS)(canvas, dice.fork(), paper, later)
    else:
        _draw_panels(canvas, dice.fork(), paper, later * is_busy)
    if is_busy and dice.chance(0.25):
        # It lies where a game might, so that a frame alone proves nothing.
        wide, tall = width * dice.uniform(0.3, 0.9), height * dice.uniform(0.25, 0.95)
        canvas.tint((0, 0, 0), dice.choice([0, 0, 0.5]))
        inset = canvas.part((width - wide) / 2, (height - tall) * dice.random(), wide, tall)
        inset.fill(shade := dice.colour())
        if min(inset.size) > 16:
            dice.choice(PANELS)(inset, dice.fork(), shade, later)


def _draw_panels(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    width, height = canvas.size
    scrolled = later * dice.chance(0.15) * dice.uniform(-30, 30)
    columns = sorted(
        {0, width, *(dice.randint(0, width) for _ in range(dice.choice([0, 0, 1, 2])))}
    )
    for left, right in pairwise(columns):
        top = 0.0
        while top < height:
            tall = height * dice.scale(0.08, 1.2)
            panel = canvas.part(left, top - scrolled, right - left, tall)
            shade = dice.choice([paper, paper, dice.near(paper, 25), dice.colour()])
            own = dice.fork()
            panel.fill(shade)
            if min(panel.size) > 16:
                own.choice(PANELS)(panel, own, shade, later)
            top += tall


def draw_toolbar(canvas: Canvas, dice: Dice) -> None:
    width, height = canvas.size
    canvas.fill(shade := dice.choice([dice.colour(0.85), dice.colour(0.1, 0.3)]))
    tab, face = Pen(dice.near(shade, 40)), Face.plain(dice, dice.unlike(shade))
    if dice.chance(0.5):
        canvas.box(0, 0.45 * height, width, height, Pen(dice.near(shade, 40), None, tab.fill, 1))
    for number in range(dice.randint(1, 6)):
        canvas.box(10 + 95 * number, 2, 90, height / 2.5, tab)
        face.write(canvas, dice.words(2), 16 + 95 * number, height / 3, height / 7)
    canvas.box(width / 8, height / 2, 0.7 * width, height / 2.6, tab)
    face.write(canvas, dice.words(3), width / 7, 0.8 * height, height / 7)


def _text(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """A document, or a terminal that may be all but empty."""
    (width, height), size = canvas.size, dice.scale(3, 14)
    face = Face.plain(dice, dice.unlike(paper, 100))
    inks = [face.ink, *(dice.unlike(paper, 100) for _ in range(dice.choice([0, 0, 3])))]
    margin, most = dice.scale(1, 60), max(1, round(width / size / dice.uniform(4, 12)))
    end, step = height * min(dice.scale(0.03, 4), 1), size * dice.uniform(1.6, 3)
    for y in np.arange(1.5 * size, end, step):
        indent = size * dice.choice([0, 0, 0, 3, 6])
        words = dice.words(dice.randint(0, most))
        face._replace(ink=dice.choice(inks)).write(canvas, words, margin + indent, y, size)
        if dice.chance(0.03):
            canvas.box(0, y + size / 2, width, step, Pen(dice.colour()))
    if dice.chance(0.5) and (later or dice.chance(0.5)):
        canvas.box(dice.random() * width / 2, end, 0.8 * size, 1.6 * size, Pen(face.ink))
    if dice.chance(0.3):
        bar, thumb = dice.uniform(4, 14), Pen(dice.near(paper, 120))
        left = dice.choice([0, width - bar, width - bar])
        canvas.box(left, 0, bar, height, Pen(dice.near(paper, 50)))
        canvas.box(left, height * dice.uniform(-0.2, 0.8), bar, height * dice.random(), thumb)


def _table(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    (width, height), row = canvas.size, dice.scale(9, 60)
    face = Face.plain(dice, dice.unlike(paper, 100))
    rule, column = blend(paper, face.ink, dice.uniform(0.15, 1)), row * dice.uniform(1, 7)
    fills, full = [None] * dice.randint(0, 12) + [dice.colour()], min(dice.random() * row / 25, 1)
    for y in np.arange(0, height, row):
        for x in np.arange(0, width, column):
            canvas.box(x, y, column, row, Pen(dice.choice(fills), None, rule, 1))
            if dice.chance(full):
                face.write(canvas, dice.words(1), x + 2, y + 0.7 * row, min(row / 2.5, 8))


def _controls(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Icons, fields, buttons and bubbles."""
    (width, height), size = canvas.size, dice.scale(10, 70)
    pen = Pen(dice.unlike(paper, 25), None, dice.choice([None, dice.colour()]), 1)
    wide, face = size * dice.choice([1, dice.uniform(1, 8)]), Face.plain(dice, dice.colour())
    for y in np.arange(size / 2, height * dice.uniform(0.3, 1.5), size * dice.uniform(1.2, 3)):
        for x in np.arange(size / 2, min(width * dice.uniform(0, 1.5), width), wide + size / 2):
            if wide == size and dice.chance(0.5):
                lookalikes.draw_icon(canvas, dice, x + size / 2, y + size / 2, size / 2)
            else:
                canvas.rounded(x, y, wide, size, dice.choice([0, size / 4]), pen)
            face.write(canvas, dice.words(1), x + 3, y + 0.7 * size, size / 4)


def _chart(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Its bars stand, hang or float, and so are much like pipes."""
    (width, height), step = canvas.size, dice.scale(8, 110)
    pens = [Pen(dice.unlike(paper), None, dice.choice([None, (0, 0, 0)]), 1) for _ in range(3)]
    pens, face = pens[: dice.choice([1, 1, 3])], Face.plain(dice, dice.unlike(paper, 100))
    left, top = width * dice.uniform(0.03, 0.2), height * dice.uniform(0.03, 0.25)
    bottom, kind, thick = height * dice.uniform(0.75, 1), dice.random(), dice.uniform(0.3, 0.95)
    rule = Pen(blend(paper, face.ink, dice.choice([0, 0.2])))
    for y in np.linspace(top, bottom, 6):
        canvas.box(left, y, width - 2 * left, 0, rule)
        face.write(canvas, str(dice.randint(0, 99)), left - 14, y, 5)
    for x in np.arange(left + 3, width - left - thick * step, step):
        first, second = dice.uniform(top, bottom), dice.uniform(top, bottom)
        ends = (first, bottom if kind < 0.6 else top if kind < 0.7 else second)
        if kind < 0.85:
            canvas.box(x, min(ends), thick * step, max(ends) - min(ends), dice.choice(pens))
        else:
            canvas.ellipse(x, first, radius := dice.scale(2, 14), radius, dice.choice(pens))
        face.write(canvas, dice.words(1)[:3], x, bottom + 9, 5)
    if dice.chance(0.6):
        canvas.box(left, top, width - 2 * left, bottom - top, Pen(None, None, face.ink, 1))
    if dice.chance(0.5):
        face.centre(canvas, dice.words(3), top / 2, dice.uniform(5, 14))


def _dialog(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """A preview, and rows of labelled fields, sliders and buttons."""
    (width, height), row = canvas.size, dice.scale(10, 45)
    face, margin = Face.plain(dice, dice.unlike(paper, 100)), dice.scale(3, 30)
    box = Pen(dice.near(paper, 40), None, blend(paper, face.ink, dice.uniform(0.2, 0.8)), 1)
    accent, y = Pen(dice.colour()), 1.3 * row
    canvas.box(0, 0, width, row, dice.choice([accent, box]))
    face.centre(canvas, dice.words(2), row / 2, row / 2.5)
    if dice.chance(0.5):
        tall = height * dice.uniform(0.15, 0.6)
        preview = canvas.part(margin, y, (width - 2 * margin) * dice.uniform(0.4, 1), tall)
        if min(preview.size) > 16:
            draw = dice.choice([lookalikes.draw_photograph, lookalikes.draw_picture, _diagram])
            draw(preview, dice.fork(), dice.colour(), later)
        y += tall + row / 2
    while y < height - row:
        x = margin
        while x < width - 2 * row:
            wide, kind = min(row * dice.scale(0.6, 9), width - margin - x), dice.random()
            if kind < 0.4:
                canvas.rounded(x, y, wide, 0.8 * row, row / 8, box if kind > 0.05 else accent)
            if kind < 0.7:
                face.write(canvas, dice.words(1), x + 3, y + 0.55 * row, row / 3)
            elif kind < 0.8:
                canvas.box(x, y + 0.35 * row, wide, row / 10, accent)
                canvas.ellipse(x + wide * dice.random(), y + 0.4 * row, row / 4, row / 4, box)
            elif kind < 0.9:
                lookalikes.draw_icon(canvas, dice, x + row / 2, y + 0.4 * row, 0.35 * row)
            x += wide + row * dice.uniform(0.3, 2)
        y += row * dice.choice([1, 1, 1.5])


def _diagram(canvas: Canvas, dice: Dice, paper: Colour, later: float) -> None:
    """Curves, and labelled shapes joined by lines."""
    (width, height), face = canvas.size, Face.plain(dice, dice.unlike(paper, 100))
    line, size = Pen(None, None, face.ink, dice.randint(1, 2)), dice.scale(8, 60)
    xs = np.linspace(0, width, 40)
    for _ in range(dice.choice([0, 1, 3])):
        ys = height * (dice.random() + np.cumsum([dice.gauss(0, 0.03) for _ in xs]))
        pen = line._replace(fill=dice.choice([None, None, dice.colour()]), outline=dice.colour())
        canvas.polygon([(-9, height + 9), *zip(xs, ys, strict=True), (width + 9, height + 9)], pen)
    spots = [(width * dice.random(), height * dice.random()) for _ in range(dice.randint(0, 9))]
    for (x, y), previous in pairwise(spots):
        canvas.polygon([previous, (x, y)], line)
        pen, corner = line._replace(fill=dice.colour()), dice.choice([0, size])
        canvas.rounded(x - size, y - size / 2, size * dice.uniform(1, 3), size, corner, pen)
        face.write(canvas, dice.words(1), x - 0.8 * size, y, size / 4)


PANELS = [
    *[_text, _dialog, lookalikes.draw_photograph] * 4,
    *[_controls, _chart, _diagram, lookalikes.draw_picture] * 2,
    *[lookalikes.draw_slide] * 3,
    *[_table, lookalikes.draw_other_game, lookalikes.draw_landscape],
]
