"""Obstacles of many shapes and finishes, and the harmless things among them."""

import cv2
import numpy as np

from vision.classes import Label
from vision.training.canvas import SQUARE, Canvas, Pen
from vision.training.dice import Colour, Dice

SHAPES = ["pipe"] * 11 + ["bar"] * 6 + ["spike", "spike", "rough", "round", "block", "cave"]


class Obstacles:
    """The look that all of one game's obstacles share."""

    def __init__(self, dice: Dice, sky: Colour, colour: Colour, height: int) -> None:
        self._dice, self._height, self._shape = dice, height, dice.choice(SHAPES)
        self._width = height * dice.choice([dice.uniform(0.08, 0.17), dice.scale(0.015, 0.3)])
        self._width *= dice.uniform(1, 2) if self._shape == "spike" else 1
        outline = dice.choice([None, (20, 20, 20), dice.unlike(sky)])
        if dice.chance(0.1):
            colour, outline = dice.near(sky, 30), dice.unlike(sky, 60)
        self._pen = Pen(colour, Label.OBSTACLE, outline, dice.choice([1, 1, 1, 2, 2, 3]))
        self._glow = (
            dice.uniform(2, 9) * dice.chance(0.12),
            outline or colour,
            dice.uniform(0.2, 0.6),
        )
        self._glow_blur = dice.chance(0.6)
        self._cap = self._width * dice.scale(0.01, 0.25), height * dice.uniform(0.015, 0.07)
        self._cap_colour = dice.choice([colour, colour, dice.near(colour), dice.unlike(sky)])
        # Shading across a column, and lines or blotches along it.
        shades = [dice.uniform(-1, 1) for _ in range(dice.randint(2, 9))]
        depth = np.array([dice.uniform(0.6, 1) for _ in range(3)]) * dice.uniform(20, 110)
        self._shades = np.float32(dice.chance(0.65)) * np.outer(shades, depth)[None]
        self._grading = dice.choice([cv2.INTER_LINEAR, cv2.INTER_NEAREST])
        # A sprite may end short of the edge of the field.
        self._longest = height * dice.uniform(0.5, 0.7) if dice.chance(0.06) else 2 * height
        self._sway = height * dice.uniform(-0.1, 0.1) * dice.chance(0.05)
        self._course_px = height * dice.scale(0.02, 0.15) * dice.chance(0.25)
        self._marks = Pen(dice.near(colour, 70), Label.OBSTACLE)
        self._is_painted = dice.chance(0.1)

    def draw(self, canvas: Canvas, base: float, moved: float) -> None:
        """The lower halves reach past `base` to the foot of the canvas."""
        dice, height = self._dice, self._height
        gap = base * dice.uniform(0.12, 0.48)
        if self._shape == "cave":
            self._draw_cave(canvas, base, moved)
        spacing = self._width + height * dice.scale(0.14, 1.1)
        x = dice.uniform(-spacing, 0) + dice.chance(0.25) * dice.uniform(0.3, 1.3) * canvas.size[0]
        halves, coins = dice.chance(0.15), Pen(dice.colour(0.6)) if dice.chance(0.12) else None
        while x < canvas.size[0] + 60:
            top = dice.uniform(0.02 * base, 0.98 * base - gap) + self._sway * moved / 50
            if self._shape in ("block", "cave"):
                canvas.box(x - moved, top, self._width, gap, self._pen)
            else:
                ends = [(top, -9), (top + gap, canvas.size[1] + 9)]
                for lip, root in dice.sample(ends, 1 if halves else 2):
                    length = min(max(root - lip, -self._longest), self._longest)
                    self._draw_half(canvas, x - moved, lip, lip + length)
            if coins:
                across = dice.choice([self._width, self._width + spacing]) / 2
                canvas.ellipse(x - moved + across, top + gap / 2, gap / 9, gap / 9, coins)
            x += spacing

    def _draw_half(self, canvas: Canvas, left: float, lip: float, root: float) -> None:
        dice, width, pen = self._dice, self._width, self._pen
        top, length, inward = min(lip, root), abs(root - lip), np.sign(root - lip)
        if self._shape == "spike":
            tip = left + width * dice.uniform(0.4, 0.6)
            canvas.polygon([(left, root), (tip, lip), (left + width, root)], pen)
            if self._shades.any():
                canvas.polygon([(tip, root), (tip, lip), (left + width, root)], self._marks)
                share = dice.uniform(0.1, 0.4)
                peak = [
                    (tip + share * (x - tip), lip + share * (root - lip))
                    for x in (left, left + width)
                ]
                canvas.polygon([*peak, (tip, lip)], Pen(self._cap_colour, Label.OBSTACLE))
            return
        if self._shape == "rough":
            ys = np.linspace(root, lip, 7)
            sides = [
                [(x + width * dice.uniform(-0.15, 0.15), y) for y in ys]
                for x in (left, left + width)
            ]
            canvas.polygon(sides[0] + sides[1][::-1], pen)
            return
        reach, light, share = self._glow
        if reach:
            halo = SQUARE * (width / 2 + reach, length / 2 + reach)
            middle = left + width / 2, top + length / 2
            canvas.glow(np.add(halo, middle), reach * self._glow_blur, light, share)
        if self._shape == "round":
            lip += inward * width / 2
            canvas.ellipse(left + width / 2, lip, width / 2, width / 2, pen)
            top, length = min(lip, root), abs(root - lip)
        self._draw_column(canvas, left, top, width, length, pen)
        for y in np.arange(lip, root, inward * self._course_px)[1:] if self._course_px else ():
            canvas.box(left, y, width, 1, self._marks)
        if self._shape == "pipe":
            over, deep = self._cap
            place = left - over, min(lip, lip + inward * deep), width + 2 * over, deep
            self._draw_column(canvas, *place, pen._replace(fill=self._cap_colour))

    def _draw_column(
        self, canvas: Canvas, left: float, top: float, width: float, length: float, pen: Pen
    ) -> None:
        canvas.box(left, top, width, length, pen)
        seed, rim = self._dice.getrandbits(32), (pen.thickness // 2 + 1) * bool(pen.outline)
        # The face has the pixels of the box, so that none lies outside its labels.
        left, right = round(left) + rim, round(left + width) + 1 - rim
        top, bottom = round(top) + rim, round(top + length) + 1 - rim
        face = canvas.part(left, top, right - left, bottom - top)
        if not (face.image.size and pen.fill):
            return
        hidden = max(0, -left)
        columns = slice(hidden, hidden + face.size[0])
        if self._is_painted:
            paint = Dice(seed).texture(right - left, face.size[1], pen.fill, 30)
            face.image[:] = paint[:, columns]
        else:
            shades = cv2.resize(self._shades, (right - left, 1), interpolation=self._grading)
            row = (shades[:, columns] + pen.fill).clip(0, 255).astype(np.uint8)
            face.image[:] = row

    def _draw_cave(self, canvas: Canvas, base: float, moved: float) -> None:
        dice = self._dice
        xs = np.arange(-60, canvas.size[0] + 160, dice.uniform(6, 40))
        drift = np.cumsum([dice.gauss(0, base / 60) for _ in xs])
        steps = dice.randint(1, 2)
        across = np.repeat(xs, steps)[steps - 1 :] - moved
        for edge, root in ((dice.uniform(0.05, 0.25), -9), (dice.uniform(0.75, 0.95), 2 * base)):
            wall = np.column_stack([across, np.repeat(edge * base + drift, steps)[: len(across)]])
            canvas.polygon([(across[0], root), *wall, (across[-1], root)], self._pen)
