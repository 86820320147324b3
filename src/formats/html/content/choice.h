/* The blocks chosen so far, and the steps that correct the model's choice on two kinds of page. */
#pragma once

#include "formats/html/content/features.h"

struct choice {
    const struct survey *survey;
    const float *chances;
    bool *chosen; /* by a block's index */
};

/* The deepest element that holds this share of the chosen words. */
const struct node *choice_holder(const struct choice *choice, double share);
/* From the first chosen block of the region to its last. */
struct region choice_span(const struct choice *choice, struct region region);

bool block_is_furniture(const struct survey *survey, const struct block *block);

/* Whether the block is in an element with this mark that is only a part of the page. */
static inline bool block_has_mark(const struct survey *survey, const struct block *block, enum mark mark)
{
    return survey->marks[block->owner->index].reach[mark] == REACH_PART;
}

/* Whether the page's metadata gives it a type that has one of these words in it. */
bool page_has_type(const struct survey *survey, const char *const *words);
/* Whether it is a discussion, by its type or because most of what is chosen lies in posts. */
bool choice_is_thread(const struct choice *choice);

static inline bool block_is_code_or_table(const struct block *block)
{
    return block->container->tag == TAG_PRE || block->container->tag == TAG_TABLE;
}

static inline bool block_is_mostly_links(const struct block *block)
{
    return 2 * block->link_words >= block->words;
}

/* Returns whether the page is documentation, of whose main content it then keeps everything. */
bool choose_manual(struct choice *choice);
/* If the page is an article, drops what surrounds and interrupts its body. */
void choose_article(struct choice *choice);
