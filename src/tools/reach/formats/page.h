/* Bytes of any kind that reach understands, as text and a result. */
#pragma once

#include "command/call.h"
#include "formats/html/content.h"

#define PAGE_MAX_UNPACKED_BYTES (50 * MIB)

struct page {
    const char *kind; /* html, json, text, pdf, rss, atom, jsonfeed, urlset or index */
    const char *title;
    struct str text;
    bool has_fragment;
    const char *start;      /* in `text`: where the address's fragment points; or NULL */
    struct json *details;   /* further members of the result */
    struct content content; /* of html */
    struct json *data;      /* of json */

    /* A feed's items or a sitemap's addresses, and the byte of `text` at which each starts. */
    const char *list_name;
    struct json *list;
    VEC(size_t) starts;
};

/* `content_type` may be NULL. The bytes themselves decide where it is absent or vague. */
MUST_USE bool page_read(struct arena *arena, struct str bytes, const char *content_type,
                        const struct content_options *options, struct page *page, struct err *err);

/* From the call's --format and --whole. `url` is where the page came from, and `asked` has its fragment. */
struct content_options page_options(const struct call *call, const char *url, const char *asked);

/* Adds the page to result, with `max_chars` characters (0: all) of its text from `offset`. */
MUST_USE bool page_describe(const struct page *page, size_t offset, size_t max_chars, struct json *result,
                            struct err *err);
/* The same by the call's own arguments, or the passages that it asks to find; marked as untrusted. */
MUST_USE bool page_answer(const struct page *page, struct call *call, struct err *err);
