"""Shows the pictures on its stdin, in a window that never takes the focus.

It is a program of its own because SDL and OpenCV clash on macOS.
"""

import os
import queue
import sys
import threading
from contextlib import closing, suppress

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
os.environ["SDL_WINDOW_NO_ACTIVATION_WHEN_SHOWN"] = os.environ["SDL_MAC_BACKGROUND_APP"] = "1"

import pygame
lazy from Xlib import Xatom, Xutil
lazy from Xlib.display import Display

from bot.display.viewer_protocol import HEADER

# It must not contain what people give to --window.
TITLE = "What the bot sees"

Message = tuple[tuple[int, int] | None, tuple[int, int], bytes]


def read_into(messages: queue.Queue[Message | None]) -> None:
    with open(sys.stdin.fileno(), "rb", closefd=False) as source:
        while len(header := source.read(HEADER.size)) == HEADER.size:
            placed, left, top, width, height = HEADER.unpack(header)
            if len(pixels := source.read(3 * width * height)) == 3 * width * height:
                messages.put(((left, top) if placed else None, (width, height), pixels))
    messages.put(None)


def open_window(place: tuple[int, int] | None, size: tuple[int, int]) -> pygame.Window:
    pygame.display.init()
    on_x11 = pygame.display.get_driver() == "x11"
    window = pygame.Window(TITLE, size, place or pygame.WINDOWPOS_UNDEFINED, hidden=on_x11)
    window.get_surface()
    if on_x11:
        map_unfocusable(window.handle)
    return window


def map_unfocusable(window_id: int) -> None:
    """SDL would take the focus in showing it, and the window manager give it on a click."""
    with closing(Display()) as display:
        window, atom = display.create_resource_object("window", window_id), display.get_atom
        window.set_wm_hints(flags=Xutil.InputHint, input=0)
        window.set_wm_protocols([atom("WM_DELETE_WINDOW")])
        window.change_property(atom("_NET_WM_USER_TIME"), Xatom.CARDINAL, 32, [0])
        # A tiling window manager lets this kind float, and so leaves the game's size alone.
        kind = [atom("_NET_WM_WINDOW_TYPE_UTILITY")]
        window.change_property(atom("_NET_WM_WINDOW_TYPE"), Xatom.ATOM, 32, kind)
        above = [atom("_NET_WM_STATE_ABOVE")]
        window.change_property(atom("_NET_WM_STATE"), Xatom.ATOM, 32, above)
        window.map()
        display.sync()


def main() -> None:
    messages: queue.Queue[Message | None] = queue.Queue(1)
    threading.Thread(target=read_into, args=[messages], daemon=True).start()
    window: pygame.Window | None = None
    shown: tuple[tuple[int, int] | None, tuple[int, int]] = None, (0, 0)
    while not (window and pygame.WINDOWCLOSE in (event.type for event in pygame.event.get())):
        with suppress(queue.Empty):
            if (message := messages.get(timeout=0.1)) is None:
                return
            place, size, pixels = message
            if size != shown[1]:
                if window:
                    window.destroy()
                window = open_window(place, size) if pixels else None
            elif window and place and place != shown[0]:
                window.position = place
            shown = place, size
            if window:
                window.get_surface().blit(pygame.image.frombuffer(pixels, size, "BGR"))
                window.flip()


if __name__ == "__main__":
    try:
        main()
    except pygame.error as error:
        sys.exit(f"The preview cannot be shown ({error}). Check the display, or leave out --show.")
