"""Paints the whole window: the page, the world on it, and the menus and score over that."""

import math
from functools import cache, lru_cache

import pygame
from pygame import Rect, Surface

from bundled_game import art, icons
from bundled_game.cabinet import COUNTDOWN_S, Cabinet, Page
from bundled_game.design import BIRD, BUTTON, FLAP, NOTHING, Death, Entrance, Face, Start
from bundled_game.painter import Painter
from bundled_game.world import Stage

PAGE_COLOUR = "gray85"


class Screens:
    def __init__(self, cabinet: Cabinet, window: Surface) -> None:
        pygame.font.init()
        self._cabinet, self._window = cabinet, window
        self._field = window.subsurface(cabinet.field)
        style, rules = cabinet.design.style, cabinet.design.rules
        self.skins = style.skins
        self._painters = cache(lambda theme: Painter(theme, style, rules))
        self._lettering = lru_cache(64)(art.lettering)
        self._font = pygame.font.Font(None, round(24 * style.scale))

    def paint(self) -> None:
        cabinet, world = self._cabinet, self._cabinet.world
        self._theme = self.skins[world.lives % len(self.skins)]
        self._painter = self._painters(self._theme)
        if cabinet.page not in (Page.TITLE, Page.GAME):
            self._window.fill("white")
            return
        if self._window.size != self._field.size:
            self._window.fill(PAGE_COLOUR)
        if cabinet.link:
            self._window.blit(self._font.render("More games", True, "blue"), cabinet.link)
            pygame.draw.line(
                self._window, "blue", cabinet.link.bottomleft, cabinet.link.bottomright
            )
        over, cycle = world.stage is Stage.OVER, cabinet.design.cycle
        empty = cabinet.page is Page.TITLE or (over and cycle.death is Death.BLANK)
        self._painter.paint(world, self._field, empty)
        if cabinet.page is Page.TITLE:
            self._paint_title(f"{self._name(cabinet.way_on)} to start")
        elif over:
            self._paint_game_over()
        elif world.stage is Stage.FLYING or cycle.start is Start.AT_ONCE:
            self._write(str(world.score), 60, 68)
        elif cycle.start is Start.COUNTDOWN:
            self._write(str(math.ceil(3 - 3 * cabinet.stage_s / COUNTDOWN_S)), 90, 160)
        else:
            self._paint_title(f"{self._name(FLAP)} to flap")
        for label, place in cabinet.buttons.items():
            self._paint_button(label, place)

    def _name(self, way: str | None) -> str:
        flaps = [name for name in self._cabinet.design.wiring.flaps if name != "w"]
        names = flaps if way == FLAP else ["click" if way == BUTTON else str(way)]
        return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]])).capitalize()

    def _paint_title(self, instruction: str) -> None:
        self._write("Pipe Dream", 58, 112, self._theme.beak)
        self._write(instruction, 24, 394 if self._cabinet.buttons else 318)
        self._paint_decoy(170)

    def _paint_game_over(self) -> None:
        cabinet, px = self._cabinet, self._painter.px
        self._write("Game over", 52, 130, self._theme.beak)
        card = Rect(0, px(172), px(160), px(92))
        card.centerx = self._field.width // 2
        pygame.draw.rect(self._field, self._theme.soil, card, border_radius=px(12))
        pygame.draw.rect(self._field, self._theme.ink, card, px(3), px(12))
        self._write(f"Score {cabinet.world.score}", 34, 202)
        self._write(f"Best {cabinet.world.best}", 26, 238, self._theme.beak)
        if cabinet.notice_is_up:
            self._paint_notice()
        elif cabinet.way_on not in (None, BUTTON, BIRD, NOTHING):
            way = "Flap" if cabinet.way_on == FLAP else self._name(cabinet.way_on)
            self._write(f"{way} to try again", 24, 394 if cabinet.buttons else 296)
        self._paint_decoy(80)

    def _paint_notice(self) -> None:
        px = self._painter.px
        notice = Rect(0, px(150), px(230), px(130))
        notice.centerx = self._field.width // 2
        pygame.draw.rect(self._field, "gray96", notice, border_radius=px(6))
        text = self._font.render("Well flown! (Enter)", True, "gray15")
        self._field.blit(text, text.get_rect(center=notice.center))

    def _paint_decoy(self, y: int) -> None:
        design = self._cabinet.design
        if design.style.decoy:
            sprite = self._painter.bird(0, 0)
            bob = 9 * math.sin(5 * self._cabinet.world.ticks / design.fps)
            centre = 0.62 * self._field.width, self._painter.px(y + bob)
            self._field.blit(sprite, sprite.get_rect(center=centre))

    def _paint_button(self, label: str, place: Rect) -> None:
        cabinet, sprite = self._cabinet, Surface(place.size, pygame.SRCALPHA)
        cycle, whole, ink = cabinet.design.cycle, sprite.get_rect(), self._theme.ink
        if is_boxed := cycle.face in (Face.LABEL, Face.ICON):
            radius, ink = self._painter.px(6), "gray15"
            pygame.draw.rect(sprite, "gray92", whole, border_radius=radius)
            pygame.draw.rect(sprite, ink, whole, 2, radius)
        if cycle.face in (Face.ICON, Face.BARE_ICON):
            mark = icons.icon(label, round(place.height * (0.6 if is_boxed else 0.95)), ink)
        else:
            mark = self._font.render(label, True, ink)
        sprite.blit(mark, mark.get_rect(center=whole.center))
        if cycle.entrance is Entrance.FADE:
            sprite.set_alpha(round(255 * cabinet.entered))
        self._field.blit(sprite, place.move(-cabinet.field.left, -cabinet.field.top))

    def _write(self, text: str, size: int, y: int, colour: str = "white") -> None:
        sprite = self._lettering(text, size, colour, self._theme, self._cabinet.design.style.scale)
        self._field.blit(
            sprite, sprite.get_rect(center=(self._field.width / 2, self._painter.px(y)))
        )
