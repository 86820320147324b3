/* CSS selectors, matched against a page at rest: nothing is hovered, focused or visited. */
#pragma once

#include "tools/lint/css/css.h"

/* Each kind up to TEST_ATTRIBUTE names something that the element must have. */
enum test_kind {
    TEST_TAG,
    TEST_ID,
    TEST_CLASS,
    TEST_ATTRIBUTE,
    TEST_ANY_OF,
    TEST_NONE_OF,
    TEST_NTH,
    TEST_STATE
};

struct selector_test {
    enum test_kind kind;
    const char *name;
    struct str value;
    char comparison;
    bool any_case;
    int64_t step, offset;
    struct sibling_memo *memo;      /* the last position counted, so that a long list is walked once */
    const struct selector *options; /* joined by `next` */
};

/* The rightmost compound; `left` leads to the others. */
struct selector {
    VEC(struct selector_test) tests;
    char combinator; /* between `left` and this */
    const struct selector *left, *next;
    uint32_t specificity;
    bool generated; /* ::before or ::after */
};

/* One selector without commas, or NULL if it is malformed. */
struct selector *selector_parse(struct arena *arena, struct str text, int depth);
/* Counts its work down from *steps, and matches nothing once that is spent. */
bool selector_matches(const struct selector *selector, const struct node *node, int64_t *steps);
