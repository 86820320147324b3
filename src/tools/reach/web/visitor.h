/*
 * Reads addresses as a well-mannered crawler does: by robots.txt, at each host's pace, through the cache,
 * and with one request at a time to each of several hosts.
 */
#pragma once

#include "base/map.h"
#include "tools/reach/net/http.h"
#include "tools/reach/net/target.h"
#include "tools/reach/web/cache.h"
#include "tools/reach/web/robots.h"

#define VISITOR_MAX_HOSTS_AT_ONCE 8
#define VISITOR_DEFAULT_DELAY_MS 1000
#define VISITOR_RETRIES 2

struct wish {
    const char *url;
    int depth;
    bool sitemap, start;
    int redirects, retries;
    struct wish *next;
};

/* The end of a wish. A redirect ends one too, and the caller may wish for its target. */
struct visit {
    struct arena arena;
    struct host *host;
    struct wish *wish;
    struct target target;
    struct cached cached;
    bool for_robots, waiting;
    struct http_job job; /* its response, or its err */
};

struct host {
    const char *origin;
    struct wish *first, *last;
    bool has_robots;
    struct robots robots;
    struct err *stopped; /* why nothing more is asked of it */
    bool busy;
    int64_t ready_ms;
    struct visit visit;
};

struct visitor {
    struct call *call;
    struct http *http;
    struct map hosts;
    struct json *fetches; /* if set, gets the record of each request */
    int64_t delay_ms;
    int64_t deadline_ms; /* on the steady clock; 0: none */
    size_t max_active, active, requests;
};

/* Declare it with AUTO(visitor_close). The call's `delay_ms` and `fresh`, if it has them, are obeyed. */
MUST_USE bool visitor_open(struct call *call, const char *verb, struct visitor *visitor, struct err *err);
void visitor_close(struct visitor *visitor);

/* Copies the wish. An `urgent` one goes before the others of its host. */
MUST_USE bool visitor_add(struct visitor *visitor, const struct wish *wish, bool urgent, struct err *err);

static inline bool visit_redirects(const struct visit *visit)
{
    return !visit->job.err.code && visit->job.response.location && !visit->host->stopped;
}

/* Wishes for the target of a redirect. */
MUST_USE bool visitor_follow(struct visitor *visitor, struct visit *visit, struct err *err);
/* Valid until the next call. NULL when no wish is left for a host that may be asked, or at the deadline. */
struct visit *visitor_next(struct visitor *visitor);

/* Whether a response asks for proof of a person. */
bool is_bot_check(struct arena *arena, const struct http_response *response);
