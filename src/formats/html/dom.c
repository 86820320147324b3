#include "formats/html/dom.h"

#include "base/buf.h"

void document_attach(struct arena *arena, struct document *document, struct node *parent, struct node *node)
{
    node->index = (uint32_t)document->nodes.count;
    node->end = node->index + 1;
    VEC_PUSH(arena, &document->nodes, node);
    node->parent = parent;
    if (!parent)
        return;
    node->previous = parent->last_child;
    *(node->previous ? &node->previous->next : &parent->first_child) = node;
    parent->last_child = node;
}

const struct node *node_following(const struct node *node, const struct node *top)
{
    if (node->first_child)
        return node->first_child;
    while (node != top && !node->next)
        node = node->parent;
    return node == top ? NULL : node->next;
}

const char *node_attribute(const struct node *node, const char *name)
{
    for (uint32_t i = 0; i < node->attribute_count; i++)
        if (node->attributes[i].name[0] == name[0] && equal(node->attributes[i].name, name))
            return node->attributes[i].value;
    return NULL;
}

bool node_has_word(const struct node *node, const char *name, const char *word)
{
    for (struct str rest = str_of(node_attribute(node, name)), found; str_next_word(&rest, &found);)
        if (str_eq_nocase(found, str_of(word)))
            return true;
    return false;
}

const struct node *node_closest(const struct node *node, enum tag tag)
{
    while (node && node->tag != tag)
        node = node->parent;
    return node;
}

const struct node *node_find(const struct node *node, enum tag tag)
{
    NODE_EACH (below, node)
        if (below->tag == tag)
            return below;
    return NULL;
}

struct str node_text(struct arena *arena, const struct node *node)
{
    struct buf out = { arena };
    NODE_EACH (below, node)
        buf_add(&out, below->text);
    return buf_str(&out);
}

struct str text_collapse(struct arena *arena, struct str text)
{
    struct buf out = { arena };
    for (struct str word; str_next_word(&text, &word);) {
        if (out.len)
            buf_putc(&out, ' ');
        buf_add(&out, word);
    }
    return buf_str(&out);
}
