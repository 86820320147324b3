/* One tree of a boosted model, as bench/'s trainers write it. */
#pragma once

#include "base/attr.h"

#define TREE_DEPTH 5
#define TREE_LEAVES (1 << TREE_DEPTH)
#define TREE_BATCH 8 /* rows that go down a tree side by side, which hides the wait for each step */

/* Little-endian, and packed. Node n has the children 2n and 2n + 1; there is no node 0. */
struct __attribute__((packed)) decision_tree {
    uint8_t feature[TREE_LEAVES];
    float threshold[TREE_LEAVES], leaf[TREE_LEAVES];
};

static inline void tree_add_votes(const struct decision_tree *tree, const float *const rows[TREE_BATCH],
                                  float *sums)
{
    unsigned nodes[TREE_BATCH];
    for (int i = 0; i < TREE_BATCH; i++)
        nodes[i] = 1;
    for (int level = 0; level < TREE_DEPTH; level++)
#pragma GCC unroll 8
        for (int i = 0; i < TREE_BATCH; i++)
            nodes[i] = 2 * nodes[i] + (rows[i][tree->feature[nodes[i]]] > tree->threshold[nodes[i]]);
    for (int i = 0; i < TREE_BATCH; i++)
        sums[i] += tree->leaf[nodes[i] - TREE_LEAVES];
}
