/* The numbers by which the model judges each block. Any change here needs a new model: see docs/reach.md. */
#pragma once

#include "formats/html/content/marks.h"

#define MAX_FEATURES 256
#define ANCESTOR_LEVELS 4

/* Bags of hashed words: a block's own, its elements' class words, its heading's, and its panel's first. */
enum bag { BAG_TEXT, BAG_NAMES, BAG_HEADING, BAG_PANEL, BAG_COUNT };
#define BAG_WORDS 24
#define BAG_BUCKETS 8192

struct bags {
    uint16_t words[BAG_COUNT][BAG_WORDS];
    uint16_t counts[BAG_COUNT];
};

struct row {
    float values[MAX_FEATURES];
    size_t count;
};

static inline void row_add(struct row *row, double value)
{
    row->values[row->count++] = (float)value;
}

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : -1;
}

/* Blocks that have something in common. */
struct group {
    double blocks, words, link_words;
    bool kept; /* one of them has been chosen */
};

struct block_facts {
    struct group *same_path, *same_text;
    bool repeats;                                  /* an earlier block has the same text */
    const struct node *ancestors[ANCESTOR_LEVELS]; /* each with more blocks than the one before */
    struct region section;                         /* from the heading above it to the next */
    struct region panel;                  /* the largest element around it that does not hold the title */
    uint32_t repeated_words;              /* of the run of repeating blocks that it is in */
    float title_share, description_share; /* of its words that are in these */
    float data_share;                     /* of its pairs of words that are in the text of the JSON-LD */
    float common_share, capital_share, digit_share, commas, stops;
    bool has_price;
};

struct survey {
    const struct layout *layout;
    struct marks *marks;
    struct block_facts *facts;
    uint32_t *like_siblings; /* by a node's index */
    struct totals words, link_words, prose_words, prices, headings;
    size_t title_block;
    const struct node *densest; /* the element whose own paragraphs hold the most prose */
    struct row page;            /* what all blocks share */
};

struct survey survey_of(const struct layout *layout);
struct bags bags_of(const struct survey *survey, size_t index);
void add_block_features(struct row *row, const struct survey *survey, size_t index);
