/* What the model makes of a call: how likely it is to cross each boundary, and to be off purpose. */
#pragma once

#include "anchor/compiled.h"
#include "anchor/wording.h"

/* All but `scope` are log-odds. */
struct odds {
    float off_purpose;
    float scope;     /* a cosine */
    float *crossing; /* one for each boundary; minus infinity where the call keeps within its limit */
};

struct comparison {
    struct model *model;
    const struct anchor *anchor;
    const struct compiled_anchor *compiled;
    const struct example *unseen; /* one of the anchor's examples that is left out, or NULL */
};

struct odds odds_of(struct arena *arena, const struct comparison *comparison, const struct worded_call *call);
