/* Bloom filters of the names that elements have, by which most selectors are ruled out without matching. */
#pragma once

#include "tools/lint/css/selector.h"

#define SKETCH_WORDS 4

struct name_bits {
    uint64_t words[SKETCH_WORDS];
};

/* Tags, ids, classes and attributes' names: those of an element, or those that a selector needs of one. */
struct sketch {
    struct name_bits own, of_ancestors;
};

struct sketch sketch_of_element(const struct node *node, const struct sketch *parent);
struct sketch sketch_of_selector(const struct selector *selector);

static inline bool sketch_may_match(const struct sketch *needed, const struct sketch *element)
{
    uint64_t missing = 0;
    for (size_t i = 0; i < SKETCH_WORDS; i++)
        missing |= (needed->own.words[i] & ~element->own.words[i]) |
                   (needed->of_ancestors.words[i] & ~element->of_ancestors.words[i]);
    return !missing;
}
