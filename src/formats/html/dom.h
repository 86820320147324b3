/* A page as the tree that a browser without scripts would build. Comments are left out. */
#pragma once

#include "base/err.h"
#include "formats/html/tags.h"

#define HTML_MAX_BYTES (32 * MIB)
#define HTML_MAX_NESTING 5000 /* more is refused */
#define HTML_MAX_DEPTH 400    /* what lies deeper in the tree is attached at this depth, as browsers do */
#define HTML_MAX_PARSE_MS 10000
#define HTML_MAX_PARSE_BYTES (1024 * MIB)

enum html_space { SPACE_HTML, SPACE_SVG, SPACE_MATHML };

struct attribute {
    const char *name, *value; /* entities are decoded; a name has its prefix, as in "xlink:href" */
};

struct node {
    enum tag tag; /* TAG_TEXT for text */
    enum html_space space;
    const char *name; /* in lower case; "" for text */
    struct str text;  /* of a text node; NUL-terminated */
    const struct attribute *attributes;
    uint32_t attribute_count;
    uint32_t line, column; /* where an element starts in the source, from 1 */
    /* Its place in document order. Its descendants are the nodes after it and before `end`. */
    uint32_t index, end;
    struct node *parent, *first_child, *last_child, *previous, *next;
};

struct document {
    struct node *root, *head, *body; /* `body` is the root in a page of frames */
    VEC(struct node *) nodes;        /* by index */
};

enum html_flags {
    /* Leaves out scripts, styles, drawings and most attributes. Lines and columns then mean nothing. */
    HTML_FOR_READING = 1 << 0,
};

/* `text` is UTF-8 (formats/html/decode.h makes it so). Only a limit is an error. */
MUST_USE bool html_parse(struct arena *arena, struct str text, unsigned flags, struct document *document,
                         struct err *err);

/* For a parser: adds node as the last child of `parent`, which is NULL for the root. */
void document_attach(struct arena *arena, struct document *document, struct node *parent, struct node *node);

#define CHILD_EACH(child, of) for (struct node *child = (of)->first_child; child; child = child->next)
/* `top` and then its descendants. The content of a <template> is among them. */
#define NODE_EACH(item, top) for (const struct node *item = (top); item; item = node_following(item, top))

const struct node *node_following(const struct node *node, const struct node *top);

/* NULL if it is absent. */
const char *node_attribute(const struct node *node, const char *name);
/* Whether a space-separated attribute, such as class or rel, holds this word in any letter case. */
bool node_has_word(const struct node *node, const char *name, const char *word);
/* The nearest of node and its ancestors, or the first of node and its descendants, with this tag; or NULL. */
const struct node *node_closest(const struct node *node, enum tag tag);
const struct node *node_find(const struct node *node, enum tag tag);

/* All text in and below node, as it is. */
struct str node_text(struct arena *arena, const struct node *node);
/* text with each run of white space as one space, and none at the ends. NUL-terminated. */
struct str text_collapse(struct arena *arena, struct str text);
