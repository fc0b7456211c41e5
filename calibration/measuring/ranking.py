"""Ranks the inputs that may be the flap, by what the bird did after each."""

import math
from collections.abc import Sequence

from calibration.control.inputs import Control, Step
from calibration.measuring.bird_search import Verdict

# What an input's standing gains by a rise, a fall that it did not stop, or nothing at all.
GAINS = {True: 1.0, False: -1.0, None: -0.15}
BEST_STANDING, SHARED_STANDING, WORST_STANDING = 2.0, 0.3, -0.6
# Presses that meet a menu or a dead bird leave this much standing for each rise on its record.
EARNED, LONGEST_RECORD = 0.2, 3
BETWEEN_LIVES_S = 0.7
# A rise may have been a menu's. Whatever has led so many lives with no other takes its turn.
LIVES_IN_VAIN = 2


class Ranking:
    """`seen` is an input that a flight has already been seen to follow."""

    def __init__(self, candidates: Sequence[Control], seen: Control | None) -> None:
        self._standing = {control: -0.25 * rank for rank, control in enumerate(candidates)}
        # Rises that were surely its own, less falls.
        self._record = dict.fromkeys(candidates, 0)
        if seen and seen in self._standing:
            self._standing[seen], self._record[seen] = BEST_STANDING - GAINS[True], 1
        # The lives that each has led since it was last followed by a rise.
        self._in_vain = dict.fromkeys(candidates, 0)
        # When each was last sent at all, chosen for a bird in the air, and chosen first for one.
        self.sent_s, self._tried_s, self._led_s = (
            dict.fromkeys(candidates, -math.inf) for _ in range(3)
        )

    @property
    def order(self) -> list[Control]:
        """Among equals, the one that has waited longest comes first."""
        return sorted(self._standing, key=lambda c: (-self._standing[c], self.sent_s[c]))

    @property
    def promising(self) -> bool:
        return max(self._standing.values()) > 0

    @property
    def proven(self) -> bool:
        return max(self._standing.values()) >= BEST_STANDING

    def weigh(self, verdict: Verdict) -> bool:
        """Says whether this is a rise that leaves no doubt about its input."""
        control, answered, alone = verdict
        if control not in self._standing:
            return False
        before, record = self._standing[control], self._record[control]
        if answered:
            self._in_vain[control] = 0
        if answered and not alone:
            standing = max(before, SHARED_STANDING)
        else:
            standing = (max(before, 0) if answered else before) + GAINS[answered]
            record = min(max(record + round(GAINS[answered]), 0), LONGEST_RECORD)
        least = EARNED * record or WORST_STANDING
        self._standing[control] = min(max(standing, least), BEST_STANDING)
        self._record[control] = record
        return bool(answered) and standing >= BEST_STANDING

    def credit_opener(self, opener: Step | None) -> None:
        """What starts a game mostly flaps in it too."""
        if isinstance(opener, Control) and opener in self._standing:
            self._standing[opener] = max(self._standing[opener], 0)

    def next_to_try(self, falling_since_s: float, now_s: float) -> Control:
        """One that has just failed to stop this fall gives way to the next, and one that
        has lifted the bird does not.

        Until one shows promise they take turns to go first, as a short life has no time for all.
        """
        order = sorted(self._standing, key=lambda c: (-self._standing[c], self._tried_s[c]))
        if self._is_new_life(now_s):
            is_trusted = self.promising and self._in_vain[order[0]] < LIVES_IN_VAIN
            return order[0] if is_trusted else min(order, key=self._led_s.__getitem__)
        latest = max(order, key=self._tried_s.__getitem__)
        # Its verdict is yet to come, and another input would share the credit.
        if falling_since_s > self._tried_s[latest] and not self.proven:
            return latest
        falling_since_s = max(falling_since_s, *self._led_s.values())
        untried = [c for c in order if self.proven or self._tried_s[c] < falling_since_s]
        return untried[0] if untried else min(order, key=self._tried_s.__getitem__)

    def tried(self, control: Control, time_s: float) -> None:
        if self._is_new_life(time_s):
            self._led_s[control] = time_s
            self._in_vain[control] += 1
        self._tried_s[control] = time_s

    def _is_new_life(self, now_s: float) -> bool:
        return now_s - max(self._tried_s.values()) > BETWEEN_LIVES_S
