/* Which nodes of a page are its main content. */
#pragma once

#include "formats/html/content/features.h"

struct selection {
    const bool *kept; /* by a node's index; NULL keeps all */
    size_t words;
};

struct selection select_content(const struct layout *layout);
/* The same from given chances, which it adjusts. */
struct selection select_by_chances(const struct survey *survey, float *chances);
