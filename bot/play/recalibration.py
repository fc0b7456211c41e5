"""Plays on through faults of measurement, by measuring again."""

from collections.abc import Callable

from bot.play.outcome import Outcome
from bot.play.restarts import FalseStart, GameChanged, Moved
from calibration.control.rig import Rig
from calibration.measuring.failure import CalibrationFailed
from calibration.profile import Profile
from vision.capture.camera import Resized
from vision.errors import UserError

# After this many profiles that could not get going, the game is hard and not mismeasured.
MOST_FALSE_STARTS = 2


def play_and_recalibrate(
    rig: Rig,
    profile: Profile,
    unproven: bool,
    play_by: Callable[[Profile, bool, Outcome | None], Outcome],
    measure: Callable[[str], Profile],
) -> Outcome:
    """`unproven` says that the profile has only just been measured, so nothing is lost with it.

    `play_by` is told the same, and the outcome to resume. `measure` is told what went wrong.
    """
    outcome, pipes_when_measured, false_starts = None, None, 0
    while True:
        outcome = play_by(profile, unproven, outcome)
        failure, pipes = outcome.failure, sum(outcome.scoreboard.scores)
        if not isinstance(failure, GameChanged | Resized):
            return outcome
        if isinstance(failure, FalseStart):
            false_starts += 1
        elif not isinstance(failure, Moved | Resized) and pipes == pipes_when_measured:
            # A new measurement that gained no pipe would not gain one the second time.
            return outcome
        pipes_when_measured, paused_s = pipes, rig.now()
        try:
            profile, unproven = measure(failure.sign), false_starts < MOST_FALSE_STARTS
        except UserError as error:
            if not (isinstance(failure, FalseStart) and isinstance(error, CalibrationFailed)):
                outcome.failure = error
                return outcome
            # The profile in hand does fly the bird, and play may yet correct it.
            unproven = False
        outcome.paused_s += rig.now() - paused_s
