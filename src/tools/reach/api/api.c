/* `reach api`, and `reach reddit` and `reach x`, which choose one of its operations. */
#include <inttypes.h>

#include "base/text/encoding.h"
#include "base/text/regex.h"
#include "formats/url.h"
#include "tools/reach/api/exchange.h"
#include "tools/reach/handlers.h"

#define MAX_QUERY_BYTES (4 * KIB)

static bool find_channel(struct exchange *exchange, const char *id, struct err *err)
{
    struct strings ids = { 0 };
    for (const struct operation *operation = operations; operation->name; operation++)
        strings_add(exchange->call->arena, &ids, operation->channel);
    strings_sort_unique(&ids);
    exchange->channel = channel_find(id);
    if (exchange->channel && exchange->channel->needs_person)
        return fail(err, ERR_USAGE, "%s has no API: read the page in your own browser with native-control",
                    id);
    if (!exchange->channel || list_index(ids.items, exchange->channel->id) < 0)
        return fail(err, ERR_USAGE,
                    "there is no API channel '%s'; there are %s. `reach fetch` reads any page", id,
                    list_join(exchange->call->arena, ids.items, ", "));
    return true;
}

static bool find_operation(struct exchange *exchange, const char *name, struct err *err)
{
    struct buf known = { exchange->call->arena };
    for (const struct operation *operation = operations; operation->name; operation++) {
        if (!equal(operation->channel, exchange->channel->id))
            continue;
        if (str_eq_nocase(str_of(operation->name), str_of(name))) {
            exchange->operation = operation;
            return true;
        }
        buf_printf(&known, "%s%s", known.len ? ", " : "", operation->name);
        if (operation->input)
            buf_printf(&known, " <%s>", operation->input);
    }
    return fail(err, ERR_USAGE, "choose an operation of %s: %s", exchange->channel->id, buf_cstr(&known));
}

static bool take_query(struct exchange *exchange, const char *given, struct err *err)
{
    struct arena *arena = exchange->call->arena;
    const struct operation *operation = exchange->operation;
    struct str query = str_trim(str_of(given));
    struct regex *pattern = operation->pattern ? regex_literal(arena, operation->pattern) : NULL;
    bool dots = str_eq(query, STR(".")) || str_eq(query, STR(".."));
    if (query.len > MAX_QUERY_BYTES)
        return fail(err, ERR_TOO_LARGE, "a query may have %zu KiB", MAX_QUERY_BYTES / KIB);
    if (operation->input && (!query.len || dots || (pattern && !regex_find(pattern, query, 0))))
        return fail(err, ERR_USAGE, "%s %s takes <%s> as its query", operation->channel, operation->name,
                    operation->input);
    exchange->query =
        str_dup(arena, pattern && regex_group(pattern, 1).ptr ? regex_group(pattern, 1) : query);
    return true;
}

static bool take_paging(struct exchange *exchange, struct err *err)
{
    const struct operation *operation = exchange->operation;
    int64_t wanted = arg_given(exchange->call, "limit") ? arg_int(exchange->call, "limit") : operation->limit;
    exchange->limit = MAX(MIN(wanted, operation->max_limit), operation->min_limit);
    exchange->page = arg_text(exchange->call, "page");
    bool counted = operation->paging != PAGING_CURSOR && operation->paging != PAGING_LINK;
    if (exchange->page && operation->paging == PAGING_NONE)
        return fail(err, ERR_USAGE, "%s %s has no pages", operation->channel, operation->name);
    if (exchange->page && counted &&
        (!str_to_int(str_of(exchange->page), &exchange->position) || exchange->position < 0 ||
         exchange->position > INT32_MAX))
        return fail(err, ERR_USAGE, "page takes the next_page of an earlier result");
    return true;
}

static const char *value_of(const struct exchange *exchange, const char *name)
{
    struct arena *arena = exchange->call->arena;
    struct str query = str_of(exchange->query);
    if (equal(name, "limit"))
        return format(arena, "%" PRId64, exchange->limit);
    if (equal(name, "path"))
        return exchange->query;
    /* GitHub refuses a search that does not choose between issues and pull requests. */
    if (equal(name, "issue_query")) {
        bool chooses = regex_find(
            regex_literal(arena, "(?i)(?:^|[\\s(])(?:is|type):(?:issue|pr|pull-request)\\b"), query, 0);
        return percent_encode(arena, chooses ? query : str_of(format(arena, "%s is:issue", exchange->query)));
    }
    if (equal(name, "title"))
        return percent_encode(arena, str_of(str_replace(arena, query, STR(" "), STR("_"))));
    return percent_encode(arena, equal(name, "query") ? query : json_get_str(exchange->call->args, name));
}

static void add_param(struct buf *path, struct str name, struct str value)
{
    if (value.len)
        buf_printf(path, "%c%.*s=%.*s", str_contains(buf_str(path), STR("?")) ? '&' : '?', STR_ARG(name),
                   STR_ARG(value));
}

/* A parameter whose value is empty is left out. */
static const char *path_of(const struct exchange *exchange)
{
    struct arena *arena = exchange->call->arena;
    const struct operation *operation = exchange->operation;
    struct buf filled = { arena }, path = { arena };
    for (struct str rest = str_of(operation->path), literal, name; str_next(&rest, '{', &literal);) {
        buf_add(&filled, literal);
        if (str_next(&rest, '}', &name))
            buf_puts(&filled, value_of(exchange, str_dup(arena, name)));
    }
    struct url parts = url_split(buf_str(&filled));
    buf_add(&path, parts.path);
    for (struct str pair, name; str_next(&parts.query, '&', &pair) && str_next(&pair, '=', &name);)
        add_param(&path, name, pair);

    struct str page = str_of(exchange->page), number = { 0 };
    if (operation->page_param)
        add_param(&path, str_of(operation->page_param), str_of(percent_encode(arena, page)));
    if (operation->paging == PAGING_LINK && str_next(&page, ':', &number)) {
        add_param(&path, STR("page"), str_of(percent_encode(arena, number)));
        add_param(&path, STR("after"), str_of(percent_encode(arena, percent_decode(arena, page))));
    }
    return buf_cstr(&path);
}

/* X lists a user's posts only by the user's number. */
static bool look_up_x_user(struct exchange *exchange, struct err *err)
{
    const char *path = format(exchange->call->arena, "/users/by/username/%s", exchange->query);
    if (!exchange_ask(exchange, "x-api", path, (struct str){ 0 }, err))
        return false;
    const char *id = json_cstr(json_path(exchange->reply, "data.id"));
    if (!id)
        return fail(err, ERR_NOT_FOUND, "X has no user %s", exchange->query);
    exchange->query = id;
    return true;
}

static bool run_operation(struct call *call, const char *channel, const char *name, const char *query,
                          struct err *err)
{
    AUTO(http_close) struct http *http = NULL;
    struct exchange exchange = { call, .fetches = json_new_array(call->arena) };
    if (!find_channel(&exchange, channel, err) || !find_operation(&exchange, name, err) ||
        !take_query(&exchange, query, err) || !take_paging(&exchange, err) ||
        !http_open(call, "reach.api", &http, err))
        return false;
    exchange.http = http;
    const struct operation *operation = exchange.operation;
    json_set_cstr(call->result, "channel", operation->channel);
    json_set_cstr(call->result, "op", operation->name);
    mark_untrusted(call->result);
    if (!exchange_sign_in(&exchange, err) ||
        (equal(operation->name, "timeline") && !look_up_x_user(&exchange, err)) ||
        !exchange_ask(&exchange, operation->base ? operation->base : operation->channel, path_of(&exchange),
                      (struct str){ 0 }, err) ||
        !exchange_answer(&exchange, err))
        return false;
    json_set(call->result, "fetches", exchange.fetches);
    return true;
}

/* Which one of the arguments was given. */
static bool only_one_of(const struct call *call, const char *const *names, int *which, struct err *err)
{
    int count = 0;
    LIST_EACH (name, names) {
        count += arg_given(call, name);
        *which = arg_given(call, name) ? list_index(names, name) : *which;
    }
    return count == 1 || fail(err, ERR_USAGE, "give exactly one of %s", list_join(call->arena, names, ", "));
}

bool reach_api_run(struct call *call, struct err *err)
{
    const char *query = NULL;
    LIST_EACH (name, LIST("query", "q", "id", "repo", "title"))
        query = query ? query : arg_text(call, name);
    return run_operation(call, arg_text(call, "channel"), arg_text(call, "op"), query, err);
}

bool reach_reddit_run(struct call *call, struct err *err)
{
    const char *const *inputs = LIST("subreddit", "id", "query");
    const char *const *names = LIST(arg_text(call, "sort"), "comments", "search");
    int which = 0;
    if (!only_one_of(call, inputs, &which, err) ||
        !run_operation(call, "reddit", names[which], arg_text(call, inputs[which]), err))
        return false;
    json_set(call->result, arg_given(call, "id") ? "comments" : "posts", json_get(call->result, "data"));
    json_remove(call->result, "data");
    return true;
}

bool reach_x_run(struct call *call, struct err *err)
{
    const char *const *inputs = LIST("url", "id", "query", "user");
    const char *const *names = LIST("post", "post", "search", "timeline");
    int which = 0;
    return only_one_of(call, inputs, &which, err) &&
           run_operation(call, which ? "x-api" : "x-oembed", names[which], arg_text(call, inputs[which]),
                         err);
}
