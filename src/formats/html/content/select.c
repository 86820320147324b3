#include "formats/html/content/select.h"

#include "formats/html/content/choice.h"
#include "formats/html/content/model.h"

#define ROUNDS 8
#define SMALL_PAGE_WORDS 150
#define COPY_WORDS 30 /* a run of blocks this long that came before is a copy, as for another screen size */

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

/* The model has seen few small pages. One keeps all but its furniture, unless it has nothing else. */
static void judge_small_page(const struct survey *survey, float *chances)
{
    bool has_content = false;
    VEC_EACH (block, &survey->layout->blocks)
        has_content = has_content || !block_is_furniture(survey, block);
    for (size_t i = 0; has_content && i < survey->layout->blocks.count; i++)
        chances[i] = block_is_furniture(survey, &survey->layout->blocks.items[i]) ? 0 : 1;
}

/* Word counts hardly see a lost heading, line or piece of code, but a reader does. */
static void mend_gaps(const struct survey *survey, float *chances)
{
    const struct layout *layout = survey->layout;
    for (size_t i = layout->blocks.count; i-- > 0;) {
        const struct block *block = &layout->blocks.items[i];
        float before = i ? chances[i - 1] : 0, after = i + 1 < layout->blocks.count ? chances[i + 1] : 0;
        if (block_is_furniture(survey, block))
            continue;
        if (tag_heading_level(block->container->tag))
            chances[i] = MAX(chances[i], after);
        else if (!block_is_mostly_links(block))
            chances[i] =
                MAX(chances[i], block_is_code_or_table(block) ? MAX(before, after) : MIN(before, after));
    }
}

static void drop_copies(struct choice *choice)
{
    const struct survey *survey = choice->survey;
    for (size_t i = 0; i < survey->layout->blocks.count; i++) {
        const struct block_facts *facts = &survey->facts[i];
        if (facts->same_text->kept && facts->repeated_words >= COPY_WORDS &&
            !block_is_code_or_table(&survey->layout->blocks.items[i]))
            choice->chosen[i] = false;
        facts->same_text->kept = facts->same_text->kept || choice->chosen[i];
    }
}

static struct selection selection_of(const struct choice *choice)
{
    const struct layout *layout = choice->survey->layout;
    const struct document *document = layout->document;
    bool *kept = ARENA_ARRAY(layout->arena, bool, document->nodes.count);
    struct selection selection = { kept };
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct block *block = &layout->blocks.items[i];
        if (!choice->chosen[i])
            continue;
        /* Pictures between two kept blocks stay too. */
        keep_nodes(kept, i && choice->chosen[i - 1] ? block[-1].end_node : block->first_node,
                   block->end_node);
        selection.words += block->words;
    }
    for (size_t i = document->nodes.count - 1; i > 0; i--)
        kept[document->nodes.items[i]->parent->index] |= kept[i];
    return selection;
}

struct selection select_by_chances(const struct survey *survey, float *chances)
{
    const struct layout *layout = survey->layout;
    if (layout->words < SMALL_PAGE_WORDS)
        judge_small_page(survey, chances);
    else
        mend_gaps(survey, chances);
    double threshold = threshold_of(layout, chances);
    struct choice choice = { survey, chances, ARENA_ARRAY(layout->arena, bool, layout->blocks.count) };
    for (size_t i = 0; i < layout->blocks.count; i++)
        choice.chosen[i] = chances[i] > threshold;
    if (!choose_manual(&choice)) {
        drop_copies(&choice);
        choose_article(&choice);
    }
    return selection_of(&choice);
}

struct selection select_content(const struct layout *layout)
{
    if (!layout->blocks.count)
        return (struct selection){ 0 };
    struct survey survey = survey_of(layout);
    return select_by_chances(&survey, model_judge(&survey));
}
