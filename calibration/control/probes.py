"""Chooses the inputs that a window gets for looking like a game, until a flight proves it one."""

import math
from collections import deque
from collections.abc import Callable

from calibration.control.attempt import PATIENCE_S, Attempt, Try
from calibration.control.evidence import APEX_S, DOWN_S, EFFECT_S, HANDS_OFF_S, WATCH_S, Evidence
from calibration.control.inputs import FLAP_CONTROLS, Control, Spot, Step
from calibration.control.prompted import Prompted
from vision.perception.game_picture import GamePicture, find_game
from vision.perception.menus import calm_point, find_birds, find_buttons
from vision.perception.prompts import named_controls
from vision.picture import Image

# A game whose bird is in the air is watched for this long, in which a video's would flap by itself.
WATCH_FLIGHT_S = 3.5
# Pictures are compared this often. With the bird falling, a probe has that long to show its effect.
LOOK_S, QUICK_S = 0.25, 0.11
# A video has been seen to pause, or to go on, within this long.
PAUSE_S = 1.2
# A video that a click does not stop shows a flight within this long.
PLAYS_ON_S = 6.0
MOST_PROBES = 40
# None stands for a key that the screen names, the likeliest button or the dead bird, whichever has
# not been tried in vain.
# Enter comes before Up, which in a shell recalls a command. Many start over only at a reload.
ROUND = Control.SPACE, Control.ENTER, Control.CLICK, Control.UP, Control.R, None, Control.F5
# Space would scroll a page whose game has no use for it.
ROUND_IN_A_PAGE = (
    Control.CLICK,
    None,
    Control.ENTER,
    Control.UP,
    Control.R,
    Control.F5,
    Control.SPACE,
)


class Probes:
    """Each input is tried on a screen, and more follow only while the picture answers.

    In a page the first is a click, as the keyboard may be the address bar's. It is also the last if
    the picture takes it as a video would. One among other things is taken for an illustration.
    """

    def __init__(self, now: Callable[[], float], whole_window: bool) -> None:
        self._now, self._whole_window = now, whole_window
        self._game: GamePicture | None = None
        self._attempt, self._prompted = Attempt(now), Prompted(now)
        # How many have been sent, and whether the one that is due answers a prompt.
        self._count, self._is_prompted = 0, False
        # The order in which to try catching a falling bird, and what is left to try otherwise.
        self._flaps, self._round = deque(FLAP_CONTROLS), deque[Control | None]()
        # How many tries the present fall has had.
        self._catches = 0
        self._looked_s = self._sent_s = self._refused_s = self._landing_s = -math.inf
        self._is_over = self._is_catching = self._was_moving = self._may_be_a_video = False
        # A screen that has come of a probe may be locked at first, and so gets a second round.
        self._may_repeat = False

    @property
    def are_under_way(self) -> bool:
        patience_s = PATIENCE_S + PLAYS_ON_S * bool(self._round)
        return not self._is_over and self._now() - self._sent_s < patience_s

    def sent(self, step: Step) -> None:
        self._sent_s, self._count = self._now(), self._count + 1
        self._is_over |= self._count >= MOST_PROBES
        if self._is_prompted:
            self._prompted.sent()
            return
        self._attempt.note(step)
        if self._is_catching:
            self._catches += 1
            return
        self._round.popleft()
        if self._catches:
            # A fall may leave time for one try only, so they take turns to go first.
            self._flaps.rotate(-1)
            self._catches = 0

    def end(self) -> None:
        """If none has been sent yet, the game is only looked for afresh."""
        self._is_over |= bool(self._count)
        self._game, self._prompted = None, Prompted(self._now)

    def next(self, image: Image, evidence: Evidence) -> Step | None:
        """What to send now. Give it every picture, and call `sent` if that is done."""
        if evidence.self_playing:
            self.end()
        if self._is_over or evidence.self_playing:
            return None
        step = self._by_looks(image, evidence)
        # That may have found it to be a video.
        self._is_prompted = not (step or self._is_over)
        if not self._is_prompted:
            return step
        self._prompted.watch(evidence)
        looks_like_it = self._game and self._now() - self._refused_s > 2 * LOOK_S
        # A page that no longer shows the probed game there may have been scrolled or left.
        has_left = self._game and self._attempt.tried and not self._game.fills
        return None if looks_like_it or has_left else self._prompted.next(image, self._sent_s)

    def still_sees(self, image: Image) -> bool:
        """Whether this picture shows what the step that is due was chosen for."""
        if self._is_prompted:
            return self._prompted.still_sees(image)
        return bool(self._game and self._seen_again(self._game, image))

    def _by_looks(self, image: Image, evidence: Evidence) -> Step | None:
        now_s = self._now()
        if now_s - self._looked_s > LOOK_S:
            self._look(image)
        if not self._game:
            return None
        if not self._attempt.tried:
            watch_s = WATCH_FLIGHT_S if evidence.has_flown and self._is_moving else WATCH_S
            is_due = now_s - self._attempt.started_s > watch_s
            return self._first(self._game, image) if is_due else None
        if now_s < max(evidence.leapt_s + HANDS_OFF_S, self._landing_s + DOWN_S):
            self._watch_leap(evidence)
            return None
        return self._later(self._game, image, evidence)

    def _look(self, image: Image) -> None:
        # What has changed while the user was at work, as by a scroll, is no motion of its own.
        if self._now() - self._looked_s > PAUSE_S and not self._attempt.tried:
            self._game = None
        self._looked_s = self._now()
        if not self._attempt.tried and (game := find_game(image)):
            if not (self._game and game.field.is_like(self._game.field)):
                self._game, self._attempt = game, Attempt(self._now)
        if self._game:
            self._attempt.observe(self._game.field.crop(image))

    @property
    def _is_moving(self) -> bool:
        return self._attempt.frozen_s < 2.2 * LOOK_S

    @property
    def _whole_round(self) -> tuple[Control | None, ...]:
        return ROUND if self._game and self._game.fills else ROUND_IN_A_PAGE

    def _first(self, game: GamePicture, image: Image) -> Step | None:
        self._was_moving = self._is_moving
        self._may_be_a_video = self._was_moving or not game.fills
        if game.fills and self._whole_window:
            # Some games hear no key until they have been clicked.
            self._round = deque((*ROUND, Control.SPACE, Control.ENTER))
        else:
            self._round = deque(dict.fromkeys((None, *self._whole_round)))
            self._flaps = deque(reversed(FLAP_CONTROLS))
        if not (game.is_alone or self._is_moving):
            return None
        return self._next_of_round(game, image)

    def _watch_leap(self, evidence: Evidence) -> None:
        if evidence.is_falling:
            self._landing_s = self._now()
        # A video may have been paused in the middle of a leap.
        flies_on = self._now() - self._sent_s > PAUSE_S and self._is_moving
        is_prompt = abs(evidence.leapt_s - self._sent_s) < APEX_S
        if is_prompt and (flies_on or not self._may_be_a_video):
            self._take_for_an_answer(evidence.last_flap)

    def _later(self, game: GamePicture, image: Image, evidence: Evidence) -> Step | None:
        last, waited_s = self._attempt.tried[-1], self._now() - self._sent_s
        self._is_catching = evidence.is_falling and (game.fills or not self._may_be_a_video)
        if self._is_catching:
            flap = self._flaps[self._catches % len(self._flaps)]
            seen = self._seen_again(game, image) if waited_s > QUICK_S else None
            return seen and _aimed(flap, seen)
        if waited_s < (PAUSE_S if self._may_be_a_video else EFFECT_S):
            return None
        if self._may_be_a_video and not self._is_cleared(game, last, evidence.has_dropped):
            return None
        if last.worked:
            last.worked = False
            self._take_for_an_answer()
        if not self._round and self._may_repeat and waited_s > PATIENCE_S / 2:
            self._round, self._may_repeat = deque(self._whole_round), False
        return self._next_of_round(game, image)

    def _is_cleared(self, game: GamePicture, last: Try, has_dropped: bool) -> bool:
        """Whether it has not taken the last probe as a video would. If it has, all is over."""
        waited_s = self._now() - self._sent_s
        has_stopped = self._was_moving and not self._is_moving
        # A game stops when its bird lands, and a video as soon as it is told to.
        is_paused = has_stopped and waited_s - self._attempt.frozen_s < EFFECT_S
        if has_dropped and game.is_alone and not is_paused:
            self._may_be_a_video = False
            return True
        self._is_over = has_stopped
        if not game.fills:
            # One that plays on, or has been set going, is given time to fly by itself.
            has_moved = self._attempt.frozen_s < waited_s
            is_early = waited_s < PLAYS_ON_S and not last.renewed
            if has_moved and (is_early or min(waited_s, self._attempt.idle_s) < WATCH_FLIGHT_S):
                return False
            self._is_over |= has_moved and not (last.renewed or game.is_alone)
            self._may_be_a_video = False
        return not self._is_over

    def _take_for_an_answer(self, flap: Control | None = None) -> None:
        self._round, self._may_be_a_video, self._may_repeat = deque(self._whole_round), False, True
        if flap and flap in self._flaps:
            self._flaps.rotate(-self._flaps.index(flap))
            self._catches = 0

    def _next_of_round(self, game: GamePicture, image: Image) -> Step | None:
        """Steps that this screen has no use for are passed over."""
        if not (self._round and (seen := self._seen_again(game, image))):
            return None
        while self._round:
            control = self._round[0]
            if control is None and (steps := [*self._named_keys(seen), *_spots(seen)]):
                idle = [tried.step for tried in self._attempt.tried if not tried.renewed]
                return min(steps, key=idle.count)
            if control and (control is not Control.F5 or (seen.has_pipes and seen.is_alone)):
                return _aimed(control, seen)
            self._round.popleft()
        return None

    def _named_keys(self, game: GamePicture) -> list[Step]:
        """Never as the first probe, since the keyboard may be the address bar's."""
        keys = named_controls(game.view.image, game.field) if self._attempt.tried else []
        return [Control(key) for key in keys if key != Control.CLICK]

    def _seen_again(self, game: GamePicture, image: Image) -> GamePicture | None:
        """If the picture still shows the game in the same place, and nothing new beside it."""
        if self._now() - self._refused_s < LOOK_S:
            return None
        seen = find_game(image)
        if seen and seen.field.is_like(game.field) and seen.is_alone >= game.is_alone:
            return seen
        self._refused_s = self._now()
        return None


def _aimed(control: Control, game: GamePicture) -> Step:
    return Spot.at(calm_point(game.view.image, game.field)) if control is Control.CLICK else control


def _spots(game: GamePicture) -> list[Spot]:
    """Its buttons, or else a bird that lies low, as one does that nobody has played."""
    if buttons := find_buttons(game.view, None):
        return [Spot.at(button.point(0.5, 0.5)) for button in buttons]
    birds = find_birds(game.view)[:1]
    return [
        Spot.at(bird.point(0.5, 0.5)) for bird in birds if bird.top > game.field.point(0, 0.5)[1]
    ]
