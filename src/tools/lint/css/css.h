/* As much of CSS as tells what is hidden, how text looks, and what a page loads. */
#pragma once

#include "base/map.h"
#include "formats/html/dom.h"

#define CSS_MAX_DEPTH 32
#define CSS_MAX_STEPS 200000000 /* of matching selectors, for one page */

#define CSS_PROPERTIES(X)                   \
    X(COLOR, "color")                       \
    X(VISIBILITY, "visibility")             \
    X(FONT_SIZE, "font-size")               \
    X(FONT_WEIGHT, "font-weight")           \
    X(FONT_FAMILY, "font-family")           \
    X(LETTER_SPACING, "letter-spacing")     \
    X(WORD_SPACING, "word-spacing")         \
    X(LINE_HEIGHT, "line-height")           \
    X(TEXT_SHADOW, "text-shadow")           \
    X(TEXT_INDENT, "text-indent")           \
    X(COLOR_SCHEME, "color-scheme")         \
    X(DISPLAY, "display")                   \
    X(BACKGROUND_COLOR, "background-color") \
    X(BACKGROUND_IMAGE, "background-image") \
    X(OPACITY, "opacity")                   \
    X(POSITION, "position")                 \
    X(LEFT, "left")                         \
    X(TOP, "top")                           \
    X(CLIP, "clip")                         \
    X(FILTER, "filter")                     \
    X(WIDTH, "width")                       \
    X(MAX_WIDTH, "max-width")               \
    X(HEIGHT, "height")                     \
    X(ASPECT_RATIO, "aspect-ratio")         \
    X(TRANSFORM, "transform")               \
    X(ROTATE, "rotate")                     \
    X(OUTLINE, "outline")                   \
    X(ANIMATION, "animation")               \
    X(CONTENT, "content")

#define CSS_ENUMERATOR(id, name) CSS_##id,
/* Those before CSS_DISPLAY are inherited. */
enum property { CSS_PROPERTIES(CSS_ENUMERATOR) CSS_COUNT, CSS_VARIABLE };

struct declaration {
    enum property property;
    struct str name, value;
    bool important, in_attribute;
};

struct declarations {
    VEC_FIELDS(struct declaration);
};

struct css_rule {
    struct str selectors, media; /* as written */
    struct str body;
    bool applies; /* on a light screen of 1280 by 800 pixels */
    unsigned layer;
    const char *file;
    size_t line;
};

struct css_link {
    struct str url;
    bool applies;
    const char *file;
    size_t line;
};

/* All the style of a page. Start one as `{ arena }`. */
struct stylesheet {
    struct arena *arena;
    VEC(struct css_rule) rules;
    VEC(struct css_rule) font_faces;
    unsigned layers;
    bool has_width_query, has_motion_query;
    bool incomplete; /* some of it is unread, or is beyond this reader */
    /* Called for each @import as it is met. */
    void (*import)(void *context, const struct css_link *link);
    void *context;
};

void css_parse(struct stylesheet *sheet, struct str text, const char *file, size_t line, bool applies);
struct declarations css_declarations(struct arena *arena, struct str body);
bool css_media_applies(struct str query);

/* The offset of the first of `stops` outside strings and brackets, or the length. */
size_t css_scan(struct str text, const char *stops);
/* Takes the next part, up to one of `separators`, off *rest. It is trimmed, and never empty. */
bool css_next(struct str *rest, const char *separators, struct str *part);
/* Takes the address of the next url() off *rest. */
bool css_next_url(struct str *rest, struct str *url);
struct str css_unquote(struct str text);
/* What lies between the brackets of "name(...)". */
struct str css_arguments(struct str call);

/* A number, and its unit. */
bool css_number(struct str text, double *number, struct str *unit);
/* In pixels, where `em` is the size of 1em and of 100%. */
bool css_length(struct str text, double em, double *pixels);

struct rgba {
    double red, green, blue; /* from 0 to 255 */
    double alpha;
};

bool css_colour(struct str text, struct rgba *colour);
