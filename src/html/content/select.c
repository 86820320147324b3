#include "html/content/select.h"

#include "html/content/model.h"

#define ROUNDS 8

/*
 * A block raises the expected F1 of the selection when its chance is above half of that F1. So a page of
 * which the model is unsure keeps more.
 */
static double threshold_of(const struct layout *layout, const float *chances)
{
    double threshold = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double right = 0, chosen = 0, wanted = 0;
        for (size_t i = 0; i < layout->blocks.count; i++) {
            double words = layout->blocks.items[i].words;
            wanted += chances[i] * words;
            right += chances[i] > threshold ? chances[i] * words : 0;
            chosen += chances[i] > threshold ? words : 0;
        }
        threshold = right / (chosen + wanted);
    }
    return threshold;
}

static void keep_nodes(bool *kept, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        kept[i] = true;
}

struct selection select_content(const struct layout *layout)
{
    if (!layout->blocks.count)
        return (struct selection){ 0 };
    struct survey survey = survey_of(layout);
    const float *chances = model_judge(&survey);
    double threshold = threshold_of(layout, chances);

    const struct document *document = layout->document;
    bool *kept = ARENA_ARRAY(layout->arena, bool, document->nodes.count);
    struct selection selection = { kept };
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct block *block = &layout->blocks.items[i];
        if (chances[i] <= threshold)
            continue;
        /* Pictures between two kept blocks stay too. */
        keep_nodes(kept, i && chances[i - 1] > threshold ? block[-1].end_node : block->first_node,
                   block->end_node);
        selection.words += block->words;
    }
    for (size_t i = document->nodes.count - 1; i > 0; i--)
        kept[document->nodes.items[i]->parent->index] |= kept[i];
    return selection;
}
