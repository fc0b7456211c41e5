"""Decides whether the window shows a game, and so whether any input may go to it."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from operator import sub

from calibration.control.evidence import APEX_S, QUIET_S, Evidence
from calibration.control.inputs import Control, Spot, Step, UserInput, control_of
from calibration.control.probes import Probes
from calibration.control.recognition import Recogniser, Screens
from vision.capture.camera import Clock, Screen
from vision.perception.game_picture import SAME_PLACE_PX, TOOLBAR
from vision.perception.landmarks import Planes
from vision.perception.menus import calm_point
from vision.picture import Image, Point, Rect

# A picture is examined at least this often, and vouches for a press for that long.
EXAMINE_S, FRESH_S = 0.03, 0.3
# A reload or a flash is over within this long, and is no pause.
GRACE_S = 1.0
# The user has finished once they have done nothing for this long.
REST_S = 2.0
# A measured field ends at the floor, and buttons may lie this share of its height below that.
BELOW_FLOOR = 0.3

TAKE_OVER = "start a life and I will take over."
NO_EVIDENCE = f"Nothing yet shows that this window is a game. If it is, {TAKE_OVER}"
PROBING = "This looks like a game, so I am trying its controls."
ELSEWHERE = f"The window no longer shows the game. Bring it back, or {TAKE_OVER}"
IN_USE = "You are using the game's window. Leave it alone to go on."


def is_in_place(field: Rect, known: Rect, window_width: int) -> bool:
    """By the borders that it has. Feet are not compared, as a measured field ends at the floor."""
    sides = (field.left, known.left, 0), (field.top, known.top, 0)
    return all(
        now == rim or abs(now - before) <= SAME_PLACE_PX
        for now, before, rim in (*sides, (field.right, known.right, window_width))
    )


class Guard:
    """It lasts for a whole command or environment, and sees every picture before anything else.

    A window is a game if it was `launched`, shows `screens` that were stored, or has been seen to
    answer a press with a flight. `listen` returns the user's inputs since it was last called.
    """

    def __init__(
        self,
        screen: Screen,
        clock: Clock,
        listen: Callable[[], list[UserInput]],
        launched: bool,
        whole_window: bool,
    ) -> None:
        self._screen, self._clock, self._listen = screen, clock, listen
        self._launched = launched
        # While it only looks on, no evidence is needed, and the user may play.
        self._looking_on = False
        # Whether the next picture is taken on trust, and whether any has been of the game.
        self._trusting, self.found = launched, False
        self.keyboard_is_the_games = launched
        # The latest of the user's inputs that went to the game, for those who learn from them.
        self.heard: deque[UserInput] = deque(maxlen=64)
        # The input that was answered by the flight which proved the window a game.
        self.flap: Control | None = None
        # Whether that flight was in another place than the game had been measured in.
        self.has_moved = False
        self._harmless: set[Control] = set()
        self._named: set[Point] = set()
        self._shown = False
        self._shown_s = clock.now()
        self._examined_s = self._used_s = -math.inf
        self._probes = Probes(clock.now, whole_window)
        self._fit()

    def _fit(self) -> None:
        width, height = size = self._screen.size
        self._bounds, top = Rect(0, 0, *size), round(TOOLBAR * height)
        guess = Screens(size, Rect(0, top, width, height - top), [])
        self._recogniser = Recogniser(guess, self._screen.title)
        self._evidence: Evidence | None = None
        self._probes.end()
        self._field_is_known = False
        self._picture: Image | None = None
        # An input for a window that only looks like a game, while now is the time for it.
        self.probe: Step | None = None

    def _place(self, field: Rect, planes: Sequence[Planes] | None = None) -> None:
        """Without `planes`, the screens that are known stay so."""
        self._recogniser.place(field, self._recogniser.screens.planes if planes is None else planes)
        self._field_is_known, self._recogniser.is_framed = True, not self._launched

    @property
    def field(self) -> Rect:
        return self._recogniser.field

    @property
    def proven_field(self) -> Rect:
        """Where a flight has shown the game to be, or else all of the window."""
        return self.field if self._recogniser.is_framed else self._bounds

    @property
    def risky_keys(self) -> set[Control]:
        """Space scrolls a page, unless its game takes the key."""
        is_in_a_page = self._field_is_known and self.field.top > 0
        return {Control.SPACE} - self._harmless if is_in_a_page else set()

    @property
    def screens(self) -> Screens | None:
        """For a later command to know the game by."""
        screens = self._recogniser.screens
        return screens if self.found and self._field_is_known and screens.planes else None

    def recall(self, screens: Screens) -> None:
        if screens.size != self._screen.size:
            return
        if self._launched:
            # It needs no evidence, and so is not held to where its field used to be.
            self._recogniser.place(self.field, screens.planes)
        else:
            self._place(screens.field, screens.planes)

    def look_on(self) -> None:
        """Nothing will be pressed, so whatever the window shows now is taken for the game."""
        self._fit()
        self._looking_on = self._trusting = True

    def take_over(self, field: Rect) -> None:
        """The user has shown the game being played there."""
        # What the window showed before that may have been anything.
        self._fit()
        self._place(field)
        self._looking_on, self._trusting = False, self._shown
        self.keyboard_is_the_games = self._shown

    def measured(self, field: Rect) -> None:
        if not self._field_is_known:
            grown = field._replace(height=round((1 + BELOW_FLOOR) * field.height))
            self._place(grown.overlap(self._bounds))

    def confined(self, area: Rect) -> Rect:
        """The part of a supposed field that is known to be the game's."""
        if not self._field_is_known:
            return area
        return self.field if (part := area.overlap(self.field)).is_empty else part

    def allow(self, steps: Iterable[Step]) -> None:
        """These places may be clicked wherever they lie: a person has named them, or they work."""
        self._named |= {step.point for step in steps if isinstance(step, Spot)}

    def beware_of_click(self) -> None:
        self._recogniser.beware_of_click(self._clock.now())

    @property
    def is_due(self) -> bool:
        return self._clock.now() - self._examined_s > EXAMINE_S

    @property
    def obstacle(self) -> str:
        now_s = self._clock.now()
        if self.found and now_s - self._used_s < REST_S:
            return IN_USE
        if self._shown or now_s - self._shown_s < GRACE_S:
            return ""
        return ELSEWHERE if self.found else PROBING if self._probes.are_under_way else NO_EVIDENCE

    def keep_up(self) -> None:
        """Called between frames."""
        self._hear()
        if self._screen.size != self._bounds[2:]:
            self._trusting |= self._shown
            self._fit()
        # A game that is started again is as trustworthy as the first time.
        self._trusting |= self._launched and bool(self._screen.closed)
        if self._shown and not self._screen.obstacle:
            self._recogniser.study(self._clock.now())

    def admits(self, image: Image) -> bool:
        self._hear()
        now_s = self._clock.now()
        if not (self._shown or self.is_due):
            return False
        self._examined_s, self._picture, self.probe = now_s, image, None
        # A message box that follows the user's input may ask anything, such as whether to quit.
        asking = self._screen.message_is_up and not (self.keyboard_is_the_games or self._looking_on)
        in_use = asking or now_s - self._used_s < REST_S
        if self._trusting:
            self._recogniser.trust(image)
        self._shown = (
            self._trusting
            or (not in_use and self._recogniser.recognises(image, now_s))
            or self._is_proven(image, now_s)
        )
        if self._shown:
            self._trusting, self.found, self._shown_s, self._evidence = False, True, now_s, None
        return self._shown

    def reconsider(self, image: Image) -> None:
        if self._shown:
            self.admits(image)
        elif self.probe:
            self._examined_s = self._clock.now()
            self.probe = self.probe if self._probes.still_sees(image) else None

    @property
    def shows_the_game(self) -> bool:
        return self._shown

    def plain_point(self) -> Point:
        """Where in the field a click meets no button."""
        assert self._picture is not None
        return calm_point(self._picture, self.field)

    def permits(self, step: Step) -> bool:
        """A key, or a click on a spot."""
        self._hear()
        if self._looking_on or self._clock.now() - self._examined_s > FRESH_S:
            return False
        if not self._shown:
            return step == self.probe
        if isinstance(step, Spot):
            aimed = self.field.contains(step.point) or step.point in self._named
            return aimed and self._recogniser.has_its_title()
        return self.keyboard_is_the_games and self._recogniser.has_its_title()

    def sent(self, step: Step) -> None:
        if not self._shown:
            self.probe = None
            self._probes.sent(step)
            point = step.point if isinstance(step, Spot) else None
            self._watch().pressed(UserInput(self._clock.now(), control_of(step), point))
        elif isinstance(step, Spot) and self.field.contains(step.point):
            self.keyboard_is_the_games = True

    def _is_proven(self, image: Image, now_s: float) -> bool:
        if proof := self._watch().see(image, now_s):
            # Screens that were learned with the game elsewhere in the window would mislead.
            moved = max(map(abs, map(sub, proof.field, self.field, strict=True))) > SAME_PLACE_PX
            in_place = is_in_place(proof.field, self.field, self._bounds.width)
            self.has_moved |= self._field_is_known and not in_place
            self._place(proof.field, [] if moved else None)
            self._recogniser.trust(image)
            self._recogniser.learn(*proof.pictures)
            self._harmless = proof.controls
            self.keyboard_is_the_games, self._used_s, self.flap = True, -math.inf, proof.flap
        # A user who has just pressed something is giving the proof already.
        elif not (self.found or self._looking_on or now_s - self._used_s < 2 * QUIET_S):
            self.probe = self._probes.next(image, self._watch())
        return proof is not None

    def _watch(self) -> Evidence:
        self._evidence = self._evidence or Evidence(self._bounds)
        return self._evidence

    def _hear(self) -> None:
        for heard in self._listen():
            if self._shown and self._stays_in_the_game(heard):
                self.heard.append(heard)
                continue
            self.probe = None
            self._probes.end()
            # The bird may still be flying on a flap from before the pause.
            coasting = self.found and self._clock.now() - self._shown_s < APEX_S
            self._watch().pressed(heard._replace(control=None) if coasting else heard)
            # Whoever plays while the bot looks on is not to prolong a pause by it.
            if not (self._looking_on and heard.control and not self._shown):
                self._used_s = self._clock.now()
            self._shown = self.keyboard_is_the_games = False
            self._recogniser.doubt()

    def _stays_in_the_game(self, heard: UserInput) -> bool:
        """Whether this can have moved neither the keyboard's focus nor the window's content."""
        if heard.point:
            return self.field.contains(heard.point) and (self._field_is_known or self._looking_on)
        return heard.control is not None and (self.keyboard_is_the_games or self._looking_on)
