/* The public services that reach reads, and their operations, as tables. */
#pragma once

#include "base/str.h"

#define REDDIT_POST_FIELDS \
    "id subreddit title author score comments=num_comments created_utc url permalink text=selftext"

struct channel {
    const char *id, *name, *covers, *leaves_out, *cost;
    const char *needs;  /* environment variables, with spaces between */
    const char *secret; /* the variable, needed or not, whose value follows `header` */
    const char *header;
    const char *const *headers;
    int64_t spacing_ms;
    bool needs_person;
};

/* How the next page is asked for. */
enum paging {
    PAGING_NONE,
    PAGING_LOCAL,  /* the reply has everything, and we show a part */
    PAGING_OFFSET, /* by the number of items passed; `more` is the path of their total */
    PAGING_NUMBER, /* by a page number from 0; `more` is the path of the page count, or of a flag */
    PAGING_CURSOR, /* `more` is the path of a token */
    PAGING_LINK,   /* by the Link header */
};

/* What a reply needs before its items can be picked. */
enum shape { SHAPE_PLAIN, SHAPE_ATOM, SHAPE_HN_THREAD, SHAPE_REDDIT_THREAD, SHAPE_X_EMBED, SHAPE_X_POSTS };

struct operation {
    const char *channel, *name, *does;
    const char *input;   /* what the query is, or NULL if it takes none */
    const char *pattern; /* that the query must match; its first group, if any, is used */
    const char *base;    /* the name of its base address, if that is not the channel's */
    /* {query} is escaped, {path} keeps its slashes, {title} has _ for a space, {issue_query} says whether it
     * asks for issues; others are arguments. */
    const char *path;
    enum shape shape;
    const char *items; /* the path of the list, or "" if the reply is one; NULL for a single thing */
    /* What to keep, with spaces between: PATH or NAME=PATH, and :html to make text of it. NULL keeps all. */
    const char *fields;
    int limit, max_limit, min_limit;
    enum paging paging;
    const char *page_param, *more;
};

/* Each ends with an empty row. */
extern const struct channel channels[];
extern const struct operation operations[];

const struct channel *channel_find(const char *id);
/* The variables that it needs and that are not set. */
struct strings channel_missing(struct arena *arena, const struct channel *channel);
/* NULL if there is no base address of this name. */
const char *default_base(const char *name);
