#include "formats/html/content/features.h"

#define PANEL_TITLE_BYTES 40

static void add_to_bag(struct bags *bags, enum bag bag, uint32_t hash)
{
    uint16_t bucket = (uint16_t)(hash % BAG_BUCKETS);
    for (size_t i = 0; i < bags->counts[bag]; i++)
        if (bags->words[bag][i] == bucket)
            return;
    if (bags->counts[bag] < BAG_WORDS)
        bags->words[bag][bags->counts[bag]++] = bucket;
}

static void add_words(struct bags *bags, enum bag bag, struct str text)
{
    struct str word;
    for (size_t i = 0; i < BAG_WORDS && next_word(&text, &word); i++)
        add_to_bag(bags, bag, word_hash(word));
}

struct bags bags_of(const struct survey *survey, size_t index)
{
    const struct block *blocks = survey->layout->blocks.items;
    const struct block *heading = &blocks[survey->facts[index].section.first];
    struct bags bags = { 0 };
    add_words(&bags, BAG_TEXT, blocks[index].text);
    if (tag_heading_level(heading->container->tag))
        add_words(&bags, BAG_HEADING, heading->text);
    add_words(&bags, BAG_PANEL,
              str_slice(blocks[survey->facts[index].panel.first].text, 0, PANEL_TITLE_BYTES));
    for (const struct node *node = blocks[index].owner; node && bags.counts[BAG_NAMES] < BAG_WORDS;
         node = node->parent)
        for (size_t i = 0; i < survey->marks[node->index].name_count; i++)
            add_to_bag(&bags, BAG_NAMES, survey->marks[node->index].names[i]);
    return bags;
}

static double blocks_of(struct region region)
{
    return region.end - region.first;
}

static void add_own(struct row *row, const struct block *block, const struct block_facts *facts)
{
    enum tag tag = block->container->tag;
    char last = block->text.ptr[block->text.len - 1];
    row_add(row, block->words);
    row_add(row, ratio(block->link_words, block->words));
    row_add(row, ratio(block->strong_words, block->words));
    row_add(row, block->links);
    row_add(row, !block->href ? 0 : block->href[0] == '#' ? 1 : block->href[0] == '/' ? 2 : 3);
    row_add(row, tag_heading_level(tag) ? tag_heading_level(tag) : 7);
    row_add(row, tag == TAG_P);
    row_add(row, tag == TAG_LI);
    row_add(row, tag == TAG_DIV);
    row_add(row, tag == TAG_PRE || tag == TAG_TABLE);
    row_add(row, last == ':' ? 1 : last == '?' ? 2 : last == '.' || last == '!' ? 3 : 0);
    row_add(row, str_ends(block->text, STR("...")) || str_ends(block->text, STR("\xe2\x80\xa6")));
    row_add(row, facts->commas);
    row_add(row, facts->stops);
    row_add(row, facts->common_share);
    row_add(row, facts->capital_share);
    row_add(row, facts->digit_share);
    row_add(row, facts->title_share);
    row_add(row, facts->description_share);
    row_add(row, facts->data_share);
    row_add(row, facts->has_price);
    row_add(row, facts->repeated_words);
    row_add(row, facts->same_text->blocks);
}

static void add_region(struct row *row, const struct survey *survey, struct region region)
{
    double words = totals_over(&survey->words, region);
    row_add(row, ratio(words, blocks_of(region)));
    row_add(row, ratio(totals_over(&survey->link_words, region), words));
}

static void add_ancestor(struct row *row, const struct survey *survey, const struct node *node)
{
    const struct layout *layout = survey->layout;
    struct region region = layout->regions[node->index];
    add_region(row, survey, region);
    row_add(row, blocks_of(region));
    row_add(row, ratio(totals_over(&survey->prose_words, region),
                       survey->prose_words.before[layout->blocks.count]));
    row_add(row, ratio(totals_over(&survey->prices, region), blocks_of(region)));
    row_add(row, survey->like_siblings[node->index]);
    row_add(row, region_holds(region, survey->title_block));
}

/* The smallest element around both the block and the title. */
static struct region shared_with_title(const struct survey *survey, const struct node *node)
{
    while (node->parent && !region_holds(survey->layout->regions[node->index], survey->title_block))
        node = node->parent;
    return survey->layout->regions[node->index];
}

static void add_place(struct row *row, const struct survey *survey, size_t index)
{
    const struct layout *layout = survey->layout;
    const struct node *container = layout->blocks.items[index].container;
    const double *prose = survey->prose_words.before;
    struct region densest = layout->regions[survey->densest->index];
    double words = (double)layout->words, place = (double)index;
    row_add(row, place / (double)layout->blocks.count);
    row_add(row, survey->words.before[index] / words);
    row_add(row, ratio(prose[index], prose[layout->blocks.count]));
    row_add(row, place - (double)survey->title_block);
    row_add(row, prose[index] - prose[survey->title_block]);
    row_add(row, totals_over(&survey->words, shared_with_title(survey, container)) / words);
    row_add(row, region_holds(densest, index)
                     ? 0
                     : place - (index < densest.first ? densest.first : densest.end - 1));
    row_add(row, (double)survey->marks[container->index].depth - survey->marks[survey->densest->index].depth);
    row_add(row, survey->like_siblings[container->index]);
    row_add(row, place - survey->facts[index].section.first);
    row_add(row, survey->prices.before[index] - survey->prices.before[survey->title_block]);
    row_add(row, survey->headings.before[index] - survey->headings.before[survey->title_block]);
}

void add_block_features(struct row *row, const struct survey *survey, size_t index)
{
    const struct layout *layout = survey->layout;
    const struct block *block = &layout->blocks.items[index];
    const struct block_facts *facts = &survey->facts[index];
    add_own(row, block, facts);
    add_place(row, survey, index);
    for (size_t i = 0; i < MARK_COUNT; i++)
        row_add(row, survey->marks[block->owner->index].reach[i]);
    for (size_t i = 0; i < ANCESTOR_LEVELS; i++)
        add_ancestor(row, survey, facts->ancestors[i]);
    add_region(row, survey, facts->section);
    add_region(row, survey, facts->panel);
    row_add(row, ratio(totals_over(&survey->words, facts->panel), (double)layout->words));
    row_add(row, ratio(totals_over(&survey->prices, facts->panel), blocks_of(facts->panel)));
    row_add(row, tag_heading_level(layout->blocks.items[facts->section.first].container->tag));
    row_add(row, survey->facts[facts->section.first].title_share);
    add_region(row, survey, window_of(layout, index, -1, -1));
    add_region(row, survey, window_of(layout, index, 1, 1));
    add_region(row, survey, window_of(layout, index, -6, -1));
    add_region(row, survey, window_of(layout, index, 1, 6));
    row_add(row, totals_over(&survey->headings, window_of(layout, index, -1, -1)));
    row_add(row, totals_over(&survey->prices, window_of(layout, index, -3, 3)));
    row_add(row, facts->same_path->blocks);
    row_add(row, facts->same_path->words / (double)layout->words);
    row_add(row, ratio(facts->same_path->words, facts->same_path->blocks));
    row_add(row, ratio(facts->same_path->link_words, facts->same_path->words));
    for (size_t i = 0; i < survey->page.count; i++)
        row_add(row, survey->page.values[i]);
}
