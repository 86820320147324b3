#include "formats/html/target.h"

#include "base/text/encoding.h"

static const struct node *element_named(const struct document *document, const char *name)
{
    const struct node *link = NULL;
    VEC_EACH (node, &document->nodes) {
        if (equal(node_attribute(*node, "id"), name))
            return *node;
        if (!link && (*node)->tag == TAG_A && equal(node_attribute(*node, "name"), name))
            link = *node;
    }
    return link;
}

/* Many generators put a heading's anchor after its words, where it would name the next line. */
static const struct node *with_its_heading(const struct node *node)
{
    for (const struct node *outer = node; outer; outer = outer->parent)
        if (tag_heading_level(outer->tag))
            return outer;
    return node;
}

/* As HTML's "select the indicated part". Forges put a prefix before the ids in users' Markdown. */
const struct node *html_target(struct arena *arena, const struct document *document, struct str fragment)
{
    const char *decoded = percent_decode(arena, fragment).ptr;
    LIST_EACH (name, LIST(str_dup(arena, fragment), decoded, format(arena, "user-content-%s", decoded))) {
        const struct node *node = element_named(document, name);
        if (node)
            return with_its_heading(node);
    }
    return str_eq_nocase(fragment, STR("top")) ? document->body : NULL;
}
