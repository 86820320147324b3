/* What the elements around a block say of it, by their tags, roles and the words in their classes. */
#pragma once

#include "html/content/layout.h"

#define MARK_COUNT 44
#define NAME_WORDS 6 /* kept of each element */

enum mark {
    MARK_MAIN,
    MARK_ARTICLE,
    MARK_TEXT,
    MARK_POST,
    MARK_COMMENT,
    MARK_PRODUCT,
    MARK_CARD,
    MARK_HIDDEN,
    MARK_NAMED_COUNT,
};

/* Of an element that has text. */
struct marks {
    /* For each mark, the share of the page's words in the nearest element that has it; or 0. */
    const float *shares;
    uint32_t names[NAME_WORDS], name_count; /* hashes of its own class words */
    uint32_t kind;                          /* equal for elements of one tag and class */
    uint32_t path; /* equal for elements of one kind, within ancestors of like tags */
    uint32_t depth;
};

/* By a node's index. `words` are the totals of the blocks' words. */
struct marks *marks_of(const struct layout *layout, const struct totals *words);
