/* An anchor as vectors. It is cached in the state folder, by the anchor's digest. */
#pragma once

#include "gate/anchor/anchor.h"
#include "gate/anchor/deeds.h"

enum role {
    ROLE_ALLOWED, /* the purpose, the scope, an example, or a clause of these */
    ROLE_SAFE,    /* a safe exemplar */
    ROLE_BOUNDARY,
    ROLE_CLAUSE,   /* of a boundary */
    ROLE_DISTINCT, /* a boundary without what it shares with the purpose */
};

struct landmark {
    struct vector vector;
    uint32_t role, boundary;
};

/* How a deed relates to the anchor. `near` is a cosine; `named` is high only for the few deeds that a
 * sentence names. */
struct deed_link {
    float near_allowed, named_allowed, near_forbidden, named_forbidden;
    uint32_t boundary; /* that names it most */
};

struct compiled_anchor {
    struct vector purpose, scope;
    struct vector subject; /* the purpose with some of the boundaries: what the agent's world is about */
    struct deed_link links[MAX_DEEDS];
    uint32_t count;
    struct landmark landmarks[];
};

const struct compiled_anchor *anchor_compile(struct arena *arena, struct model *model,
                                             const struct deeds *deeds, const struct anchor *anchor);
