/*
 * A page that calls itself an article, and whose text is mostly one run of like paragraphs. The model finds
 * that run, but also takes the prose around it: a standfirst, captions, teasers, the author's life and
 * comments.
 */
#include "formats/html/content/choice.h"

#define LEAST_RUN_BLOCKS 3
#define LEAST_RUN_WORDS 100
#define LEAST_RUN_SHARE 0.4 /* of the chosen words */
#define BODY_SHARE 0.95     /* of the run */
#define HEADLINE_SHARE 0.9F /* of its words are in the title */
#define PART_WORDS 250      /* so much chosen text before or after the body is a part of the article */
#define TEASER_LINK_SHARE 0.65

/* The chance that a block needs, by where it is. */
#define NEEDED_IN_RUN 0.1F
#define NEEDED_BY_BARE_TEXT 0.7F
#define NEEDED_OUTSIDE_BODY 0.8F

struct article {
    const struct survey *survey;
    const struct group *run;
    const struct node *body;
    struct region in_body, in_run;
    bool part_before, part_after;
};

/* The kind of chosen paragraph that has the most prose. Comments may have more, and do not count. */
static const struct group *find_run(const struct choice *choice)
{
    const struct survey *survey = choice->survey;
    const struct group *run = NULL;
    for (size_t i = 0; i < survey->layout->blocks.count; i++) {
        const struct group *group = survey->facts[i].same_path;
        if (choice->chosen[i] && !block_has_mark(survey, &survey->layout->blocks.items[i], MARK_COMMENT) &&
            (!run || group->words - group->link_words > run->words - run->link_words))
            run = group;
    }
    return run;
}

static bool is_part(const struct choice *choice, size_t first, size_t end)
{
    size_t words = 0;
    for (size_t i = first; i < end; i++) {
        const struct block *block = &choice->survey->layout->blocks.items[i];
        if (choice->chosen[i] && !block_has_mark(choice->survey, block, MARK_COMMENT) &&
            !block_has_mark(choice->survey, block, MARK_RELATED))
            words += block->words - block->link_words;
    }
    return words >= PART_WORDS;
}

static bool find_article(const struct choice *choice, struct article *article)
{
    const struct survey *survey = choice->survey;
    const struct layout *layout = survey->layout;
    const struct group *run = find_run(choice);
    struct choice of_run = { survey, choice->chances,
                             ARENA_ARRAY(layout->arena, bool, layout->blocks.count) };
    size_t words = 0, run_words = 0, run_blocks = 0;
    for (size_t i = 0; i < layout->blocks.count; i++) {
        const struct block *block = &layout->blocks.items[i];
        if (!choice->chosen[i] || block_has_mark(survey, block, MARK_COMMENT))
            continue;
        of_run.chosen[i] = survey->facts[i].same_path == run;
        words += block->words;
        run_words += of_run.chosen[i] ? block->words : 0;
        run_blocks += of_run.chosen[i];
    }
    if (run_blocks < LEAST_RUN_BLOCKS || run_words < LEAST_RUN_WORDS ||
        (double)run_words < LEAST_RUN_SHARE * (double)words)
        return false;
    const struct node *body = choice_holder(&of_run, BODY_SHARE);
    struct region in_body = layout->regions[body->index];
    *article = (struct article){ survey,
                                 run,
                                 body,
                                 in_body,
                                 choice_span(&of_run, in_body),
                                 is_part(choice, 0, in_body.first),
                                 is_part(choice, in_body.end, layout->blocks.count) };
    return true;
}

/* A mark that the whole body has sets nothing apart. */
static bool is_set_apart_by(const struct article *article, const struct block *block, enum mark mark)
{
    return block_has_mark(article->survey, block, mark) &&
           article->survey->marks[article->body->index].reach[mark] != REACH_PART;
}

static bool is_in_box(const struct article *article, const struct block *block)
{
    static const enum mark boxes[] = { MARK_ASIDE,   MARK_COMMENT, MARK_FORM,   MARK_BUTTON, MARK_RELATED,
                                       MARK_SHARING, MARK_SIGN_UP, MARK_ADVERT, MARK_AUTHOR };
    for (size_t i = 0; i < ARRAY_SIZE(boxes); i++)
        if (is_set_apart_by(article, block, boxes[i]))
            return true;
    return false;
}

static bool is_caption(const struct article *article, const struct block *block)
{
    return is_set_apart_by(article, block, MARK_FIGURE) && !is_set_apart_by(article, block, MARK_QUOTATION) &&
           !tag_heading_level(block->container->tag);
}

/* A line such as "Also read: LINK". */
static bool is_teaser(const struct block *block)
{
    enum tag tag = block->container->tag;
    return !tag_heading_level(tag) && tag != TAG_LI && block->link_words >= TEASER_LINK_SHARE * block->words;
}

static bool belongs(const struct article *article, const struct choice *choice, size_t index)
{
    const struct survey *survey = article->survey;
    const struct block *block = &survey->layout->blocks.items[index];
    float chance = choice->chances[index];
    bool chosen = choice->chosen[index];
    /* The result's title says the same. */
    if (index == survey->title_block && tag_heading_level(block->container->tag))
        return chosen && survey->facts[index].title_share < HEADLINE_SHARE;
    if (block_is_code_or_table(block) && region_holds(article->in_body, index))
        return chosen;
    if ((index < article->in_body.first && article->part_before) ||
        (index >= article->in_body.end && article->part_after))
        return chosen && !block_has_mark(survey, block, MARK_COMMENT);
    if (is_teaser(block))
        return false;
    if (survey->facts[index].same_path == article->run && region_holds(article->in_body, index))
        return chosen || (region_holds(article->in_run, index) && chance > NEEDED_IN_RUN &&
                          !survey->facts[index].repeats);
    if (!chosen || is_caption(article, block) || is_in_box(article, block))
        return false;
    if (!region_holds(article->in_body, index))
        return chance >= NEEDED_OUTSIDE_BODY;
    return block->container->tag != TAG_DIV || chance >= NEEDED_BY_BARE_TEXT;
}

/* A heading goes with its section, or with the heading that starts the next. */
static void drop_lone_headings(struct choice *choice)
{
    const struct survey *survey = choice->survey;
    uint32_t count = (uint32_t)survey->layout->blocks.count;
    for (uint32_t i = count; i-- > 0;) {
        if (i == survey->title_block || !tag_heading_level(survey->layout->blocks.items[i].container->tag))
            continue;
        struct region below =
            choice_span(choice, (struct region){ i + 1, MIN(survey->facts[i].section.end + 1, count) });
        choice->chosen[i] = choice->chosen[i] && below.first < below.end;
    }
}

void choose_article(struct choice *choice)
{
    const struct survey *survey = choice->survey;
    struct article article;
    if (!page_has_type(survey, LIST("article", "blogposting")) ||
        page_has_type(survey, LIST("discussion", "qapage", "product")) || !find_article(choice, &article))
        return;
    for (size_t i = 0; i < survey->layout->blocks.count; i++)
        choice->chosen[i] = belongs(&article, choice, i);
    drop_lone_headings(choice);
}
