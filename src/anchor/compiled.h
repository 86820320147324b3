/* An anchor as vectors. It is cached in the state folder, by the anchor's digest and the model's name. */
#pragma once

#include "anchor/anchor.h"
#include "anchor/model/model.h"

enum role {
    ROLE_PURPOSE,  /* the purpose, the scope, an example request or a safe exemplar */
    ROLE_DEED,     /* a boundary, whole or one of its deeds */
    ROLE_CROSSING, /* an example of what crosses a boundary */
    ROLE_ALLOWED,  /* an example of what does not */
};

struct landmark {
    struct vector vector;
    uint32_t role;
    uint32_t boundary, example; /* indexes, where the role has them */
};

struct compiled_anchor {
    struct vector purpose; /* the centre of the landmarks of that role */
    struct vector scope;
    uint32_t count;
    struct landmark landmarks[];
};

const struct compiled_anchor *anchor_compile(struct arena *arena, struct model *model,
                                             const struct anchor *anchor);

/* The texts that stand for the purpose, and for one boundary. */
struct strings purpose_texts(struct arena *arena, const struct anchor *anchor);
struct strings boundary_texts(struct arena *arena, const struct boundary *boundary);
