#include "tools/reach/web/visitor.h"

#include "formats/html/content.h"
#include "formats/url.h"
#include "tools/reach/formats/page.h"
#include "tools/reach/net/identity.h"
#include "tools/reach/net/pace.h"

#define ACCEPT "Accept: text/html, application/xhtml+xml, application/xml;q=0.9, */*;q=0.8"

bool visitor_open(struct call *call, const char *verb, struct visitor *visitor, struct err *err)
{
    *visitor = (struct visitor){ call, .hosts = { call->arena }, .max_active = VISITOR_MAX_HOSTS_AT_ONCE };
    if (!http_open(call, verb, &visitor->http, err))
        return false;
    const struct json *setting = policy_setting(http_policy(visitor->http), "reach.delay_ms");
    visitor->delay_ms = json_get_int(call->args, "delay_ms", json_int(setting, VISITOR_DEFAULT_DELAY_MS));
    cache_sweep();
    return true;
}

void visitor_close(struct visitor *visitor)
{
    http_close(&visitor->http);
    VEC_EACH (entry, &visitor->hosts.entries)
        arena_release(&((struct host *)entry->value)->visit.arena);
}

static void enqueue(struct host *host, struct wish *wish, bool urgent)
{
    wish->next = urgent ? host->first : NULL;
    *(urgent || !host->first ? &host->first : &host->last->next) = wish;
    if (!wish->next)
        host->last = wish;
}

bool visitor_add(struct visitor *visitor, const struct wish *wish, bool urgent, struct err *err)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct arena *arena = visitor->call->arena;
    struct target target;
    if (!target_parse(&scratch, wish->url, &target, NULL, err))
        return false;
    struct host *host = map_get(&visitor->hosts, str_of(target.origin));
    if (!host) {
        host = ARENA_NEW(arena, struct host);
        host->origin = str_dup(arena, str_of(target.origin));
        map_entry(&visitor->hosts, str_of(host->origin))->value = host;
    }
    struct wish *copy = memcpy(ARENA_NEW(arena, struct wish), wish, sizeof *wish);
    copy->url = str_dup(arena, str_of(wish->url));
    enqueue(host, copy, urgent);
    return true;
}

bool visitor_follow(struct visitor *visitor, struct visit *visit, struct err *err)
{
    struct wish wish = { .url = visit->job.response.location,
                         .depth = visit->wish->depth,
                         .sitemap = visit->wish->sitemap,
                         .start = visit->wish->start,
                         .redirects = visit->wish->redirects + 1 };
    struct target target;
    if (wish.redirects > HTTP_MAX_REDIRECTS)
        return fail(err, ERR_TOO_LARGE, "cannot read %s: it redirects more than %d times",
                    url_redact(&visit->arena, visit->target.url), HTTP_MAX_REDIRECTS);
    if (!target_parse(&visit->arena, wish.url, &target, NULL, err))
        return fail_in(err, "%s redirects", url_redact(&visit->arena, visit->target.url));
    /* The user and password of an address stay with its origin. */
    if (visit->target.user && equal(target.origin, visit->target.origin))
        wish.url =
            url_resolve(&visit->arena, visit->wish->url, str_of(format(&visit->arena, "/.%s", target.path)));
    return visitor_add(visitor, &wish, true, err);
}

bool is_bot_check(struct arena *arena, const struct http_response *response)
{
    if (equal(json_get_cstr(response->headers, "cf-mitigated"), "challenge"))
        return true;
    bool blocked = response->status == 403 || response->status == 429 || response->status == 503;
    return blocked && reads_like_bot_check(arena, response->body);
}

static void stop_host(struct visitor *visitor, struct host *host, const struct err *why)
{
    host->stopped = memcpy(ARENA_NEW(visitor->call->arena, struct err), why, sizeof *why);
}

static void note_fetches(struct visitor *visitor, const struct visit *visit)
{
    JSON_EACH (fetch, visitor->fetches ? visit->job.response.fetches : NULL)
        json_push(visitor->fetches, json_copy(visitor->fetches->arena, fetch));
}

/* Takes the visit's wish off its queue, for the caller. */
static struct visit *hand_over(struct visit *visit)
{
    struct host *host = visit->host;
    struct wish **place = &host->first, *before = NULL;
    for (; *place != visit->wish; place = &before->next)
        before = *place;
    *place = visit->wish->next;
    if (host->last == visit->wish)
        host->last = before;
    return visit;
}

static struct pause pause_for(const struct visitor *visitor, const struct visit *visit)
{
    return (struct pause){ visit->host->robots.delay_ms, visit->for_robots ? 0 : visitor->delay_ms };
}

/* RFC 9309, 2.3.1: a file that is absent forbids nothing, and one that cannot be had forbids everything. */
static bool take_robots(struct visitor *visitor, struct visit *visit)
{
    const struct http_response *response = &visit->job.response;
    struct err *err = &visit->job.err;
    if (err->code == ERR_TOO_LARGE && response->location)
        err->code = ERR_NONE;
    if (!err->code && (response->status >= 500 || response->status == 429))
        err_set(err, ERR_DENIED,
                "%s/robots.txt answered with status %d, which forbids everything for now; try later",
                visit->host->origin, response->status);
    if (err->code) {
        stop_host(visitor, visit->host, err);
        return false;
    }
    if (response->status / 100 == 2)
        visit->host->robots = robots_parse(visitor->call->arena, response->body, ROBOTS_TOKEN);
    return visit->host->has_robots = true;
}

static bool robots_admit(struct visit *visit)
{
    const struct robots_rule *rule = robots_forbids(&visit->arena, &visit->host->robots, visit->target.path);
    return !rule || fail(&visit->job.err, ERR_DENIED,
                         "robots.txt forbids %s (Disallow: %.200s), and Telos does not go round that",
                         url_redact(&visit->arena, visit->target.url), rule->pattern.ptr);
}

static void look_in_cache(struct visitor *visitor, struct visit *visit, const char *url)
{
    bool secret = !visit->for_robots && (visit->target.user || !equal(url_redact(&visit->arena, url), url));
    /* What was read with leave to reach private addresses is not served to a call without it. */
    const char *scope =
        http_allows_private(visitor->http, &visit->arena, &visit->target) ? "private" : "public";
    if (!secret)
        visit->cached = cache_find(&visit->arena, scope, url);
    if (json_get_true(visitor->call->args, "fresh") && !visit->for_robots)
        visit->cached.fresh = false;
}

/* Whether the host's first wish can end without a request. */
static bool prepare(struct visitor *visitor, struct host *host)
{
    struct visit *visit = &host->visit;
    struct arena arena = visit->arena;
    arena_reset(&arena);
    *visit =
        (struct visit){ .arena = arena, .host = host, .wish = host->first, .for_robots = !host->has_robots };
    struct http_job *job = &visit->job;
    *job = (struct http_job){ .arena = &visit->arena,
                              .request = { visit->wish->url, .no_redirects = true },
                              .owner = visit };
    if (!target_parse(job->arena, visit->wish->url, &visit->target, NULL, &job->err) ||
        !robots_admit(visit) ||
        (visit->for_robots && !http_policy_admits(visitor->http, job->arena, visit->target.url, &job->err)))
        return true;
    if (visit->for_robots)
        job->request = (struct http_request){ format(job->arena, "%s/robots.txt", host->origin),
                                              .max_bytes = ROBOTS_MAX_BYTES, .cut_at_max = true };
    else if (visit->wish->sitemap)
        job->request.max_bytes = PAGE_MAX_UNPACKED_BYTES;
    look_in_cache(visitor, visit, visit->for_robots ? job->request.url : visit->target.url);
    if (!visit->cached.fresh)
        return false;
    job->response = visit->cached.response;
    note_fetches(visitor, visit);
    if (visit->for_robots)
        return !take_robots(visitor, visit) || prepare(visitor, host);
    if (!http_policy_admits(visitor->http, job->arena, visit->target.url, &job->err))
        job->response = (struct http_response){ 0 };
    return true;
}

static bool take_turn(struct visitor *visitor, struct visit *visit, int64_t *wait_ms)
{
    struct host *host = visit->host;
    bool follow_up = visit->for_robots || visit->wish->redirects;
    if (!pace_take_turn(host->origin, pause_for(visitor, visit), follow_up, wait_ms, &visit->job.err))
        return false;
    host->ready_ms = clock_steady_ms() + *wait_ms;
    return *wait_ms <= MAX(PACE_MAX_WAIT_MS, visitor->delay_ms) ||
           fail(&visit->job.err, ERR_DENIED,
                "%s asks for a pause (by Crawl-delay or Retry-After); try again in %s", host->origin,
                duration_to_text(&visit->arena, *wait_ms));
}

/* Starts the host's first wish, or ends it at once. */
static struct visit *advance(struct visitor *visitor, struct host *host)
{
    struct visit *visit = &host->visit;
    int64_t wait_ms = 0;
    if ((!visit->waiting || visit->wish != host->first) && prepare(visitor, host))
        return hand_over(visit);
    if (!take_turn(visitor, visit, &wait_ms)) {
        stop_host(visitor, host, &visit->job.err);
        return hand_over(visit);
    }
    if ((visit->waiting = wait_ms > 0))
        return NULL;
    struct strings headers = { 0 };
    strings_add(&visit->arena, &headers, ACCEPT);
    cache_add_conditions(&visit->arena, &visit->cached, &headers);
    visit->job.request.headers = headers.items;
    host->busy = true;
    visitor->active++;
    visitor->requests++;
    http_start(visitor->http, &visit->job);
    return NULL;
}

static bool is_cacheable(const struct visit *visit)
{
    int status = visit->job.response.status;
    return status == 200 || (status == 304 && visit->cached.found) ||
           (visit->for_robots && status / 100 == 4 && status != 429);
}

/* Deals with a response. NULL if its wish is to be tried again. */
static struct visit *settle(struct visitor *visitor, struct visit *visit)
{
    struct host *host = visit->host;
    struct http_response *response = &visit->job.response;
    struct err *err = &visit->job.err;
    host->busy = false;
    visitor->active--;
    bool challenged = !visit->for_robots && is_bot_check(&visit->arena, response);
    bool overloaded = !challenged && (response->status == 429 || response->status == 503);
    if (!err->code && !challenged && is_cacheable(visit))
        cache_update(&visit->arena, &visit->cached, response);
    note_fetches(visitor, visit);
    bool go_on = visit->for_robots && take_robots(visitor, visit);

    struct pause pause = pause_for(visitor, visit);
    int64_t asked_ms = overloaded ? http_retry_after_ms(response) : 0;
    pause.asked_ms = MAX(pause.asked_ms, asked_ms >= 0 ? asked_ms : SECOND_MS << visit->wish->retries);
    if (!pace_pause(host->origin, pause, err))
        return hand_over(visit);
    if (go_on || (overloaded && !err->code && visit->wish->retries++ < VISITOR_RETRIES))
        return NULL;
    if (!host->stopped && (challenged || overloaded)) {
        struct err why;
        err_set(&why, ERR_DENIED, challenged ? "%s answers with a bot check" : "%s keeps asking to slow down",
                host->origin);
        stop_host(visitor, host, &why);
    }
    return hand_over(visit);
}

struct visit *visitor_next(struct visitor *visitor)
{
    for (;;) {
        int64_t now_ms = clock_steady_ms(), wait_ms = SECOND_MS;
        bool late = visitor->deadline_ms && now_ms > visitor->deadline_ms, wanted = false;
        VEC_EACH (entry, &visitor->hosts.entries) {
            struct host *host = entry->value;
            if (late || !host->first || host->stopped || host->busy || visitor->active >= visitor->max_active)
                continue;
            struct visit *ended = host->ready_ms <= now_ms ? advance(visitor, host) : NULL;
            if (ended)
                return ended;
            wanted = true;
            wait_ms = host->busy ? wait_ms : MIN(wait_ms, host->ready_ms - now_ms);
        }
        if (!wanted && !visitor->active)
            return NULL;
        struct http_job *job = http_next(visitor->http, wait_ms);
        struct visit *ended = job ? settle(visitor, job->owner) : NULL;
        if (ended)
            return ended;
    }
}
