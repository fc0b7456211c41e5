"""Where the bird is on its flight curve, judged from noisy sightings and the presses sent."""

import math
from collections import deque
from typing import NamedTuple

from calibration.profile import Physics
from vision.scene import Phase, Scene

GUESSES = 5
# How far one sighting moves a guess, and the most that it can count against one.
GAIN = 0.5
WORST_SURPRISE = 12.0
# In gaps. No error of the model puts the bird this far off within a frame.
WILD = 0.25
# Chances of a flap on a given frame: off the expected delay, and with no press at all.
MISTIMED, UNPROMPTED = 0.03, 1e-4
# A press still unseen this long after it was due is taken for lost. Pressing again for one
# that is merely late sends the bird too high.
OVERDUE_S = 0.05
SLIP_SURPRISE = 1.0


class Guess(NamedTuple):
    surprise: float
    # The tick and the y at which the curve that the bird is on has its start.
    flap_tick: int
    flap_y: float
    # Presses sent up to this tick have shown, or were lost.
    settled_tick: int

    def surprised(self, more: float, lower_by: float = 0) -> Guess:
        surprise, flap_tick, flap_y, settled_tick = self
        return Guess(surprise + more, flap_tick, flap_y + lower_by, settled_tick)


class FlightFilter:
    """Keeps a few guesses at when the last flap acted, as a press can land a frame late."""

    def __init__(self, physics: Physics) -> None:
        self.physics = physics
        self._presses: deque[int] = deque(maxlen=16)
        self._guesses: list[Guess] = []
        self._tick, self._wild = 0, False

    def pressed(self, tick: int) -> None:
        self._presses.append(tick)

    def follow(self, scene: Scene) -> float | None:
        """Take any scene, and return the bird's y if this is a new frame of a life."""
        if not scene.fresh:
            return None
        playing = scene.phase is Phase.PLAYING
        # Only the last moments before a life is recognised say anything about it.
        if not playing and scene.bird is None:
            self._guesses = []
        y = self.see(scene)
        return y if playing else None

    def see(self, scene: Scene) -> float | None:
        """Take a fresh scene, and return the bird's y if it has been seen at all."""
        drop, tick = self.physics.drop, scene.tick
        guesses = self._guesses
        if not guesses and scene.bird:
            ages = range(1, len(self.physics.flight_px) + 1)
            y, settled = scene.bird.y, tick + 2 - self.physics.delay_frames
            guesses = [Guess(0, tick - age, y - drop(age), settled - age) for age in ages]
        elif guesses:
            for start in range(max(self._tick, tick - len(self.physics.flight_px)), tick):
                best, chance = guesses[0], self._flap_chance(start + 1)
                flapped = self._flap(best.surprised(-math.log(chance)), start)
                guesses = [guess.surprised(-math.log1p(-chance)) for guess in guesses]
                guesses = sorted([*guesses, flapped])
            if self.physics.boost_px:
                guesses += [self._slipped(guesses[0], frames) for frames in (-1, 1)]
        self._tick = tick
        if not guesses:
            return None
        if scene.bird and self._is_credible(guesses, scene.bird.y):
            guesses = sorted(self._weigh(guess, scene.bird.y) for guess in guesses)
        # At first every age is equally likely, and must get a frame to prove itself.
        self._guesses = guesses[:GUESSES] if self._guesses else guesses
        best = guesses[0]
        return best.flap_y + drop(tick - best.flap_tick)

    def _flap(self, guess: Guess, tick: int) -> Guess:
        physics, frames = self.physics, tick - guess.flap_tick
        resumed = physics.resume(frames)
        y = guess.flap_y + physics.drop(frames) + physics.carry(frames) - physics.drop(resumed)
        # One flap answers one press, however early it came and however close two of them fell.
        answered = [sent for sent, _ in self._pending(guess, tick) if sent <= tick]
        return Guess(guess.surprise, tick - resumed, y, min(answered, default=guess.settled_tick))

    def _pending(self, guess: Guess, tick: int) -> list[tuple[int, int]]:
        """Presses that may yet act at this tick or later, and the tick at which each is due."""
        lead = self.physics.delay_frames - 1
        overdue = max(1, int(OVERDUE_S / self.physics.frame_s + 0.1))
        since = max(guess.settled_tick + 1, tick - overdue - lead)
        return [(sent, sent + lead) for sent in self._presses if sent >= since]

    def _slipped(self, guess: Guess, frames: int) -> Guess:
        """The same place at a slightly different speed: added speeds add up their errors too."""
        drop, age = self.physics.drop, self._tick - guess.flap_tick
        return guess._replace(
            surprise=guess.surprise + SLIP_SURPRISE,
            flap_tick=guess.flap_tick - frames,
            flap_y=guess.flap_y + drop(age) - drop(age + frames),
        )

    def _miss(self, guess: Guess, y: float) -> float:
        return y - guess.flap_y - self.physics.drop(self._tick - guess.flap_tick)

    def _is_credible(self, guesses: list[Guess], y: float) -> bool:
        """A sighting far from every guess is of something else, unless the last was too."""
        far_px, was_wild = WILD * self.physics.gap_px, self._wild
        self._wild = all(abs(self._miss(guess, y)) > far_px for guess in guesses)
        return was_wild or not self._wild

    def _weigh(self, guess: Guess, y: float) -> Guess:
        miss = self._miss(guess, y)
        # Heavy tails, so that one poor sighting does not rule out a guess.
        misfit = (miss / (0.015 * self.physics.gap_px)) ** 2
        surprise = min(2.5 * math.log1p(misfit / 4), WORST_SURPRISE)
        return guess.surprised(surprise, GAIN * miss)

    def _flap_chance(self, tick: int) -> float:
        late = min(max(self.physics.late_share, MISTIMED), 0.5)
        chance, delay = UNPROMPTED, self.physics.delay_frames
        for sent in self._presses:
            lateness = tick - sent - delay
            if tick > sent and lateness < 8:
                chance = max(chance, {0: 0.95 - late, 1: late}.get(lateness, MISTIMED / 3))
        return chance

    def predict(self, frames: int) -> tuple[float, int]:
        """The bird's y and its frames since a flap, this far ahead, with presses in flight."""
        guess, until = self._guesses[0], self._tick + frames
        for _, due in self._pending(guess, self._tick):
            guess = self._flap(guess, max(due, self._tick))
        age = until - guess.flap_tick
        return guess.flap_y + self.physics.drop(age), max(0, age)
