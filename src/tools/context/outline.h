/* A file's lines, definitions and passages, from the look of each line and in any language. */
#pragma once

#include "tools/context/files.h"

struct definition {
    uint32_t line;             /* from 0 */
    uint32_t offset, name_len; /* of the name */
};

/* Lines [first, end): a definition with the comment above it, or part of a long one. */
struct passage {
    uint32_t first, end;
    float score;
    uint32_t best_line, best_term;
};

struct outline {
    struct str text;
    VEC(uint32_t) line_starts; /* and the end of the text */
    VEC(struct definition) definitions;
    VEC(struct passage) passages;
    VEC(struct str) imports; /* whole lines */
    uint32_t branches;
};

struct outline outline_of(struct arena *arena, struct str text, enum file_kind kind);

/* Whether it defines options or sets their defaults, and decides next to nothing. */
bool passage_lists_flags(const struct outline *outline, const struct passage *passage);

static inline uint32_t outline_line_count(const struct outline *outline)
{
    return (uint32_t)outline->line_starts.count - 1;
}

/* With their line ends. */
static inline struct str outline_lines(const struct outline *outline, uint32_t first, uint32_t end)
{
    return str_slice(outline->text, outline->line_starts.items[first], outline->line_starts.items[end]);
}
