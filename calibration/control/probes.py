"""Chooses the few inputs that a window gets for looking like a game, until a flight proves it."""

import math
from collections import deque
from collections.abc import Callable

from calibration.control.attempt import Attempt
from calibration.control.evidence import APEX_S, QUIET_S, Evidence
from calibration.control.inputs import FLAP_CONTROLS, Control, Spot, Step
from vision.perception.game_picture import GamePicture, find_game
from vision.perception.menus import calm_point, find_buttons
from vision.picture import Image

# A window is watched for this long first, in which time a video's bird would flap by itself.
WATCH_S = 1.3
# Pictures are compared this often. A probe has that long to show its effect, or with the bird
# falling only the last.
LOOK_S, EFFECT_S, QUICK_S = 0.25, 0.6, 0.11
# After a flap, nothing is pressed for this long, so that the bird can be seen to fall.
HANDS_OFF_S = QUIET_S + 1.2
# Longer than any countdown, and than a death screen is locked.
PATIENCE_S = 4.2
MOST_PROBES = 40
# None stands for the likeliest button. Some games hear no key until they have been clicked.
ROUND = *FLAP_CONTROLS, Control.ENTER, Control.R, None
AFTER_A_CLICK = Control.SPACE, Control.UP


class Probes:
    """Each input is tried once on each screen, and more follow only while the picture answers.

    In a page the first is a click, as the keyboard may be the address bar's. It is also the last if
    the picture may be a video, and a still among other things is an illustration.
    """

    def __init__(self, now: Callable[[], float], whole_window: bool) -> None:
        self._now, self._whole_window = now, whole_window
        self._attempt = Attempt(now)
        self._game: GamePicture | None = None
        self._flaps, self._round = deque(FLAP_CONTROLS), deque[Control | None]()
        self._looked_s = self._sent_s = self._refused_s = -math.inf
        self._is_over = self._is_falling = False
        self._may_be_a_video = False
        # A screen that has come of a probe may be locked at first, and so gets a second round.
        self._may_repeat = False

    @property
    def are_under_way(self) -> bool:
        return not self._is_over and self._now() - self._sent_s < PATIENCE_S + EFFECT_S

    def sent(self, step: Step) -> None:
        self._attempt.note(step)
        self._sent_s = self._now()
        self._is_over |= len(self._attempt.tried) >= MOST_PROBES
        if self._is_falling:
            self._flaps.rotate(-1)
        if self._round and not self._is_falling:
            self._round.popleft()

    def end(self) -> None:
        """Unless none has been sent yet."""
        self._is_over |= bool(self._attempt.tried)

    def next(self, image: Image, evidence: Evidence) -> Step | None:
        """What to send now. Give it every picture, and call `sent` if that is done."""
        now_s, tried = self._now(), self._attempt.tried
        if evidence.self_playing:
            self.end()
        if self._is_over or evidence.self_playing:
            return None
        if now_s - self._looked_s > LOOK_S:
            self._looked_s = now_s
            self._attempt.observe(image)
        if now_s - self._attempt.started_s < WATCH_S or now_s - self._refused_s < LOOK_S:
            return None
        self._is_falling = evidence.is_falling
        if not tried:
            return self._first(image, evidence)
        if now_s - evidence.leapt_s < HANDS_OFF_S:
            if abs(evidence.leapt_s - self._sent_s) < APEX_S:
                self._take_for_an_answer()
                self._prefer(evidence.last_flap)
            return None
        return self._later(image, now_s - self._sent_s)

    @property
    def _is_moving(self) -> bool:
        return self._attempt.frozen_s < 1.5 * LOOK_S

    def _first(self, image: Image, evidence: Evidence) -> Step | None:
        game = self._game = find_game(image)
        if not (game and (game.is_alone or self._is_moving)):
            self._refused_s = self._now()
            return None
        self._may_be_a_video = self._is_moving and not (game.fills and evidence.has_flown)
        if game.fills and self._whole_window:
            self._round = deque((*ROUND, *AFTER_A_CLICK))
            return Control.SPACE
        self._round = deque(dict.fromkeys((Control.CLICK, *ROUND)))
        self._is_falling = False
        return Spot.at(calm_point(image, game.field))

    def _later(self, image: Image, waited_s: float) -> Step | None:
        assert self._game
        last, in_a_page = self._attempt.tried[-1], not self._game.fills
        if self._is_falling and not (self._may_be_a_video and in_a_page):
            return self._aimed(self._flaps[0], image) if waited_s > QUICK_S else None
        if waited_s < EFFECT_S:
            return None
        if self._may_be_a_video:
            # One that has paused, or has ignored its one probe, is taken for a video. One that has
            # changed is given time to fly by itself.
            if waited_s < (HANDS_OFF_S if in_a_page and last.worked else EFFECT_S + LOOK_S):
                return None
            if not self._is_moving or (in_a_page and not last.worked):
                self._is_over = True
                return None
        if last.worked:
            last.worked = False
            self._take_for_an_answer()
        if not self._round and self._may_repeat and waited_s > PATIENCE_S / 2:
            self._round, self._may_repeat = deque(ROUND), False
        return self._aimed(self._round[0], image) if self._round else None

    def _take_for_an_answer(self) -> None:
        self._round, self._may_be_a_video, self._may_repeat = deque(ROUND), False, True

    def _prefer(self, flap: Control | None) -> None:
        if flap in self._flaps:
            self._flaps.rotate(-self._flaps.index(flap))

    def _aimed(self, control: Control | None, image: Image) -> Step | None:
        """If the picture still shows the game, and in the same place."""
        assert self._game
        field, game = self._game.field, find_game(image)
        if not (game and game.field.is_like(field)):
            self._refused_s = self._now()
            return None
        if control:
            return Spot.at(calm_point(image, field)) if control is Control.CLICK else control
        if buttons := find_buttons(image, field, None):
            return Spot.at(buttons[0].point(0.5, 0.5))
        self._round.popleft()
        return None
