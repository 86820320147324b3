#include "html/content/select.h"

#include "html/content/model.h"

#define ROUNDS 8
#define SMALL_PAGE_WORDS 150
#define MANUAL_WORDS 1000
#define MANUAL_SAMPLES 3
#define MANUAL_KEPT_SHARE 0.6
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

static bool is_furniture(const struct survey *survey, const struct block *block)
{
    return memchr(survey->marks[block->owner->index].reach, REACH_PART, MARK_LAST_FURNITURE + 1);
}

static bool is_code_or_table(const struct block *block)
{
    return block->container->tag == TAG_PRE || block->container->tag == TAG_TABLE;
}

static bool is_mostly_links(const struct block *block)
{
    return 2 * block->link_words >= block->words;
}

/* Word counts hardly see a lost heading, line or piece of code, but a reader does. */
static void mend_gaps(const struct survey *survey, float *chances)
{
    const struct layout *layout = survey->layout;
    for (size_t i = layout->blocks.count; i-- > 0;) {
        const struct block *block = &layout->blocks.items[i];
        float before = i ? chances[i - 1] : 0, after = i + 1 < layout->blocks.count ? chances[i + 1] : 0;
        if (is_furniture(survey, block))
            continue;
        if (layout->words < SMALL_PAGE_WORDS)
            chances[i] = 1;
        else if (tag_heading_level(block->container->tag))
            chances[i] = MAX(chances[i], after);
        else if (!is_mostly_links(block))
            chances[i] = MAX(chances[i], is_code_or_table(block) ? MAX(before, after) : MIN(before, after));
    }
}

static bool is_plain_text(const struct survey *survey, const struct block *block)
{
    return !is_furniture(survey, block) && (!is_mostly_links(block) || is_code_or_table(block));
}

/* A long text with code, of which most is kept, is a manual. Its terse passages matter too. */
static void fill_manual(const struct survey *survey, float *chances, double threshold)
{
    const struct layout *layout = survey->layout;
    size_t first = 0, end = layout->blocks.count, words = 0, kept = 0, code = 0;
    while (first < end && chances[first] <= threshold)
        first++;
    while (end > first && chances[end - 1] <= threshold)
        end--;
    for (size_t i = first; i < end; i++) {
        const struct block *block = &layout->blocks.items[i];
        size_t plain_words = is_plain_text(survey, block) ? block->words : 0;
        words += plain_words;
        kept += chances[i] > threshold ? plain_words : 0;
        code += block->container->tag == TAG_PRE;
    }
    if (kept < MANUAL_WORDS || code < MANUAL_SAMPLES || (double)kept < MANUAL_KEPT_SHARE * (double)words)
        return;
    for (size_t i = first; i < end; i++)
        if (is_plain_text(survey, &layout->blocks.items[i]))
            chances[i] = 1;
}

struct selection select_by_chances(const struct survey *survey, float *chances)
{
    const struct layout *layout = survey->layout;
    const struct document *document = layout->document;
    mend_gaps(survey, chances);
    double threshold = threshold_of(layout, chances);
    fill_manual(survey, chances, threshold);
    bool *kept = ARENA_ARRAY(layout->arena, bool, document->nodes.count), follows_kept = false;
    struct selection selection = { kept };
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct block *block = &layout->blocks.items[i];
        const struct block_facts *facts = &survey->facts[i];
        bool copy = facts->same_text->kept && facts->repeated_words >= COPY_WORDS && !is_code_or_table(block);
        bool keep = chances[i] > threshold && !copy;
        if (keep) {
            /* Pictures between two kept blocks stay too. */
            keep_nodes(kept, follows_kept ? block[-1].end_node : block->first_node, block->end_node);
            selection.words += block->words;
            facts->same_text->kept = true;
        }
        follows_kept = keep;
    }
    for (size_t i = document->nodes.count - 1; i > 0; i--)
        kept[document->nodes.items[i]->parent->index] |= kept[i];
    return selection;
}

struct selection select_content(const struct layout *layout)
{
    if (!layout->blocks.count)
        return (struct selection){ 0 };
    struct survey survey = survey_of(layout);
    return select_by_chances(&survey, model_judge(&survey));
}
