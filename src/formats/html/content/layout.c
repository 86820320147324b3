#include "formats/html/content/layout.h"

#include "formats/html/markdown.h"

struct totals totals_new(const struct layout *layout)
{
    return (struct totals){ ARENA_ARRAY(layout->arena, double, layout->blocks.count + 1) };
}

struct cutter {
    struct layout *layout;
    struct block open;
    struct buf text;
};

/* What an element passes down to its content. */
struct setting {
    const struct node *container, *link;
    bool strong, undivided;
};

static void cut(struct cutter *cutter, uint32_t at)
{
    struct layout *layout = cutter->layout;
    if (cutter->open.words) {
        cutter->open.end_node = at;
        struct str text = str_trim(buf_str(&cutter->text));
        cutter->open.text = (struct str){ str_dup(layout->arena, text), text.len };
        layout->words += cutter->open.words;
        VEC_PUSH(layout->arena, &layout->blocks, cutter->open);
    }
    cutter->open = (struct block){ .first_node = at };
    cutter->text.len = 0;
}

static void add_text(struct cutter *cutter, const struct node *node, const struct setting *setting)
{
    struct block *block = &cutter->open;
    uint32_t words = count_words(node->text);
    buf_add(&cutter->text, node->text);
    if (!words)
        return;
    block->container = setting->container;
    block->owner = block->words ? block->owner : node->parent;
    while (block->owner->end <= node->index)
        block->owner = block->owner->parent;
    block->words += words;
    block->strong_words += setting->strong ? words : 0;
    block->link_words += setting->link ? words : 0;
    if (setting->link && !block->href)
        block->href = node_attribute(setting->link, "href");
}

static bool is_second_line_break(const struct node *node)
{
    const struct node *previous = node->previous;
    if (previous && previous->tag == TAG_TEXT && !str_trim(previous->text).len)
        previous = previous->previous;
    return node->tag == TAG_BR && previous && previous->tag == TAG_BR;
}

static void visit(struct cutter *cutter, const struct node *node, struct setting setting)
{
    struct layout *layout = cutter->layout;
    if (node->tag == TAG_TEXT) {
        add_text(cutter, node, &setting);
        return;
    }
    if (!node_is_read(node))
        return;
    bool divides = !setting.undivided && (tag_has(node->tag, TRAIT_BLOCK) || is_second_line_break(node));
    if (divides) {
        cut(cutter, node->index);
        setting.container = node;
        setting.undivided = node->tag == TAG_PRE || tag_heading_level(node->tag) ||
                            (node->tag == TAG_TABLE && table_holds_data(node));
    } else if (tag_has(node->tag, TRAIT_BLOCK) || node->tag == TAG_BR ||
               (node->previous && node->previous->tag != TAG_TEXT)) {
        buf_putc(&cutter->text, ' ');
    }
    if (node->tag == TAG_A && node_attribute(node, "href")) {
        setting.link = node;
        cutter->open.links++;
    }
    setting.strong = setting.strong || node->tag == TAG_B || node->tag == TAG_STRONG;
    uint32_t first = (uint32_t)layout->blocks.count;
    CHILD_EACH (child, node)
        visit(cutter, child, setting);
    if (divides)
        cut(cutter, node->end);
    layout->regions[node->index] =
        (struct region){ first, (uint32_t)layout->blocks.count + (cutter->open.words > 0) };
}

struct layout layout_of(struct arena *arena, const struct document *document, const struct metadata *metadata)
{
    struct layout layout = { .arena = arena,
                             .document = document,
                             .metadata = metadata,
                             .regions = ARENA_ARRAY(arena, struct region, document->nodes.count) };
    struct cutter cutter = { &layout, .text = { arena } };
    visit(&cutter, document->root, (struct setting){ document->root });
    return layout;
}
