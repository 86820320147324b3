#include "formats/html/content/choice.h"

const struct node *choice_holder(const struct choice *choice, double share)
{
    const struct layout *layout = choice->survey->layout;
    struct totals words = totals_new(layout);
    for (size_t i = 0; i < layout->blocks.count; i++)
        totals_add(&words, choice->chosen[i] ? layout->blocks.items[i].words : 0);
    double needed = share * words.before[layout->blocks.count];
    const struct node *holder = layout->document->root;
    for (const struct node *node = holder->first_child; node;) {
        struct region region = layout->regions[node->index];
        bool holds = region.end - region.first > 1 && totals_over(&words, region) >= needed;
        holder = holds ? node : holder;
        node = holds ? node->first_child : node->next;
    }
    return holder;
}

struct region choice_span(const struct choice *choice, struct region region)
{
    while (region.first < region.end && !choice->chosen[region.first])
        region.first++;
    while (region.end > region.first && !choice->chosen[region.end - 1])
        region.end--;
    return region;
}

bool block_is_furniture(const struct survey *survey, const struct block *block)
{
    return memchr(survey->marks[block->owner->index].reach, REACH_PART, MARK_LAST_FURNITURE + 1);
}

bool page_has_type(const struct survey *survey, const char *const *words)
{
    LIST_EACH (word, words)
        if (str_contains(str_of(survey->layout->metadata->type), str_of(word)))
            return true;
    return false;
}

bool choice_is_thread(const struct choice *choice)
{
    const struct survey *survey = choice->survey;
    size_t words = 0, in_posts = 0;
    for (size_t i = 0; i < survey->layout->blocks.count; i++) {
        const struct block *block = &survey->layout->blocks.items[i];
        if (!choice->chosen[i])
            continue;
        words += block->words;
        if (block_has_mark(survey, block, MARK_POST) || block_has_mark(survey, block, MARK_COMMENT))
            in_posts += block->words;
    }
    return 2 * in_posts > words || page_has_type(survey, LIST("discussion", "qapage"));
}
