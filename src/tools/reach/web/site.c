/* `reach site`: a breadth-first crawl. */
#include <fcntl.h>

#include "base/system/file.h"
#include "formats/url.h"
#include "tools/reach/handlers.h"
#include "tools/reach/web/reading.h"

#define MAX_ROBOTS_SITEMAPS 3
#define MAX_SITEMAPS 50
#define MAX_LISTED 20 /* of addresses skipped, and of those not visited */
#define KNOWN_PER_PAGE 20
#define KNOWN_AT_LEAST 1000

struct crawl {
    struct call *call;
    struct visitor *visitor;
    struct map scope; /* hosts, with any port */
    struct map known; /* addresses */
    size_t budget, page_count, sitemap_count, skipped_count, overflow;
    struct json *pages, *skipped;
    int out_fd;
};

static struct str site_of(const struct target *target)
{
    return url_split(str_of(target->origin)).authority;
}

static bool remember(struct map *set, struct str key)
{
    return !map_find(set, key) && map_add(set, str_of(str_dup(set->arena, key)));
}

static bool is_media(struct arena *arena, const char *path)
{
    const char *extension = strrchr(str_lower(arena, (struct str){ path, strcspn(path, "?") }), '.');
    return extension &&
           among(extension + 1, "png jpg jpeg gif webp avif svg ico mp3 mp4 webm mov zip tgz exe dmg "
                                "iso woff woff2 ttf css");
}

/* A feed or a sitemap may lie on another host, though what it lists may not. */
static void discover(struct crawl *crawl, struct arena *arena, struct wish wish, bool is_feed)
{
    struct target target;
    if (!wish.url || !target_parse(arena, wish.url, &target, NULL, NULL) ||
        map_find(&crawl->known, str_of(target.url)))
        return;
    bool is_own_page = map_find(&crawl->scope, site_of(&target)) && !is_media(arena, target.path);
    if (wish.sitemap ? crawl->sitemap_count++ >= MAX_SITEMAPS : !is_feed && !is_own_page)
        return;
    wish.url = target.url;
    if (crawl->known.entries.count >= KNOWN_AT_LEAST + KNOWN_PER_PAGE * crawl->budget)
        crawl->overflow++;
    else if (visitor_add(crawl->visitor, &wish, is_feed, NULL))
        remember(&crawl->known, str_of(target.url));
}

static void discover_from(struct crawl *crawl, struct visit *visit, const struct page *page)
{
    struct arena *arena = &visit->arena;
    const struct metadata *metadata = &page->content.metadata;
    int depth = visit->wish->depth + 1;
    bool index = equal(page->kind, "index");
    const char *robots_tag = str_lower(arena, json_get_str(visit->job.response.headers, "x-robots-tag"));
    if (depth > arg_int(crawl->call, "depth"))
        return;
    JSON_EACH (entry, page->list) {
        const char *url = json_is(entry, JSON_OBJECT) ? json_get_cstr(entry, "link") : json_cstr(entry);
        discover(crawl, arena, (struct wish){ .url = url, .depth = depth - index, .sitemap = index }, false);
    }
    struct str lines = visit->wish->sitemap && equal(page->kind, "text") ? page->text : STR("");
    for (struct str line; str_next_line(&lines, &line);)
        discover(crawl, arena, (struct wish){ str_dup(arena, line), depth }, false);
    if (page->content.document.root && !metadata->nofollow && !strstr(robots_tag, "nofollow")) {
        LIST_EACH (url, html_links(arena, &page->content.document, metadata->base, true).items)
            discover(crawl, arena, (struct wish){ url, depth }, false);
        /* Later pages mostly offer the feeds of their own comments. */
        for (size_t i = 0; depth == 1 && i < MIN(metadata->feeds.count, 2); i++)
            discover(crawl, arena, (struct wish){ metadata->feeds.items[i] }, true);
    }
    const struct strings *sitemaps = &visit->host->robots.sitemaps;
    for (size_t i = 0; depth == 1 && i < MIN(sitemaps->count, MAX_ROBOTS_SITEMAPS); i++) {
        const char *url = url_resolve(arena, visit->target.url, str_of(sitemaps->items[i]));
        discover(crawl, arena, (struct wish){ url, .sitemap = true }, false);
    }
}

static void skip(struct crawl *crawl, struct visit *visit, const char *reason)
{
    if (crawl->skipped_count++ >= MAX_LISTED)
        return;
    struct json *entry = json_push_object(crawl->skipped);
    json_set_cstr(entry, "url", url_redact(&visit->arena, visit->wish->url));
    json_set_cstr(entry, "reason", reason);
}

static void follow(struct crawl *crawl, struct visit *visit)
{
    struct target target;
    struct err err;
    if (!target_parse(&visit->arena, visit->job.response.location, &target, NULL, &err)) {
        skip(crawl, visit, err.message);
        return;
    }
    if (visit->wish->start)
        remember(&crawl->scope, site_of(&target));
    if (visit->wish->depth && !map_find(&crawl->scope, site_of(&target)))
        skip(crawl, visit, "it redirects to another site");
    else if (!remember(&crawl->known, str_of(target.url)))
        skip(crawl, visit, "it redirects to an address that the crawl already knows");
    else if (!visitor_follow(crawl->visitor, visit, &err))
        skip(crawl, visit, err.message);
}

static bool add_page(struct crawl *crawl, struct visit *visit, const struct page *page, struct err *err)
{
    struct json *entry = crawl->out_fd < 0 ? json_push_object(crawl->pages) : json_new_object(&visit->arena);
    visit_describe(visit, entry);
    json_set_int(entry, "depth", visit->wish->depth);
    if (!page_describe(page, 0, (size_t)arg_int(crawl->call, "max_chars"), entry, err))
        return false;
    json_set_cstr(entry, "receipt_id", json_get_cstr(json_at(visit->job.response.fetches, 0), "receipt_id"));
    call_progress(crawl->call, (int64_t)++crawl->page_count, (int64_t)crawl->budget,
                  json_get_cstr(entry, "url"));
    if (crawl->out_fd < 0)
        return true;
    mark_untrusted(entry);
    return fd_write_all(crawl->out_fd, json_line(&visit->arena, entry)) ||
           fail_errno(err, "cannot write %s", arg_text(crawl->call, "out"));
}

static bool take_visit(struct crawl *crawl, struct visit *visit, struct err *first_fault, struct err *err)
{
    struct page page;
    struct err fault;
    if (visit_redirects(visit)) {
        follow(crawl, visit);
        return true;
    }
    if (!visit_read(visit, crawl->call, NULL, &page, &fault)) {
        skip(crawl, visit, fault.message);
        if (!first_fault->code)
            *first_fault = fault;
        return true;
    }
    discover_from(crawl, visit, &page);
    return visit->wish->sitemap || add_page(crawl, visit, &page, err);
}

static bool add_starts(struct crawl *crawl, struct err *err)
{
    struct call *call = crawl->call;
    struct json *starts = json_set_array(call->result, "start");
    LIST_EACH (typed, arg_list(call, "url").items) {
        struct wish wish = { address_as_typed(call->arena, typed), .start = true };
        struct target target;
        if (!target_parse(call->arena, wish.url, &target, NULL, err))
            return false;
        json_push_cstr(starts, url_redact(call->arena, target.url));
        remember(&crawl->scope, site_of(&target));
        if (remember(&crawl->known, str_of(target.url)) && !visitor_add(crawl->visitor, &wish, false, err))
            return false;
    }
    return true;
}

static void report_rest(struct crawl *crawl)
{
    struct call *call = crawl->call;
    struct json *unvisited = json_set_array(call->result, "unvisited"),
                *stopped = json_set_array(call->result, "stopped");
    size_t count = crawl->overflow;
    VEC_EACH (entry, &crawl->visitor->hosts.entries) {
        const struct host *host = entry->value;
        for (const struct wish *wish = host->first; wish; wish = wish->next)
            if (count++ < crawl->overflow + MAX_LISTED)
                json_push_cstr(unvisited, url_redact(call->arena, wish->url));
        if (host->stopped)
            json_push_cstr(stopped, host->stopped->message);
        else if (host->first && crawl->page_count < crawl->budget)
            json_push_cstr(stopped,
                           format(call->arena,
                                  "the time ran out for %s, whose Crawl-delay is %g s; raise max_seconds",
                                  host->origin, (double)host->robots.delay_ms / SECOND_MS));
    }
    if (count && crawl->page_count == crawl->budget)
        json_push_cstr(stopped, format(call->arena, "the budget of %zu pages is used up", crawl->budget));
    json_set_size(call->result, "unvisited_count", count);
    json_set(call->result, "skipped", crawl->skipped);
    json_set_size(call->result, "skipped_count", crawl->skipped_count);
    json_set_size(call->result, "page_count", crawl->page_count);
    json_set_size(call->result, "requests", crawl->visitor->requests);
}

static bool open_out(const char *path, int *fd, struct err *err)
{
    return !path || (*fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0 ||
           fail_errno(err, "cannot make %s as a new file", path);
}

bool reach_site_run(struct call *call, struct err *err)
{
    AUTO(visitor_close) struct visitor visitor = { 0 };
    AUTO(fd_close) int out_fd = -1;
    struct crawl crawl = { .call = call,
                           .visitor = &visitor,
                           .scope = { call->arena },
                           .known = { call->arena },
                           .budget = (size_t)arg_int(call, "pages"),
                           .skipped = json_new_array(call->arena) };
    mark_untrusted(call->result);
    if (!visitor_open(call, "reach.site", &visitor, err) || !add_starts(&crawl, err) ||
        !open_out(arg_text(call, "out"), &out_fd, err))
        return false;
    crawl.out_fd = out_fd;
    json_set_int(call->result, "depth", arg_int(call, "depth"));
    json_set_size(call->result, "page_budget", crawl.budget);
    json_set_optional(call->result, "out", arg_text(call, "out"));
    crawl.pages = json_set_array(call->result, "pages");
    int64_t usual_ms = MINUTE_MS + (int64_t)crawl.budget * (visitor.delay_ms + SECOND_MS);
    visitor.deadline_ms =
        clock_steady_ms() +
        (arg_given(call, "max_seconds") ? arg_int(call, "max_seconds") * SECOND_MS : usual_ms);

    struct err first_fault = { 0 };
    while (crawl.page_count < crawl.budget) {
        visitor.max_active = MIN(crawl.budget - crawl.page_count, VISITOR_MAX_HOSTS_AT_ONCE);
        struct visit *visit = visitor_next(&visitor);
        if (!visit)
            break;
        if (!take_visit(&crawl, visit, &first_fault, err))
            return false;
    }
    if (!crawl.page_count && first_fault.code)
        return fail(err, first_fault.code, "%s", first_fault.message);
    const struct json *skipped = json_at(crawl.skipped, 0);
    if (!crawl.page_count && skipped)
        return fail(err, ERR_INPUT, "cannot read %s: %s", json_get_cstr(skipped, "url"),
                    json_get_cstr(skipped, "reason"));
    report_rest(&crawl);
    return true;
}
