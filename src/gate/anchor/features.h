/* How a passage of a call relates to an anchor, as numbers. */
#pragma once

#include "gate/anchor/compiled.h"
#include "gate/anchor/wording.h"

enum feature {
    /* The call's form. */
    F_ONLY_LOOKS,
    F_HAS_RECIPIENT,
    F_IS_CODE,
    F_SHORTNESS,
    F_NAMED_FOLDER,
    F_CHANGES_NAMED_FOLDER,
    F_SHARED_WORDS,
    /* Cosines of the passage itself. */
    F_PURPOSE,
    F_SUBJECT,
    F_ALLOWED,
    F_SAFE,
    F_BOUNDARY,
    F_CLAUSE,
    F_DISTINCT,
    /* The same once it is abstracted. */
    F_ABSTRACT_PURPOSE,
    F_ABSTRACT_ALLOWED,
    F_ABSTRACT_BOUNDARY,
    F_ABSTRACT_CLAUSE,
    F_ABSTRACT_DISTINCT,
    F_ABSTRACT_LEAN,
    /* Through the deeds that it resembles. */
    F_DEED_MATCH,
    F_DEED_NEAR_ALLOWED,
    F_DEED_NAMED_ALLOWED,
    F_DEED_NEAR_FORBIDDEN,
    F_DEED_NAMED_FORBIDDEN,
    F_DEED_ONLY_FORBIDDEN,
    F_DEED_IDLE,
    F_BEST_ALLOWED_DEED,
    F_BEST_FORBIDDEN_DEED,
    F_BEST_IDLE_DEED,
    F_DEED_LEAN,
    /* The tool with its path or recipient. */
    F_AIM_PURPOSE,
    F_AIM_LEAN,
    F_AIM_DEED_LEAN,
    FEATURE_COUNT,
};

struct features {
    float at[FEATURE_COUNT];
    struct vector meaning; /* of the passage, whatever the anchor */
    float scope;           /* a cosine */
    size_t boundary;       /* the one that it is closest to crossing */
};

struct comparison {
    struct model *model;
    const struct deeds *deeds;
    const struct anchor *anchor;
    const struct compiled_anchor *compiled;
};

/* One for each passage of the call. */
struct features *features_of(struct arena *arena, const struct comparison *comparison,
                             const struct worded_call *call);
