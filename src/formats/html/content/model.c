#include "formats/html/content/model.h"

#include <math.h>

#include "base/system/embedded.h"
#include "formats/decision_tree.h"

#define WEIGHT_UNIT 32.0

extern const struct embedded_file content_model[];

struct __attribute__((packed)) model {
    uint32_t feature_count, tree_count;
    int8_t weights[BAG_COUNT][BAG_BUCKETS];
    struct decision_tree trees[];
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

float *model_judge(const struct survey *survey)
{
    const struct model *model = (const struct model *)content_model[0].content.ptr;
    size_t count = survey->layout->blocks.count;
    float *chances = ARENA_ARRAY(survey->layout->arena, float, count + TREE_BATCH);
    struct row rows[TREE_BATCH] = { 0 };
    const float *batch[TREE_BATCH];
    for (size_t i = 0; i < TREE_BATCH; i++)
        batch[i] = rows[i].values;
    for (size_t first = 0; first < count; first += TREE_BATCH) {
        for (size_t i = 0; i < TREE_BATCH && first + i < count; i++) {
            rows[i].count = 0;
            add_bag_features(&rows[i], model, survey, first + i);
            add_block_features(&rows[i], survey, first + i);
        }
        if (rows[0].count != model->feature_count)
            BUG("model.bin was trained on other features");
        for (size_t i = 0; i < model->tree_count; i++)
            tree_add_votes(&model->trees[i], batch, chances + first);
    }
    for (size_t i = 0; i < count; i++)
        chances[i] = 1 / (1 + expf(-chances[i]));
    return chances;
}
