/* What a page says about itself: in its head, in JSON-LD, and by its links. */
#pragma once

#include "formats/html/dom.h"
#include "formats/json.h"

/* Any text may be NULL. */
struct metadata {
    const char *base; /* of its links: <base>, else the page's address, else the one that it claims */
    const char *title, *description, *author, *published, *site, *language, *canonical, *generator;
    const char *type;      /* Open Graph's and JSON-LD's, in lower case, with spaces between */
    const char *data_text; /* the longest text of an article or product in its JSON-LD; may hold HTML */
    const char *refresh;   /* where a <meta> sends the reader */
    struct strings feeds;
    bool noindex, nofollow;
    bool has_scripts, asks_password;
};

struct metadata html_metadata(struct arena *arena, const struct document *document, const char *url);

/* The distinct http and https targets of its links, without fragments. */
struct strings html_links(struct arena *arena, const struct document *document, const char *base,
                          bool only_followable);
