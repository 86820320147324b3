/* Reads a boundary as the deeds that it forbids. "Never edit or delete tests" has two. */
#pragma once

#include "base/str.h"

#define MAX_DEEDS 12 /* of one boundary */

struct deeds {
    const char *whole;   /* without its "never", which similarity cannot see */
    struct strings each; /* in lower case; none if it says what to do rather than what not to */
    bool has_limit;      /* as in "no refunds over 100" */
    double limit;
    const char
        *condition; /* a word such as "unless" or "before", if the deeds are only sometimes forbidden */
};

struct deeds deeds_of(struct arena *arena, const char *boundary);
