"""The first stage: press likely inputs until something in a fixed column leaps each time."""

import math
from collections.abc import Sequence
from itertools import cycle

from calibration.failure import CalibrationFailed, Stage, require_sight
from calibration.inputs import FLAP_CONTROLS, Control, Step
from calibration.restart import HOLD_S, RESTART_KEYS, Restarter
from calibration.rig import Rig
from calibration.scout import ANSWER_S, Finding, Scout

# Shares of the height. They vary, so that nothing which merely bobs can keep time.
HOVER_LINES = (0.48, 0.54, 0.45, 0.51, 0.43)
# Until some input has shown promise, they are tried from this height on and in quick turn,
# since the bird will be on the ground in half a second.
TRIAL_LINE, QUICK_S = 0.25, 0.12
# After that, a press gets time to show, and is sent a little ahead of the line.
REPEAT_S, LEAD_S = 0.31, 0.1
# Whatever stays aloft for this long with nothing pressed is not the bird.
LONGEST_GLIDE_S = 1.5
# The limit when no bird has flown, and when one has.
BARREN_LIMIT_S, LIMIT_S = 25.0, 50.0
# What an input's standing gains by a rise, a fall that it did not stop, or nothing at all.
GAINS = {True: 1.0, False: -1.0, None: -0.15}
BEST_STANDING, SHARED_STANDING, WORST_STANDING = 2.0, 0.3, -0.6


def find_flap(rig: Rig, restarter: Restarter, candidates: Sequence[Control]) -> Finding:
    """Work from any screen: a menu, a death, or a bird already falling."""
    scout, lines = Scout(rig.camera.bounds), cycle(HOVER_LINES)
    standing = {control: -0.25 * rank for rank, control in enumerate(candidates)}
    last_sent_s = dict.fromkeys(candidates, -math.inf)
    restarter.keys = tuple(dict.fromkeys((*FLAP_CONTROLS, *RESTART_KEYS)))
    started_s = pressed_s = rig.now()
    line, flown = next(lines), False
    while rig.now() - started_s < (LIMIT_S if flown else BARREN_LIMIT_S):
        frame = require_sight(rig.next_frame(), Stage.CONTROLS)
        scene = scout.see(frame)
        for control, answered, alone in scout.verdicts():
            if control not in standing:
                continue
            gained = standing[control] + GAINS[answered]
            if answered and not alone:
                gained = max(standing[control], SHARED_STANDING)
            standing[control] = min(max(gained, WORST_STANDING), BEST_STANDING)
            if (
                answered
                and standing[control] >= BEST_STANDING
                and (finding := scout.finding(control))
            ):
                restarter.flap, restarter.keys = control, RESTART_KEYS
                return finding
        # Among equals, the one that has waited longest.
        ranked = sorted(candidates, key=lambda control: (-standing[control], last_sent_s[control]))
        restarter.flap, promising = ranked[0], standing[ranked[0]] > 0
        sent: Step | None = None
        if not scout.is_flying() or rig.now() - pressed_s > LONGEST_GLIDE_S:
            sent = restarter.advance(frame, scene)
        elif frame.image is not None:
            flown = True
            restarter.arrived()
            opener, restarter.opener = restarter.opener, None
            if opener in standing and isinstance(opener, Control):
                # What starts a game mostly flaps in it too.
                standing[opener] = max(standing[opener], 0)
                continue
            falling = scout.speed > 0
            proven = standing[ranked[0]] >= BEST_STANDING
            wait_s = REPEAT_S if promising and not proven else QUICK_S * (1 + proven / 2)
            wait_s = wait_s if falling else ANSWER_S
            lowest = scout.field.point(0, line if promising else TRIAL_LINE)[1]
            if scout.y + LEAD_S * scout.speed > lowest and rig.now() - pressed_s > wait_s:
                # One that has just failed to stop this fall gives way to the next.
                untried = [c for c in ranked if last_sent_s[c] < scout.rose_s]
                control = untried[0] if untried else min(ranked, key=last_sent_s.__getitem__)
                control = ranked[0] if proven else control
                if control is Control.CLICK and last_sent_s[control] < started_s:
                    restarter.aim_click()
                sent = control if rig.press(control, HOLD_S) else None
        if isinstance(sent, Control):
            pressed_s = last_sent_s[sent] = rig.now()
            line = next(lines)
            scout.pressed(sent, pressed_s)
        scout.study(frame)
    moved = scout.pictures > 1
    raise CalibrationFailed(
        Stage.CONTROLS,
        f"{'no bird rose' if moved else 'nothing moved'} in answer to "
        f"{', '.join(candidates)}, the restart keys or a button",
        "Check that this window is the game and bring it to its start screen, or show how it is "
        "played with `flappybot calibrate --watch`",
    )
