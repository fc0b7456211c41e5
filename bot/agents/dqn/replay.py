"""The replay: each frame is stored once, as bytes, and linked to its neighbours in the life."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from bot.agents.pixels import PRESSES
from bot.interface import Decision, Values
from vision.perception.stack import DEPTH, SIDE
from vision.picture import Image

Serials = NDArray[np.int64]
NONE, DEATH = -1, -2
NO_LESSON = np.nan, np.nan
# The priority of a demonstration not yet trained on, and the least that any sample has.
UNTRIED, LEAST = 0.1, 0.003
# Each sample is drawn by priority from this many uniform ones, which spares a sum tree.
CANDIDATES = 12


class Batch(NamedTuple):
    frames: Image
    presses: Image
    actions: Serials
    # The teacher's two values, or NaN.
    lessons: Values
    # The discounted rewards until the later frames, and the discount left; 0 after a death.
    returns: Values
    discounts: Values
    later_frames: Image
    later_presses: Image
    # What undoes the priorities, for the TD loss: a risk learned from a biased draw is wrong.
    weights: Values
    slots: Serials


class Replay:
    """A ring of decisions, numbered as they come. Those of several lives may be interleaved."""

    def __init__(self, capacity: int) -> None:
        self._capacity, self._total = capacity, 0
        self._frames = np.zeros((capacity, SIDE, SIDE), np.uint8)
        self._presses = np.zeros((capacity, PRESSES), np.uint8)
        self._lessons = np.zeros((capacity, 2), np.float32)
        self._rewards, self._priorities = np.zeros((2, capacity), np.float32)
        self._explored = np.zeros(capacity, bool)
        self._actions, self._next = np.zeros((2, capacity), np.int64)
        self._stacks = np.zeros((capacity, DEPTH), np.int64)
        # How many decisions have had their outcome.
        self.transitions = 0

    def add(
        self,
        decision: Decision,
        after: int = NONE,
        reward: float = 0,
        lesson: tuple[float, float] = NO_LESSON,
    ) -> int:
        """Store a decision that followed the one numbered `after`, which earned `reward`.

        A life that is merely cut short needs nothing more: its last frame is bootstrapped from.
        """
        serial, slot = self._total, self._total % self._capacity
        self._stacks[slot] = serial
        if after != NONE and not decision.state.first:
            self._stacks[slot, :-1] = self._stacks[after % self._capacity, 1:]
            self._settle(after, serial, reward)
        self._frames[slot], self._presses[slot], _ = decision.state
        self._actions[slot], self._explored[slot] = decision.flap, decision.explored
        self._lessons[slot], self._next[slot] = lesson, NONE
        self._priorities[slot] = LEAST if np.isnan(lesson[0]) else UNTRIED
        self._total += 1
        return serial

    def died(self, after: int, reward: float) -> None:
        if after != NONE:
            self._settle(after, DEATH, reward)

    def _settle(self, serial: int, outcome: int, reward: float) -> None:
        self._next[serial % self._capacity] = outcome
        self._rewards[serial % self._capacity] = reward
        self.transitions += 1

    def sample(self, size: int, n_steps: int, discount: float, dice: np.random.Generator) -> Batch:
        candidates = self._pick(CANDIDATES * size, dice)
        priorities = self._priorities[candidates]
        first = last = dice.choice(candidates, size, p=priorities / priorities.sum())
        returns, discounts = np.zeros(size, np.float32), np.ones(size, np.float32)
        going = np.ones(size, bool)
        for _ in range(n_steps):
            following = self._next[last]
            returns += going * discounts * self._rewards[last]
            discounts *= np.where(going, discount * (following != DEATH), 1)
            going &= following != DEATH
            last = np.where(going, following % self._capacity, last)
            # What follows a random action says nothing of the policy.
            going &= (self._next[last] != NONE) & ~self._explored[last]
        now = *self._observed(first), self._actions[first], self._lessons[first]
        weights = priorities.mean() / self._priorities[first]
        return Batch(*now, returns, discounts, *self._observed(last), weights, first)

    def rank(self, slots: Serials, priorities: Values) -> None:
        self._priorities[slots] = np.maximum(priorities, LEAST)

    def _pick(self, size: int, dice: np.random.Generator) -> Serials:
        """Slots whose outcome is known, and none of whose frames has been overwritten."""
        assert self.transitions
        slots = np.zeros(0, np.int64)
        while len(slots) < size:
            drawn = dice.integers(min(self._total, self._capacity), size=2 * size)
            whole = self._stacks[drawn, 0] >= self._total - self._capacity
            slots = np.concatenate([slots, drawn[whole & (self._next[drawn] != NONE)]])
        return slots[:size]

    def _observed(self, slots: Serials) -> tuple[Image, Image]:
        stacks = np.empty((len(slots), SIDE, SIDE, DEPTH), np.uint8)
        for stack, members in zip(
            stacks, (self._stacks[slots] % self._capacity).tolist(), strict=True
        ):
            cv2.merge([self._frames[member] for member in members], stack)
        return stacks, self._presses[slots]
