"""Counts how an agent's choices compare with the presses in a recording."""

from bot.play.outcome import Turn


class Comparison:
    """A watcher."""

    def __init__(self, name: str) -> None:
        self._name, self._has_presses = name, False
        self._decisions = self._flaps = self._agreed = 0

    def __call__(self, turn: Turn) -> None:
        flapped, decision = turn.pressed_s is not None, turn.decision
        self._has_presses |= flapped
        if decision.made:
            self._decisions += 1
            self._flaps += bool(decision.flap)
            self._agreed += bool(decision.flap) == flapped

    @property
    def _agreement(self) -> float | None:
        comparable = self._has_presses and self._decisions
        return round(self._agreed / self._decisions, 3) if comparable else None

    def summary(self) -> dict[str, object]:
        return {
            "agent": self._name,
            "decisions": self._decisions,
            "flaps": self._flaps,
            "agreement": self._agreement,
        }

    def described(self) -> str:
        share = self._agreement
        agreed = "" if share is None else f", and agrees with the recorded presses in {share:.1%}"
        return f"{self._name} would flap in {self._flaps} of {self._decisions} decisions{agreed}."
