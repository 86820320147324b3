#include "html/content/model.h"

#include <math.h>

#include "base/embedded.h"

#define TREE_DEPTH 5
#define LEAVES (1 << TREE_DEPTH)
#define BATCH 8 /* blocks that go down a tree side by side, which hides the wait for each step */
#define WEIGHT_UNIT 32.0

extern const struct embedded_file content_model[];

/* The file is little-endian, and packed. Node n has the children 2n and 2n + 1; there is no node 0. */
struct __attribute__((packed)) tree {
    uint8_t feature[LEAVES];
    float threshold[LEAVES], leaf[LEAVES];
};

struct __attribute__((packed)) model {
    uint32_t feature_count, tree_count;
    int8_t weights[BAG_COUNT][BAG_BUCKETS];
    struct tree trees[];
};

static void add_bag_features(struct row *row, const struct model *model, const struct survey *survey,
                             size_t index)
{
    struct bags bags = bags_of(survey, index);
    for (size_t bag = 0; bag < BAG_COUNT; bag++) {
        int sum = 0;
        for (size_t i = 0; i < bags.counts[bag]; i++)
            sum += model->weights[bag][bags.words[bag][i]];
        row_add(row, sum / WEIGHT_UNIT / sqrt(MAX(bags.counts[bag], 1)));
    }
}

static void add_votes(const struct tree *tree, const struct row *rows, float *sums)
{
    unsigned nodes[BATCH];
    for (int i = 0; i < BATCH; i++)
        nodes[i] = 1;
    for (int level = 0; level < TREE_DEPTH; level++)
#pragma GCC unroll 8
        for (int i = 0; i < BATCH; i++)
            nodes[i] = 2 * nodes[i] + (rows[i].values[tree->feature[nodes[i]]] > tree->threshold[nodes[i]]);
    for (int i = 0; i < BATCH; i++)
        sums[i] += tree->leaf[nodes[i] - LEAVES];
}

float *model_judge(const struct survey *survey)
{
    const struct model *model = (const struct model *)content_model[0].content.ptr;
    size_t count = survey->layout->blocks.count;
    float *chances = ARENA_ARRAY(survey->layout->arena, float, count + BATCH);
    struct row rows[BATCH] = { 0 };
    for (size_t first = 0; first < count; first += BATCH) {
        for (size_t i = 0; i < BATCH && first + i < count; i++) {
            rows[i].count = 0;
            add_bag_features(&rows[i], model, survey, first + i);
            add_block_features(&rows[i], survey, first + i);
        }
        if (rows[0].count != model->feature_count)
            BUG("model.bin was trained on other features");
        for (size_t i = 0; i < model->tree_count; i++)
            add_votes(&model->trees[i], rows, chances + first);
    }
    for (size_t i = 0; i < count; i++)
        chances[i] = 1 / (1 + expf(-chances[i]));
    return chances;
}
