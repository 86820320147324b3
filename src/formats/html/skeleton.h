/*
 * The parser pays for each character, though little but the tags decides the tree. So it is given a skeleton
 * of the page: text that needs no decoding is one code point, and such attributes are left out. Both are put
 * back into the tree that it builds.
 */
#pragma once

#include "base/buf.h"
#include "formats/html/dom.h"

/* A tag, or the text after one. */
struct bone {
    uint32_t offset; /* in the skeleton */
    uint32_t line, column;
    uint32_t attribute_count;
    const struct attribute *attributes; /* those that the skeleton lacks */
};

struct skeleton {
    struct buf html;
    VEC(struct bone) bones;
    VEC(struct str) texts; /* that the code points stand for */
    struct buf restored;
    size_t depth; /* an estimate of how deep elements nest */
};

/* Attributes are made in `arena`, and all else in `scratch`. `flags` are those of html_parse. */
struct skeleton skeleton_of(struct arena *arena, struct arena *scratch, struct str html, unsigned flags);

/* The bone that this offset lies in. */
const struct bone *skeleton_bone(const struct skeleton *skeleton, size_t offset);
/* Parsed text with the page's own put back. NUL-terminated. */
struct str skeleton_text(struct arena *arena, struct skeleton *skeleton, const char *parsed);
