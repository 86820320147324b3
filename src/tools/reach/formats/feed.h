/* RSS 0.9 to 2.0, Atom and JSON Feed, in one form. */
#pragma once

#include "formats/html/dom.h"
#include "formats/json.h"

#define FEED_SUMMARY_BYTES 500

struct feed_options {
    const char *url;
    size_t summary_bytes;
};

/*
 * Each gives {kind, title, link, description, items: [{title, link, date, published, updated, id, author,
 * summary, enclosures}]}, or NULL for what is not a feed. Text is plain, links absolute and dates ISO.
 */
struct json *feed_from_xml(struct arena *arena, const struct node *root, const struct feed_options *options);
struct json *feed_from_json(struct arena *arena, const struct json *root, const struct feed_options *options);
