/* Notes what a compiled SDL2 clone draws, once preloaded into it. `strokes` has the textures that
 * it copies, each described by its file and size as in "art/bird.bmp 34x24;". `text` is the last
 * that it rendered.
 */
#define _GNU_SOURCE
#include <SDL2/SDL.h>
#include <dlfcn.h>

#define REAL(name) ((typeof(&name))dlsym(RTLD_NEXT, #name))
enum { MOST_TEXT = 4096 };

static char file[MOST_TEXT], text[MOST_TEXT], strokes[MOST_TEXT];

SDL_RWops *SDL_RWFromFile(const char *name, const char *mode) {
    SDL_strlcpy(file, name, MOST_TEXT);
    return REAL(SDL_RWFromFile)(name, mode);
}

SDL_Surface *TTF_RenderText_Solid(void *font, const char *words, SDL_Color colour) {
    SDL_strlcpy(text, words, MOST_TEXT);
    *file = 0;
    return REAL(TTF_RenderText_Solid)(font, words, colour);
}

SDL_Texture *SDL_CreateTextureFromSurface(SDL_Renderer *renderer, SDL_Surface *surface) {
    SDL_Texture *texture = REAL(SDL_CreateTextureFromSurface)(renderer, surface);
    if (*file) SDL_SetTextureUserData(texture, strdup(file));
    return texture;
}

/* Returns the description, or NULL for a texture that came from no file. */
static const char *note_stroke(SDL_Texture *texture, const SDL_Rect *to) {
    static char stroke[MOST_TEXT];
    char *name = SDL_GetTextureUserData(texture);
    if (!name || !to) return NULL;
    snprintf(stroke, MOST_TEXT, "%s %dx%d;", name, to->w, to->h);
    if (!strstr(strokes, stroke)) SDL_strlcat(strokes, stroke, MOST_TEXT);
    return stroke;
}
