/* XML as the same tree that HTML gives. The one user of expat. No external entity is ever loaded. */
#pragma once

#include "formats/html/dom.h"

#define XML_MAX_DEPTH 256
#define XML_MAX_NODES 2000000

/*
 * `text` is UTF-8. A name has the usual prefix of its namespace ("dc:date"), whatever the file calls it;
 * RSS and sitemaps have none, and an unknown namespace has "other:". HTML's entities, a bare "&" and
 * a prefix that was never declared are taken.
 */
MUST_USE bool xml_parse(struct arena *arena, struct str text, const struct node **root, struct err *err);

/* The first child with the first of these space-separated names that any child with content has; or NULL. */
const struct node *xml_child(const struct node *node, const char *names);
/* Its text, trimmed; NULL if there is none. */
const char *xml_child_text(struct arena *arena, const struct node *node, const char *names);
