/* What the elements around a block say of it, by their tags, roles and the words in their classes. */
#pragma once

#include "formats/html/content/layout.h"

#define MARK_COUNT 44
#define NAME_WORDS 6 /* kept of each element */

/* The marks up to MARK_LAST_FURNITURE are of what surrounds content. The model alone knows those that have no
 * name here. */
enum mark {
    MARK_HIDDEN = 0,
    MARK_ASIDE = 3,
    MARK_LAST_FURNITURE = 8,
    MARK_POST = 12,
    MARK_COMMENT = 13,
    MARK_FORM = 17,
    MARK_BUTTON = 18,
    MARK_FIGURE = 21,
    MARK_QUOTATION = 22,
    MARK_SIDEBAR = 27,
    MARK_RELATED = 28,
    MARK_SHARING = 29,
    MARK_SIGN_UP = 30,
    MARK_ADVERT = 31,
    MARK_AUTHOR = 32,
};

/* How much of the page the nearest element with a mark holds. A class on a wrapper of it all says little. */
enum mark_reach { REACH_NONE, REACH_PART, REACH_MOST };

/* Of an element that has text. */
struct marks {
    uint8_t reach[MARK_COUNT];
    uint32_t names[NAME_WORDS], name_count; /* hashes of its own class words */
    uint32_t kind;                          /* equal for elements of one tag and class */
    uint32_t path; /* equal for elements of one kind, within ancestors of like tags */
    uint32_t depth;
};

/* By a node's index. `words` are the totals of the blocks' words. */
struct marks *marks_of(const struct layout *layout, const struct totals *words);
