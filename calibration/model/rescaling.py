"""Knows a game again at another size or place, and carries its physics over to there."""

import statistics
from typing import NamedTuple

from calibration.model.physics import Hitbox, Physics, Uncertainty

# Two measurements of one game agree within this share. One of its gap may be of a random few.
ALIKE, GAPS_ALIKE = 0.12, 0.3
# A scale this near to 1 is an error of measurement.
SAME = 0.015


class Rescaling(NamedTuple):
    """A height y becomes `scale * y + shift`."""

    scale: float
    shift: float

    @classmethod
    def between(
        cls, old: Physics, old_top: float, new: Physics, new_top: float
    ) -> Rescaling | None:
        """None if they are not of one game. The tops are those of the fields."""
        ratios = [
            new.pipe_width_px / old.pipe_width_px,
            new.scroll_per_frame / old.scroll_per_frame,
            min(new.leap) / min(old.leap),
        ]
        scale = statistics.median(ratios)
        shares = [*(ratio / scale for ratio in ratios), new.frame_s / old.frame_s]
        is_alike = all(abs(share - 1) < ALIKE for share in shares)
        if not is_alike or abs(new.gap_px / old.gap_px / scale - 1) > GAPS_ALIKE:
            return None
        scale = 1 if abs(scale - 1) < SAME else scale
        return cls(scale, new_top - scale * old_top)

    def physics(self, physics: Physics) -> Physics:
        content = {name: self._scaled(name, value) for name, value in physics}
        content["hitbox"] = Hitbox(**{side: self._length(px) for side, px in physics.hitbox})
        content["gap_middle_px"] = round(self.scale * physics.gap_middle_px + self.shift, 1)
        return Physics.model_validate(content)

    def uncertainty(self, errors: Uncertainty) -> Uncertainty:
        return {name: self._length(e) if _is_length(name) else e for name, e in errors.items()}

    def _scaled(self, name: str, value: object) -> object:
        if _is_length(name) and isinstance(value, tuple):
            return tuple(map(self._length, value))
        return self._length(value) if _is_length(name) and isinstance(value, int | float) else value

    def _length(self, px: float) -> float:
        return round(self.scale * px, 3)


def _is_length(name: str) -> bool:
    return "_px" in name or name == "hitbox"
