/* Facts about a whole page, gathered once, from which each block's features are quick to read. */
#include "base/map.h"
#include "formats/html/content/features.h"
#include "formats/url.h"

#define SET_BITS 65536
#define SAMPLE_BYTES 600
#define PROSE_WORDS 12

/* A set of words that may err towards yes. */
struct word_set {
    uint8_t bits[SET_BITS / 8];
};

struct word_sets {
    struct word_set common, title, description, data_pairs;
};

static void fill_set(struct word_set *set, const char *text, bool pairs)
{
    uint32_t previous = 0;
    for (struct str rest = str_of(text), word; next_word(&rest, &word);) {
        uint32_t bit = (word_hash(word) + previous * 31) % SET_BITS;
        previous = pairs ? word_hash(word) : 0;
        set->bits[bit / 8] |= (uint8_t)(1 << (bit % 8));
    }
}

static float in_set(const struct word_set *set, uint32_t hash)
{
    return (float)((set->bits[hash % SET_BITS / 8] >> (hash % 8)) & 1);
}

static void read_words(struct block_facts *facts, struct str text, const struct word_sets *sets)
{
    float words = 0;
    uint32_t previous = 0;
    for (struct str word; next_word(&text, &word);) {
        words++;
        uint32_t hash = word_hash(word);
        facts->common_share += in_set(&sets->common, hash);
        facts->title_share += in_set(&sets->title, hash);
        facts->description_share += in_set(&sets->description, hash);
        facts->data_share += in_set(&sets->data_pairs, hash + previous * 31);
        previous = hash;
        facts->capital_share += (float)is_upper(word.ptr[0]);
        facts->digit_share += (float)is_digit(word.ptr[0]);
    }
    words = MAX(words, 1);
    facts->common_share /= words;
    facts->title_share /= words;
    facts->description_share /= words;
    facts->data_share /= words;
    facts->capital_share /= words;
    facts->digit_share /= words;
}

static void read_signs(struct block_facts *facts, struct str text)
{
    uint32_t commas = 0, stops = 0, currencies = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        commas += c == ',';
        stops += (c == '.') | (c == '?') | (c == '!');
        currencies += (c == '$') | (c == '\xa3') | (c == '\xac'); /* the last bytes of £ and € */
    }
    facts->commas = (float)commas;
    facts->stops = (float)stops;
    facts->has_price = currencies && facts->digit_share > 0;
}

static struct group *join_group(struct map *groups, struct str key, const struct block *block)
{
    struct map_entry *entry = map_entry(groups, key);
    struct group *group = entry->value = entry->value ? entry->value : ARENA_NEW(groups->arena, struct group);
    group->blocks++;
    group->words += block->words;
    group->link_words += block->link_words;
    return group;
}

static uint32_t blocks_in(const struct layout *layout, const struct node *node)
{
    return layout->regions[node->index].end - layout->regions[node->index].first;
}

static void find_ancestors(const struct layout *layout, const struct node *node, struct block_facts *facts)
{
    for (uint32_t level = 0, blocks = 1; level < ANCESTOR_LEVELS; level++) {
        while (node->parent && blocks_in(layout, node) <= blocks)
            node = node->parent;
        blocks = blocks_in(layout, node);
        while (node->parent && blocks_in(layout, node->parent) == blocks)
            node = node->parent;
        facts->ancestors[level] = node;
    }
}

static void read_blocks(struct survey *survey)
{
    const struct layout *layout = survey->layout;
    struct word_sets sets = { 0 };
    fill_set(&sets.common,
             "the a an and or of to in is are was be it that this with for on as at by not but can "
             "have has i you we they if from will which",
             false);
    fill_set(&sets.title, layout->metadata->title, false);
    fill_set(&sets.description, layout->metadata->description, false);
    fill_set(&sets.data_pairs, layout->metadata->data_text, true);
    struct map paths = { layout->arena }, texts = { layout->arena };
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct block *block = &layout->blocks.items[i];
        struct block_facts *facts = &survey->facts[i];
        const uint32_t *path = &survey->marks[block->container->index].path;
        read_words(facts, str_slice(block->text, 0, SAMPLE_BYTES), &sets);
        read_signs(facts, str_slice(block->text, 0, SAMPLE_BYTES));
        find_ancestors(layout, block->container, facts);
        facts->same_path = join_group(&paths, (struct str){ (const char *)path, sizeof *path }, block);
        facts->same_text = join_group(&texts, block->text, block);
        facts->repeats = facts->same_text->blocks > 1;
        uint32_t own_words = block->words - block->link_words;
        totals_add(&survey->link_words, block->link_words);
        totals_add(&survey->prose_words, own_words >= PROSE_WORDS ? own_words : 0);
        totals_add(&survey->prices, facts->has_price);
        totals_add(&survey->headings, tag_heading_level(block->container->tag) > 0);
    }
}

static void find_sections(struct survey *survey)
{
    const struct layout *layout = survey->layout;
    double best = 0;
    for (uint32_t i = 0, first = 0; i <= layout->blocks.count; i++) {
        const struct block *block = i < layout->blocks.count ? &layout->blocks.items[i] : NULL;
        int level = block ? tag_heading_level(block->container->tag) : 1;
        if (!level)
            continue;
        for (uint32_t member = first; member < i; member++)
            survey->facts[member].section = (struct region){ first, i };
        first = i;
        double fit =
            block ? (level == 1) + (double)survey->facts[i].title_share * MIN(block->words, 6) / 6.0 : 0;
        if (fit > best) {
            best = fit;
            survey->title_block = i;
        }
    }
}

static void find_panels(struct survey *survey)
{
    const struct layout *layout = survey->layout;
    for (uint32_t first = 0; first < layout->blocks.count;) {
        struct region panel = { first, first + 1 };
        for (const struct node *node = layout->blocks.items[first].container; node; node = node->parent) {
            struct region region = layout->regions[node->index];
            if (region.first <= survey->title_block && survey->title_block < region.end)
                break;
            panel.end = MAX(panel.end, region.end);
        }
        while (first < panel.end)
            survey->facts[first++].panel = panel;
    }
}

static void find_repeated_runs(struct survey *survey)
{
    for (uint32_t first = 0, end = 0; first < survey->layout->blocks.count; first = ++end) {
        while (end < survey->layout->blocks.count && survey->facts[end].repeats)
            end++;
        for (uint32_t i = first; i < end; i++)
            survey->facts[i].repeated_words =
                (uint32_t)totals_over(&survey->words, (struct region){ first, end });
    }
}

static void find_densest(struct survey *survey)
{
    const struct layout *layout = survey->layout;
    float *prose = ARENA_ARRAY(layout->arena, float, layout->document->nodes.count);
    survey->densest = layout->document->root;
    for (size_t i = 0; i < layout->blocks.count; i++) {
        for (int level = 0; level < 2; level++) {
            const struct node *node = survey->facts[i].ancestors[level];
            prose[node->index] +=
                (float)totals_over(&survey->prose_words, window_of(layout, i, 0, 0)) / (float)(level + 1);
            if (prose[node->index] > prose[survey->densest->index])
                survey->densest = node;
        }
    }
}

static void count_like_siblings(struct survey *survey)
{
    enum { SLOTS = 61 };
    const struct layout *layout = survey->layout;
    survey->like_siblings = ARENA_ARRAY(layout->arena, uint32_t, layout->document->nodes.count);
    VEC_EACH (parent, &layout->document->nodes) {
        if (blocks_in(layout, *parent) < 2)
            continue;
        uint32_t counts[SLOTS] = { 0 };
        CHILD_EACH (child, *parent)
            counts[survey->marks[child->index].kind % SLOTS] += blocks_in(layout, child) > 0;
        CHILD_EACH (child, *parent)
            survey->like_siblings[child->index] = counts[survey->marks[child->index].kind % SLOTS];
    }
}

static void add_address_features(struct survey *survey)
{
    struct arena *arena = survey->layout->arena;
    struct url url = url_split(str_of(survey->layout->metadata->base));
    const char *address = format(arena, "%.*s%.*s", STR_ARG(url.authority), STR_ARG(url.path));
    LIST_EACH (words, LIST("product products p dp item itm listing",
                           "collection collections category categories c cat shop",
                           "blog news article articles post posts",
                           "forum forums community t thread threads topic questions",
                           "docs doc documentation reference manual wiki api")) {
        bool found = false;
        for (struct str rest = str_of(address), word; next_word(&rest, &word);)
            found = found || among(str_lower(arena, word), words);
        row_add(&survey->page, found);
    }
    row_add(&survey->page, count_words(url.path));
}

static void add_type_features(struct survey *survey)
{
    const char *type = survey->layout->metadata->type ? survey->layout->metadata->type : "";
    row_add(&survey->page, strstr(type, "article") || strstr(type, "blogposting"));
    row_add(&survey->page, strstr(type, "product") != NULL);
    row_add(&survey->page, strstr(type, "discussion") || strstr(type, "qapage"));
    row_add(&survey->page, strstr(type, "collection") || strstr(type, "itemlist"));
}

struct survey survey_of(const struct layout *layout)
{
    struct survey survey = {
        layout,
        .facts = ARENA_ARRAY(layout->arena, struct block_facts, layout->blocks.count),
        .words = totals_new(layout),
        .link_words = totals_new(layout),
        .prose_words = totals_new(layout),
        .prices = totals_new(layout),
        .headings = totals_new(layout),
    };
    VEC_EACH (block, &layout->blocks)
        totals_add(&survey.words, block->words);
    survey.marks = marks_of(layout, &survey.words);
    read_blocks(&survey);
    find_sections(&survey);
    find_panels(&survey);
    find_repeated_runs(&survey);
    find_densest(&survey);
    count_like_siblings(&survey);
    add_type_features(&survey);
    add_address_features(&survey);
    return survey;
}
