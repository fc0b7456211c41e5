"""Where the bird is on its flight curve, judged from noisy sightings and the presses sent."""

import math
from collections import deque
from typing import NamedTuple

from calibration.model.flight import Flight
from calibration.model.physics import Physics
from vision.scene import Phase, Scene

GUESSES = 5
# How far one sighting moves a guess, and the most that it can count against one.
GAIN = 0.5
WORST_SURPRISE = 12.0
# In gaps. No error of the model puts the bird this far off within a frame.
WILD = 0.25
# Chances of a flap on a given frame: off the expected delay, and with no press at all.
MISTIMED, UNPROMPTED = 0.03, 1e-4
# No flap is surer than the first of these, nor that many frames late.
SUREST, LATEST = 0.92, 8
# A press still unseen this long after it was due is taken for lost. Pressing again for one
# that is merely late sends the bird too high. So it gets up to twice as long, until stalls of that
# length are rare.
OVERDUE_S, RARE = 0.08, 0.005
SLIP_SURPRISE = 1.0


class Guess(NamedTuple):
    surprise: float
    y: float
    phase: int
    # Presses sent up to this tick have shown, or were lost.
    settled_tick: int


class FlightFilter:
    """Keeps a few guesses at when the last flap acted, as a press can land a frame late."""

    def __init__(self, physics: Physics) -> None:
        self._presses: deque[int] = deque(maxlen=16)
        self._guesses: list[Guess] = []
        self._tick, self._wild = 0, False
        # How much faster than the curve's last step the bird is falling, in pixels a frame.
        self._excess = 0.0
        self.use(physics)

    def use(self, physics: Physics) -> None:
        self.physics, self.flight = physics, Flight(physics)
        # Frames from a press to the last one that it cannot change.
        self.lead, self._apex = physics.delay_frames - 1, physics.apex_frames
        least = max(1, int(OVERDUE_S / physics.frame_s + 0.1))
        waits = (wait for wait in range(least, 2 * least) if physics.late_by(wait) < RARE)
        self._overdue = next(waits, 2 * least)
        # Of a flap that comes so many frames late.
        self._chances = {
            late: min(max(physics.late_by(late) - physics.late_by(late + 1), least), SUREST)
            for late, least in enumerate([MISTIMED] * 2 + [MISTIMED / 3] * (LATEST - 2))
        }
        self._guesses = [self._shifted(guess, 0, 0) for guess in self._guesses]
        self._next: list[Guess] | None = None

    def pressed(self, tick: int) -> None:
        self._presses.append(tick)
        self._next = None

    def look_ahead(self) -> None:
        """Step the guesses now, to save the time when the next frame has come."""
        self._next = self._next or (self._guesses and self._stepped(self._guesses, self._tick))

    def follow(self, scene: Scene) -> float | None:
        """Take any scene, and return the bird's y if this is a new frame of a life."""
        if not scene.fresh:
            return None
        playing = scene.phase is Phase.PLAYING
        # Only the last moments before a life is recognised say anything about it.
        if (not playing and scene.bird is None) or scene.tick - self._tick > self.flight.last_phase:
            self._guesses = []
        y = self._see(scene)
        return y if playing else None

    def predict(self) -> tuple[float, int]:
        """The bird's y and phase when a press sent now would act, with those in flight."""
        _, y, phase, _ = guess = self._guesses[0]
        dues = [max(sent + self.lead, self._tick) for sent in self._pending(guess, self._tick)]
        # A guess that is pulled along by its sightings lags behind them.
        y += self._excess * (1 - GAIN) / GAIN
        for tick in range(self._tick, self._tick + self.lead):
            y, phase = self.flight.step(y, phase, tick in dues)
            y += self._excess * (phase == self.flight.last_phase)
        # With no delay, an overdue press is about to act, and another would be one too many.
        if dues and not self.lead:
            phase = self.flight.step(y, phase, True)[1] - 1
        return y, phase

    def _see(self, scene: Scene) -> float | None:
        guesses, tick = self._guesses, scene.tick
        if guesses:
            for start in range(self._tick, tick):
                guesses, self._next = self._next or self._stepped(guesses, start), None
            if self.physics.boost_px:
                # Added speeds add up their errors too.
                guesses += [self._shifted(guesses[0], by, SLIP_SURPRISE) for by in (-1, 1)]
        elif scene.bird:
            phases = range(1, len(self.physics.flight_px) + 1)
            guesses = [Guess(0, scene.bird.y, at, tick + 1 - self.lead - at) for at in phases]
        self._tick, self._next = tick, None
        if not guesses:
            return None
        if scene.bird and self._is_credible(guesses, scene.bird.y):
            guesses = sorted(self._weighed(guess, scene.bird.y) for guess in guesses)
            self._note_excess(guesses[0], scene.bird.y)
        # At first every phase is equally likely, and must get a frame to prove itself.
        self._guesses = guesses[:GUESSES] if self._guesses else guesses
        return guesses[0].y

    def _note_excess(self, best: Guess, seen_y: float) -> None:
        """A dive can go on gathering speed beyond all that has been measured."""
        excess = (seen_y - best.y) * GAIN / (1 - GAIN)
        is_beyond = best.phase == self.flight.last_phase
        self._excess = (self._excess + GAIN * (excess - self._excess)) * is_beyond

    def _stepped(self, guesses: list[Guess], tick: int) -> list[Guess]:
        """A frame on from this tick: each guess glides, and the best one also flaps."""
        best, chance, step = guesses[0], self._flap_chance(tick + 1), self.flight.step
        # One flap answers one press, however early it came and however close two of them fell.
        answered = (sent for sent in self._pending(best, tick) if sent <= tick)
        flapped = Guess(
            best.surprise - math.log(chance),
            *step(best.y, best.phase, True),
            min(answered, default=best.settled_tick),
        )
        cost = -math.log1p(-chance)
        glided = (Guess(was + cost, *step(y, at), settled) for was, y, at, settled in guesses)
        if chance > UNPROMPTED or best.phase >= self._apex:
            return sorted([*glided, flapped])
        # Once every guess is of a climb, only flap after unprompted flap could explain a fall.
        y, phase = step(best.y, self.flight.last_phase)
        return sorted([*glided, flapped, flapped._replace(y=y, phase=phase)])

    def _pending(self, guess: Guess, tick: int) -> list[int]:
        """When each press was sent that may yet act at this tick or later."""
        since = max(guess.settled_tick + 1, tick - self._overdue - self.lead)
        return [sent for sent in self._presses if sent >= since]

    def _shifted(self, guess: Guess, phases: int, surprise: float) -> Guess:
        phase = min(max(guess.phase + phases, 0), self.flight.last_phase)
        return guess._replace(surprise=guess.surprise + surprise, phase=phase)

    def _is_credible(self, guesses: list[Guess], y: float) -> bool:
        """A sighting far from every guess is of something else, unless the last was too."""
        far_px, was_wild = WILD * self.physics.gap_px, self._wild
        self._wild = all(abs(y - guess.y) > far_px for guess in guesses)
        return was_wild or not self._wild

    def _weighed(self, guess: Guess, seen_y: float) -> Guess:
        surprise, y, phase, settled_tick = guess
        miss = seen_y - y
        # Heavy tails, so that one poor sighting does not rule out a guess.
        misfit = (miss / (0.015 * self.physics.gap_px)) ** 2
        surprise += min(2.5 * math.log1p(misfit / 4), WORST_SURPRISE)
        return Guess(surprise, y + GAIN * miss, phase, settled_tick)

    def _flap_chance(self, tick: int) -> float:
        lates = (tick - sent - self.lead - 1 for sent in self._presses if tick > sent)
        chances = (self._chances.get(late, MISTIMED / 3) for late in lates if late < LATEST)
        return max(chances, default=UNPROMPTED)
