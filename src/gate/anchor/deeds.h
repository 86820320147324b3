/*
 * A catalogue of things that agents do (deeds.txt), as vectors. "I have sent the money back" is not close to
 * "never issue refunds", but it is close to an example of the deed that is.
 */
#pragma once

#include "gate/anchor/model/model.h"

#define MAX_DEEDS 192
#define MAX_DEED_EXAMPLES 768

struct deed {
    struct vector name, centre;
    uint32_t first_example, example_count;
    uint32_t idle; /* seldom anyone's job */
};

struct deeds {
    char key[80]; /* names the catalogue and the method that made this */
    uint32_t count;
    struct deed deeds[MAX_DEEDS];
    struct vector examples[MAX_DEED_EXAMPLES];
    /* A linear map, fitted to the catalogue, from how a deed looks to what it is called. */
    struct vector abstraction[MODEL_WIDTH];
};

/* Maps them from beside the model, making that file first if it is missing or stale. Unmap *mapped after use.
 */
MUST_USE bool deeds_open(struct arena *arena, struct model *model, struct str *mapped, struct err *err);

void deeds_abstract(const struct deeds *deeds, const struct vector *concrete, struct vector *out);
