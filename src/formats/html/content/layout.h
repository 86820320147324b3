/* A page as a sequence of text blocks: paragraphs, headings, list items, whole tables and pieces of code. */
#pragma once

#include "formats/html/content/words.h"
#include "formats/html/metadata.h"

struct block {
    const struct node *container; /* the element whose line it is */
    const struct node *owner;     /* the deepest element that holds all of its text */
    uint32_t first_node, end_node;
    struct str text;
    uint32_t words, link_words, strong_words, links;
    const char *href; /* of its first link */
};

/* The blocks [first, end) that an element has text in. */
struct region {
    uint32_t first, end;
};

static inline bool region_holds(struct region region, size_t index)
{
    return index >= region.first && index < region.end;
}

struct layout {
    struct arena *arena;
    const struct document *document;
    const struct metadata *metadata;
    VEC(struct block) blocks;
    struct region *regions; /* by a node's index */
    size_t words;
};

struct layout layout_of(struct arena *arena, const struct document *document,
                        const struct metadata *metadata);

/* Running totals of a value of each block, from which its sum over any run of blocks is one subtraction. */
struct totals {
    double *before;
    size_t count;
};

struct totals totals_new(const struct layout *layout);

static inline void totals_add(struct totals *totals, double value)
{
    totals->before[totals->count + 1] = totals->before[totals->count] + value;
    totals->count++;
}

static inline double totals_over(const struct totals *totals, struct region region)
{
    return totals->before[region.end] - totals->before[region.first];
}

/* The blocks from `from` to `to` places after block `index`, as far as there are any. */
static inline struct region window_of(const struct layout *layout, size_t index, int from, int to)
{
    int64_t count = (int64_t)layout->blocks.count, first = (int64_t)index + from,
            end = (int64_t)index + to + 1;
    return (struct region){ (uint32_t)MIN(MAX(first, 0), count), (uint32_t)MIN(MAX(end, 0), count) };
}
