/* Preloaded into a compiled SDL2 clone, it steps that at 60 frames a second and outlines the
 * textures that it copies. It speaks as `piped.py` expects.
 */
#include "../sdl_strokes.h"
#include <regex.h>

enum { BIRD, OBSTACLE, ROLES };
enum { HZ = 60 };

static const char *patterns[ROLES] = {"CORPUS_BIRD", "CORPUS_OBSTACLE"};
static char outlines[ROLES][MOST_TEXT];
static Uint32 frames;

/* Half a frame on, so that rounding never gives a game no step or two. */
Uint32 SDL_GetTicks(void) { return (frames * 1000 + 500) / HZ; }

void SDL_Delay(Uint32 ms) {}

void srandom(unsigned seed) { REAL(srandom)(atoi(getenv("CORPUS_SEED"))); }

void srand(unsigned seed) { srandom(seed); }

static int is_of(int role, const char *stroke) {
    regex_t pattern;
    regcomp(&pattern, getenv(patterns[role]), REG_EXTENDED);
    int found = !regexec(&pattern, stroke, 0, NULL, 0);
    regfree(&pattern);
    return found;
}

/* The stroke is drawn once more, alone, with room to turn. */
int SDL_RenderCopyEx(SDL_Renderer *renderer, SDL_Texture *texture, const SDL_Rect *from,
                     const SDL_Rect *to, double turn, const SDL_Point *pivot,
                     SDL_RendererFlip flip) {
    const char *stroke = note_stroke(texture, to);
    char *list = NULL;
    if (stroke) {
        list = is_of(BIRD, stroke) ? outlines[BIRD] : NULL;
        list = is_of(OBSTACLE, stroke) ? outlines[OBSTACLE] : list;
    }
    if (list) {
        int room = turn ? SDL_max(to->w, to->h) : 0;
        int width = to->w + 2 * room, height = to->h + 2 * room;
        SDL_Texture *target = SDL_GetRenderTarget(renderer);
        SDL_Texture *sheet = SDL_CreateTexture(
            renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_TARGET, width, height);
        Uint8 *pixels = calloc(width * height, 4);
        SDL_UpdateTexture(sheet, NULL, pixels, 4 * width);
        SDL_SetRenderTarget(renderer, sheet);
        SDL_Rect place = {room, room, to->w, to->h};
        REAL(SDL_RenderCopyEx)(renderer, texture, from, &place, turn, pivot, flip);
        SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGBA32, pixels, 4 * width);
        SDL_Rect box = {0};
        for (int at = 0; at < width * height; at++) {
            SDL_Rect pixel = {to->x - room + at % width, to->y - room + at / width, 1, 1};
            if (pixels[4 * at + 3] >= 128) SDL_UnionRect(&box, &pixel, &box);
        }
        snprintf(list + strlen(list), MOST_TEXT - strlen(list), "%s[%d, %d, %d, %d]",
                 *list ? ", " : "", box.x, box.x + box.w, box.y, box.y + box.h);
        SDL_SetRenderTarget(renderer, target);
        SDL_DestroyTexture(sheet);
        free(pixels);
    }
    return REAL(SDL_RenderCopyEx)(renderer, texture, from, to, turn, pivot, flip);
}

void SDL_RenderPresent(SDL_Renderer *renderer) {
    int width, height;
    SDL_GetRendererOutputSize(renderer, &width, &height);
    Uint8 *pixels = malloc(4 * width * height);
    SDL_RenderReadPixels(renderer, NULL, SDL_PIXELFORMAT_RGBA32, pixels, 4 * width);
    printf("{\"took_s\": %f, \"size\": [%d, %d], \"fields\": {\"text\": \"%s\", \"strokes\": \"%s\"}, "
           "\"bird\": [%s], \"obstacles\": [%s]}\n",
           1.0 / HZ, width, height, text, strokes, outlines[BIRD], outlines[OBSTACLE]);
    fwrite(pixels, 4, width * height, stdout);
    fflush(stdout);
    free(pixels);
    *outlines[BIRD] = *outlines[OBSTACLE] = *strokes = 0;
    frames++;

    char line[MOST_TEXT], name[32];
    if (!fgets(line, MOST_TEXT, stdin)) exit(0);
    int down;
    for (char *input = strtok(line, ",\n"); input; input = strtok(NULL, ",\n")) {
        sscanf(input, "%31s %d", name, &down);
        SDL_Event event = {.key = {.type = down ? SDL_KEYDOWN : SDL_KEYUP}};
        event.key.keysym.sym = SDL_GetKeyFromName(name);
        SDL_PushEvent(&event);
    }
}
