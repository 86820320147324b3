/*
 * Prompts and resources that an area offers over MCP. Like its commands, each kind is an array that
 * ends with an empty row and has a line in src/front/table.c.
 */
#pragma once

#include "command/call.h"

struct prompt {
    const char *name, *summary;
    const struct param *params; /* clients send text, so these are PARAM_STRING */
    const char *toolset;        /* listed with this toolset; NULL: always */
    /* The user's message. The call has checked arguments and no result. */
    bool (*write)(struct call *call, struct buf *text, struct err *err);
};

struct resource {
    /* One "{name}" makes it a template. What stands there, decoded and not yet trusted, is `id`. */
    const char *uri;
    const char *name, *summary, *mime_type;
    const char *toolset;
    /* ERR_NOT_FOUND if there is no such thing. The content is text. */
    bool (*read)(struct call *call, const char *id, struct buf *content, struct err *err);
    /* Optional, for a template: the ids to list. */
    void (*list)(struct call *call, struct strings *ids);
    /* Optional: a cheap text that changes with the content. Subscribers poll it, or else `read`. */
    const char *(*stamp)(struct call *call, const char *id);
};

/* Walks a NULL-terminated list of such arrays. */
#define OFFER_EACH(item, table)                                                    \
    for (__typeof__(*(table)) *item##_area = (table); *item##_area; item##_area++) \
        for (__typeof__(**item##_area) *item = *item##_area; item->name; item++)
