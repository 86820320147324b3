/* The passages of a page's text that hold some words. */
#pragma once

#include "base/str.h"

#define FIND_MAX_BYTES 500

struct found_passage {
    struct str text;    /* a paragraph, a piece of code, or some lines of a long list or table */
    struct str heading; /* the nearest above it; may be empty */
};

struct found_passages {
    VEC_FIELDS(struct found_passage);
};

/* Letter case, line breaks, Markdown's marks and the targets of links do not count. All slices lie in `text`.
 */
struct found_passages find_passages(struct arena *arena, struct str text, struct str wanted);
