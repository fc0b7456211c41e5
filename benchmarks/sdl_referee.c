/* Preloaded into a compiled SDL2 clone, it prints `strokes` and `text` when a frame changes them. */
#include "sdl_strokes.h"

int SDL_RenderCopyEx(SDL_Renderer *renderer, SDL_Texture *texture, const SDL_Rect *from,
                     const SDL_Rect *to, double turn, const SDL_Point *pivot,
                     SDL_RendererFlip flip) {
    note_stroke(texture, to);
    return REAL(SDL_RenderCopyEx)(renderer, texture, from, to, turn, pivot, flip);
}

void SDL_RenderPresent(SDL_Renderer *renderer) {
    static char told[3 * MOST_TEXT], now[3 * MOST_TEXT];
    REAL(SDL_RenderPresent)(renderer);
    snprintf(now, sizeof now, "{\"text\": \"%s\", \"strokes\": \"%s\"}", text, strokes);
    *strokes = 0;
    if (!strcmp(now, told)) return;
    puts(strcpy(told, now));
    fflush(stdout);
}
