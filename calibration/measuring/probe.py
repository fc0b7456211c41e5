"""The first stage: press likely inputs until something in a fixed column leaps each time."""

from collections.abc import Sequence
from itertools import cycle

from calibration.control.inputs import FLAP_CONTROLS, Control, Step
from calibration.control.restart import RESTART_KEYS, Restarter
from calibration.control.rig import HOLD_S, Rig
from calibration.control.sights import Sight
from calibration.measuring.bird_search import ANSWER_S, SURE_BOBS, BirdSearch, Finding
from calibration.measuring.failure import CalibrationFailed, Stage, require_sight
from calibration.measuring.ranking import Ranking
from vision import faults
from vision.picture import Image, is_black

# Shares of the height. They vary, so that nothing which merely bobs can keep time.
HOVER_LINES = (0.48, 0.54, 0.45, 0.51, 0.43)
# With a pipe in view they are shares of its gap, and lower by this, to leave room for the flap.
GAP_DEPTH = 0.2
# Until some input has shown promise, they are tried from this height on and in quick turn,
# since the bird will be on the ground in half a second.
TRIAL_LINE, QUICK_S = 0.25, 0.12
# After that, a press gets time to show, and is sent a little ahead of the line.
REPEAT_S, LEAD_S = 0.31, 0.1
# By this long after a fall was checked, its new speed can be read.
SETTLED_S = 0.05
# Whatever stays aloft for this long with nothing pressed is not the bird.
LONGEST_GLIDE_S = 1.5
# The limit, and the longer one once something has flown, and met pipes or come to rest.
BARREN_LIMIT_S, LIMIT_S = 25.0, 120.0


def find_flap(rig: Rig, restarter: Restarter, candidates: Sequence[Control]) -> Finding:
    """Work from any screen: a menu, a death, or a bird already falling."""
    search, lines = BirdSearch(rig.guard.proven_field), cycle(HOVER_LINES)
    ranking = Ranking(candidates, rig.guard.flap)
    restarter.keys = tuple(dict.fromkeys((*FLAP_CONTROLS, *RESTART_KEYS)))
    started_s = pressed_s = rig.now()
    line, flown, is_lively = next(lines), False, False
    while rig.now() - started_s < (LIMIT_S if flown and is_lively else BARREN_LIMIT_S):
        frame = require_sight(rig.next_frame())
        scene = search.see(frame)
        is_lively |= bool(scene and scene.gaps) or (flown and search.frozen_s > ANSWER_S)
        for verdict in search.verdicts():
            if ranking.weigh(verdict) and (finding := search.finding(verdict.control)):
                restarter.flap, restarter.keys = verdict.control, RESTART_KEYS
                return finding
        restarter.flap, restarter.field = ranking.order[0], search.field
        sent: Step | None = None
        if not search.is_flying() or rig.now() - pressed_s > LONGEST_GLIDE_S:
            sent = restarter.advance(frame, scene)
        elif frame.image is not None:
            # The wings of a large bird in a menu go far enough to be worth a press, but no more.
            if search.is_flying(SURE_BOBS):
                flown = True
                restarter.arrived()
            ranking.credit_opener(restarter.opener)
            restarter.opener = None
            if _press_is_due(search, ranking, line, pressed_s, rig.now()):
                control = ranking.next_to_try(search.lifted_s, rig.now())
                if control is Control.CLICK and ranking.sent_s[control] < started_s:
                    restarter.aim_click()
                if rig.press(control, HOLD_S):
                    ranking.tried(sent := control, rig.now())
        if isinstance(sent, Control):
            pressed_s = ranking.sent_s[sent] = rig.now()
            line = next(lines)
            search.pressed(sent, pressed_s)
        search.study(frame)
        if frame.image is not None:
            rig.sights.note(Sight(frame.time_s, frame.image, search.field, scene, search.geometry))
    raise _failure(rig.camera.latest, search.pictures > 1, candidates)


def _failure(
    picture: Image | None, moved: bool, candidates: Sequence[Control]
) -> CalibrationFailed:
    tried = f"in answer to {', '.join(candidates)}, the restart keys or a button"
    if moved:
        advice = (
            "Check that this window is the game and bring it to its start screen, or show how it "
            f"is played with `flappybot calibrate --watch`. {faults.IGNORED_INPUT}"
        )
    elif picture is not None and is_black(picture):
        advice = faults.BLACK
    else:
        advice = f"{faults.FROZEN} {faults.IGNORED_INPUT}"
    problem = f"{'no bird rose' if moved else 'nothing moved'} {tried}"
    return CalibrationFailed(Stage.CONTROLS, problem, advice.removesuffix("."))


def _press_is_due(
    search: BirdSearch, ranking: Ranking, line: float, pressed_s: float, now_s: float
) -> bool:
    since_press_s, since_check_s = now_s - pressed_s, now_s - search.lifted_s
    if search.speed <= 0:
        wait_s = ANSWER_S
    elif 0 < search.lifted_s - pressed_s < ANSWER_S and since_check_s > SETTLED_S:
        # A flap that only adds speed has slowed the fall, and it takes another to turn it.
        wait_s = QUICK_S
    elif ranking.proven:
        wait_s = 1.5 * QUICK_S
    else:
        wait_s = REPEAT_S if ranking.promising else QUICK_S
    lowest: float = search.field.point(0, line if ranking.promising else TRIAL_LINE)[1]
    if ranking.promising and search.gap:
        lowest = search.gap.top + (line + GAP_DEPTH) * (search.gap.bottom - search.gap.top)
    return search.y + LEAD_S * search.speed > lowest and since_press_s > wait_s
