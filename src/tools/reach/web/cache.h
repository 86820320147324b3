/* Responses kept on disk. The cache is only a help: any fault in it is a miss. */
#pragma once

#include "tools/reach/net/http.h"

#define CACHE_DEFAULT_AGE_MS (15 * MINUTE_MS)
#define CACHE_MAX_AGE_MS DAY_MS
#define CACHE_KEEP_MS (7 * DAY_MS)

struct cached {
    const char *path; /* NULL: this request is not to be cached */
    bool found, fresh;
    struct http_response response;
};

/* `scope` keeps apart what was read under different leave. */
struct cached cache_find(struct arena *arena, const char *scope, const char *url);
/* Adds If-None-Match and If-Modified-Since, where the entry has what they need. */
void cache_add_conditions(struct arena *arena, const struct cached *cached, struct strings *headers);
/* Keeps the response if its headers allow. A 304 becomes the kept response, with its own fetches. */
void cache_update(struct arena *arena, const struct cached *cached, struct http_response *response);

/* At most once a day, removes what has not been written for CACHE_KEEP_MS. */
void cache_sweep(void);
