"""Turns key and mouse events into the inputs that a game acts on in a tick."""

from bundled_game.design import Trigger, Wiring


class Reader:
    def __init__(self, wiring: Wiring) -> None:
        self._wiring = wiring
        self.focused = not wiring.needs_focus
        self._pressed: set[str] = set()
        self._released: set[str] = set()
        self._held: set[str] = set()
        self._held_before: set[str] = set()

    def down(self, name: str) -> None:
        # The browser, not the page, takes F5.
        if self.focused or name in ("click", "f5"):
            self._pressed.add(name)
            self._held.add(name)

    def up(self, name: str) -> None:
        if name in self._held:
            self._held.remove(name)
            self._released.add(name)

    def tick(self) -> set[str]:
        acting = {
            Trigger.PRESS: self._pressed,
            Trigger.RELEASE: self._released,
            Trigger.POLLED: self._held - self._held_before,
            Trigger.HELD: set(self._held),
        }[self._wiring.trigger]
        self._pressed, self._released, self._held_before = set(), set(), set(self._held)
        return acting
