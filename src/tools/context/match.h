/* Finds all of a query's terms in one pass over a text. */
#pragma once

#include "tools/context/query.h"

/* A text needs this many zero bytes before and after it. */
#define MATCH_PADDING 128

struct matcher;
const struct matcher *matcher_new(struct arena *arena, const struct query *query);

struct hit {
    uint32_t offset, term;
};

struct hits {
    VEC_FIELDS(struct hit);
};

/* Replaces the hits, which come in the order of the text. */
void matcher_find(const struct matcher *matcher, struct arena *arena, struct str padded, struct hits *hits);
/* The same for a text without padding. */
struct hits matcher_find_in(const struct matcher *matcher, struct arena *arena, struct str text);
