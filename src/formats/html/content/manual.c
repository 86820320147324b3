/*
 * Documentation. Its tables, signatures and repeated sections look like a site's furniture to the model, and
 * so do sections about cookies or menus. So the model only finds the main content here, and does not choose
 * within it.
 */
#include "formats/html/content/choice.h"
#include "formats/url.h"

#define HOLDER_SHARE 0.85
#define NEEDED_AT_EDGE 0.2F
#define LEAST_FILE_LINKS 5
#define LEAST_CODE_PIECES 6
#define WORDS_PER_CODE_PIECE 60 /* a page with at least this much code is about code */
#define LONG_MANUAL_WORDS 1000  /* and so is a long one with a few samples */
#define LONG_MANUAL_SAMPLES 3
#define SAMPLE_WEIGHT 3 /* a block of code, beside a name in a sentence */

static bool has_word_among(struct arena *arena, struct str text, const char *words)
{
    for (struct str word; next_word(&text, &word);)
        if (among(str_lower(arena, word), words))
            return true;
    return false;
}

static bool says_it_is_documentation(const struct layout *layout)
{
    struct url url = url_split(str_of(layout->metadata->base));
    return has_word_among(
               layout->arena, str_of(layout->metadata->generator),
               "antora asciidoc asciidoctor docbook docfx docusaurus docutils doxygen exdoc gitbook groff "
               "gtk javadoc makeinfo mintlify mkdocs pdoc rustdoc sphinx starlight texi2any texi2html "
               "vitepress vuepress") ||
           str_starts(url.authority, STR("docs.")) || str_starts(url.authority, STR("doc.")) ||
           has_word_among(layout->arena, str_slice(url.path, 0, str_after_last(url.path, '/')),
                          "docs doc documentation reference manual apidocs");
}

static bool is_full_of_code(const struct survey *survey, const struct node *holder)
{
    const struct document *document = survey->layout->document;
    size_t samples = 0, names = 0;
    for (size_t i = holder->index; i < holder->end; i++) {
        enum tag tag = document->nodes.items[i]->tag;
        samples += tag == TAG_PRE;
        names += tag == TAG_CODE || tag == TAG_TT || tag == TAG_KBD || tag == TAG_DT;
    }
    double words = totals_over(&survey->words, survey->layout->regions[holder->index]);
    size_t pieces = SAMPLE_WEIGHT * samples + names;
    return (pieces >= LEAST_CODE_PIECES && (double)pieces * WORDS_PER_CODE_PIECE >= words) ||
           (samples >= LONG_MANUAL_SAMPLES && words >= LONG_MANUAL_WORDS);
}

/* A manual that can be read from a folder: it has no metadata for search engines, and links to files beside
 * it. */
static bool is_one_of_a_folder(const struct layout *layout)
{
    size_t links = 0, to_files = 0;
    VEC_EACH (block, &layout->blocks) {
        struct url url = url_split(str_of(block->href));
        links += url.path.len > 0;
        to_files += !url.scheme.len && !str_starts(url.path, STR("/")) && str_ends(url.path, STR(".html"));
    }
    return !layout->metadata->type && to_files >= LEAST_FILE_LINKS && 2 * to_files > links;
}

static bool is_body(const struct node *node)
{
    return !node->parent || node->tag == TAG_BODY;
}

static bool is_main(const struct node *node)
{
    return node->tag == TAG_MAIN || node->tag == TAG_ARTICLE || node_has_word(node, "role", "main");
}

static bool has_furniture(const struct survey *survey, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++) {
        const struct block *block = &survey->layout->blocks.items[i];
        if (block_is_furniture(survey, block) || block_has_mark(survey, block, MARK_SIDEBAR))
            return true;
    }
    return false;
}

/* What the page itself calls its main content; or else the most around the holder that adds no furniture. */
static const struct node *main_around(const struct survey *survey, const struct node *holder)
{
    for (const struct node *node = holder; node->parent; node = node->parent)
        if (is_main(node))
            return node;
    for (; holder->parent && !is_body(holder->parent); holder = holder->parent) {
        struct region inner = survey->layout->regions[holder->index],
                      outer = survey->layout->regions[holder->parent->index];
        if (has_furniture(survey, outer.first, inner.first) || has_furniture(survey, inner.end, outer.end))
            break;
    }
    return holder;
}

/* A body holds the site's own head and foot as well, so there only the children with chosen text count. */
static struct region region_of_main(const struct choice *choice, const struct node *top)
{
    const struct layout *layout = choice->survey->layout;
    struct region whole = layout->regions[top->index], span = choice_span(choice, whole), reached = span;
    if (!is_body(top))
        return whole;
    CHILD_EACH (child, layout->document->body) {
        struct region region = layout->regions[child->index];
        if (region.first < span.end && region.end > span.first)
            reached = (struct region){ MIN(reached.first, region.first), MAX(reached.end, region.end) };
    }
    return reached;
}

static bool is_in_navigation(const struct block *block, const struct node *top)
{
    for (const struct node *node = block->owner; node && node != top; node = node->parent)
        if (node->tag == TAG_NAV || node_has_word(node, "role", "navigation"))
            return true;
    return false;
}

/* At the edges of the main content, an aside is a note if it says so or has sentences. */
static bool belongs_at_edge(const struct survey *survey, const struct block *block)
{
    const struct node *aside = node_closest(block->owner, TAG_ASIDE);
    if (aside)
        return node_has_word(aside, "role", "note") ||
               (block->container->tag == TAG_P && !block_is_mostly_links(block));
    return !block_is_furniture(survey, block) &&
           !(block_has_mark(survey, block, MARK_SIDEBAR) && block_is_mostly_links(block));
}

bool choose_manual(struct choice *choice)
{
    const struct survey *survey = choice->survey;
    const struct layout *layout = survey->layout;
    const struct node *holder = choice_holder(choice, HOLDER_SHARE);
    bool declared = says_it_is_documentation(layout);
    bool looks_like_one = !declared && (is_full_of_code(survey, holder) || is_one_of_a_folder(layout)) &&
                          !choice_is_thread(choice) &&
                          !page_has_type(survey, LIST("product", "blogposting", "newsarticle"));
    if (!declared && !looks_like_one)
        return false;
    const struct node *top = main_around(survey, holder);
    struct region whole = region_of_main(choice, top), span = choice_span(choice, whole);
    for (size_t i = whole.first; i < whole.end; i++) {
        const struct block *block = &layout->blocks.items[i];
        /* Where neither the page's kind nor its main content is stated, the model still has a say at the
         * edges. */
        bool plausible = declared || is_main(top) || choice->chances[i] > NEEDED_AT_EDGE;
        if (region_holds(span, i) || (plausible && belongs_at_edge(survey, block)))
            choice->chosen[i] = choice->chosen[i] || !is_in_navigation(block, top);
    }
    return true;
}
