"""Lets the user drag a box on a still of the screen, and prints it as X,Y,W,H.

It is a program of its own because SDL and OpenCV clash on macOS. Its arguments are the screen's
X, Y, W and H, and the still's BGRA pixels come on its stdin.
"""

import os
import sys

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
os.environ["SDL_MOUSE_FOCUS_CLICKTHROUGH"] = "1"

import pygame

TITLE = "Drag a box round the game"
DIMMED = 140, 140, 140
# A shorter drag is a click.
SHORTEST_PX = 8


def dragged(place: pygame.Rect, pixels: bytes) -> pygame.Rect | None:
    pygame.display.init()
    window = pygame.Window(TITLE, place.size, place.topleft, borderless=True, always_on_top=True)
    canvas = window.get_surface()
    still = pygame.image.frombuffer(pixels, place.size, "BGRA").convert(canvas)
    shade = still.copy()
    shade.fill(DIMMED, special_flags=pygame.BLEND_RGB_MULT)
    pygame.mouse.set_cursor(pygame.SYSTEM_CURSOR_CROSSHAIR)
    box: pygame.Rect | None = None
    corner = 0, 0
    while True:
        canvas.blit(shade)
        if box:
            canvas.blit(still, box, box)
            pygame.draw.rect(canvas, "yellow", box, 2)
        window.flip()
        for event in pygame.event.wait(), *pygame.event.get():
            if event.type in (pygame.WINDOWCLOSE, pygame.QUIT) or (
                event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            ):
                return None
            if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                corner, box = event.pos, pygame.Rect(event.pos, (0, 0))
            elif box is not None and event.type in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONUP):
                box = pygame.Rect(corner, pygame.Vector2(event.pos) - corner)
                box.normalize()
                if event.type == pygame.MOUSEBUTTONUP:
                    if min(box.size) >= SHORTEST_PX:
                        return box.move(place.topleft)
                    box = None


if __name__ == "__main__":
    if box := dragged(pygame.Rect(*map(int, sys.argv[1:])), sys.stdin.buffer.read()):
        print(*box, sep=",")
