/* The places in a Markdown document that a link's fragment can name. */
#pragma once

#include "base/map.h"
#include "tools/lint/docs/outline.h"

struct anchors {
    struct map exact; /* as on GitHub */
    struct map
        loose; /* only their letters and digits, on which every site generator agrees; made on demand */
};

/* The result does not refer to the outline. */
struct anchors *anchors_collect(struct arena *arena, const struct outline *outline);
bool anchors_have(struct anchors *anchors, struct arena *scratch, struct str fragment, bool loosely);
