/* From a service's reply to a bounded result. */
#include <inttypes.h>

#include "base/system/dirs.h"
#include "base/text/text.h"
#include "formats/html/content.h"
#include "formats/html/markdown.h"
#include "formats/url.h"
#include "tools/reach/api/exchange.h"

#define MAX_TEXT_BYTES 4000
#define MIN_TEXT_BYTES 500
#define ALL_TEXT_BYTES 40000 /* what the texts of a list share, unless that leaves each too little */
#define X_MAX_POST_BYTES 100000
#define X_USD_PER_READ 0.005

static struct json *pick(struct arena *arena, const struct json *item, const char *fields, size_t text_bytes)
{
    if (!fields)
        return json_copy(arena, item);
    if (json_get_cstr(item, "kind") && json_get(item, "data"))
        item = json_get(item, "data"); /* Reddit's wrapper */
    struct json *picked = json_new_object(arena);
    for (struct str rest = str_of(fields), path, name; str_next_word(&rest, &path);) {
        bool html = str_ends(path, STR(":html"));
        path.len -= html ? strlen(":html") : 0;
        name = path;
        if (str_contains(path, STR("=")))
            str_next(&path, '=', &name);
        const struct json *value = json_path(item, str_dup(arena, path));
        struct str text = json_str(value);
        if (html && text.len)
            text = html_fragment(arena, text, &(struct content_options){ 0 });
        if (json_cstr(value))
            value = json_new_cstr(
                arena, text_shorten(arena, text, url_is_http(text.ptr) ? MAX_TEXT_BYTES : text_bytes));
        if (json_present(value))
            json_set(picked, str_dup(arena, name), value);
    }
    return picked;
}

static void flatten_hn(struct json *list, struct json *item, int depth)
{
    if (!json_is(item, JSON_OBJECT))
        return;
    json_set_int(json_push(list, item), "depth", depth);
    JSON_EACH (child, json_get(item, "children"))
        flatten_hn(list, child, depth + 1);
}

/* Gives the number of comments that Reddit left out. */
static int64_t flatten_reddit(struct json *list, const struct json *listing, int depth)
{
    int64_t omitted = 0;
    JSON_EACH (child, json_path(listing, "data.children")) {
        struct json *data = json_get(child, "data");
        if (equal(json_get_cstr(child, "kind"), "t1") && json_is(data, JSON_OBJECT)) {
            json_set_int(json_push(list, data), "depth", depth);
            omitted += flatten_reddit(list, json_get(data, "replies"), depth + 1);
        } else {
            omitted += MIN(MAX(json_get_int(data, "count", 0), 0), INT32_MAX);
        }
    }
    return omitted;
}

/* The post is the quotation's paragraph, and its date the last link. */
static void unpack_embed(const struct exchange *exchange)
{
    struct arena *arena = exchange->call->arena;
    struct json *reply = exchange->reply;
    struct document document;
    if (!json_get(reply, "html") || !html_parse(arena, json_get_str(reply, "html"), 0, &document, NULL))
        return;
    const struct node *paragraph = node_find(document.body, TAG_P);
    if (paragraph)
        json_set_str(reply, "text", html_render(arena, paragraph, &(struct rendering){ .plain = true }));
    NODE_EACH (node, document.body)
        if (node->tag == TAG_A && !node_closest(node, TAG_P))
            json_set_str(reply, "date", node_text(arena, node));
    struct str path = str_from(url_split(str_of(exchange->query)).path, 1), user = { 0 };
    str_next(&path, '/', &user);
    json_set_str(reply, "username", user);
    json_set_str(reply, "id", str_from(path, strlen("status/")));
}

/* The `text` of a post of more than 280 characters is cut. */
static void take_whole_posts(const struct json *posts, size_t text_bytes)
{
    JSON_EACH (post, posts) {
        if (json_cstr(json_path(post, "note_tweet.text"))) {
            json_set_cstr(
                post, "text",
                text_shorten(post->arena, json_str(json_path(post, "note_tweet.text")), text_bytes));
            json_remove(post, "note_tweet");
        }
    }
}

static void add_cost(struct json *result, size_t reads)
{
    double price = X_USD_PER_READ;
    if (!str_to_real(str_of(env_value("X_API_COST_PER_READ_USD")), &price))
        price = X_USD_PER_READ;
    struct json *cost = json_set_object(result, "cost");
    json_set_size(cost, "reads", reads);
    json_set_real(cost, "usd_per_read", price);
    json_set_real(cost, "usd_estimate", price * (double)reads);
}

static const struct json *list_of(const struct exchange *exchange)
{
    const struct operation *operation = exchange->operation;
    struct json *result = exchange->call->result, *reply = exchange->reply,
                *list = json_new_array(result->arena);
    if (operation->shape == SHAPE_HN_THREAD) {
        flatten_hn(list, reply, 0);
    } else if (operation->shape == SHAPE_REDDIT_THREAD) {
        const struct json *post = json_at(json_path(json_at(reply, 0), "data.children"), 0);
        int64_t omitted = flatten_reddit(list, json_at(reply, 1), 0);
        json_set(result, "post", pick(result->arena, post, REDDIT_POST_FIELDS, MAX_TEXT_BYTES));
        if (omitted)
            json_set_cstr(
                result, "note",
                format(result->arena, "Reddit left out %s.", text_count(result->arena, omitted, "comment")));
    } else {
        struct json *found = *operation->items ? json_path(reply, operation->items) : reply;
        if (json_is(found, JSON_ARRAY))
            return found;
        if (json_present(found))
            json_push(list, found);
    }
    return list;
}

/* Only the page number and cursor of the link are kept, so a page token can never name another resource. */
static const char *next_from_link(struct arena *arena, struct str links)
{
    size_t end = str_find(links, STR(">; rel=\"next\""));
    if (end == STR_NOT_FOUND)
        return NULL;
    struct str before = str_slice(links, 0, end), page = { 0 }, after = { 0 };
    while (str_contains(before, STR("<")))
        before = str_from(before, str_find(before, STR("<")) + 1);
    for (struct str query = url_split(before).query, pair; str_next(&query, '&', &pair);) {
        if (str_skip(&pair, STR("page=")))
            page = pair;
        else if (str_skip(&pair, STR("after=")))
            after = pair;
    }
    return format(arena, "%.*s%s%.*s", STR_ARG(page), after.len ? ":" : "", STR_ARG(after));
}

static const char *next_page(const struct exchange *exchange, size_t shown, size_t count)
{
    struct arena *arena = exchange->call->arena;
    const struct operation *operation = exchange->operation;
    const struct json *more = operation->more ? json_path(exchange->reply, operation->more) : NULL;
    int64_t next = exchange->position + (operation->paging == PAGING_NUMBER ? 1 : (int64_t)shown);
    int64_t end = operation->paging == PAGING_LOCAL ? (int64_t)count
                  : json_true(more)                 ? INT64_MAX
                                                    : json_int(more, 0);
    if (operation->paging == PAGING_LINK)
        return next_from_link(arena, json_get_str(exchange->response.headers, "link"));
    if (operation->paging == PAGING_CURSOR)
        return json_is(more, JSON_INT) ? format(arena, "%" PRId64, json_int(more, 0)) : json_cstr(more);
    return shown && next < end ? format(arena, "%" PRId64, next) : NULL;
}

/* arXiv passes over an unknown id in silence. */
static void note_missing_papers(const struct exchange *exchange, const struct json *list)
{
    struct arena *arena = exchange->call->arena;
    struct strings missing = { 0 };
    for (struct str rest = str_of(exchange->query), id; str_next(&rest, ',', &id);) {
        bool found = false;
        JSON_EACH (paper, list)
            found = found || str_contains(json_get_str(paper, "id"), id);
        if (!found)
            strings_add(arena, &missing, str_dup(arena, id));
    }
    if (missing.count)
        json_set_cstr(exchange->call->result, "note",
                      format(arena, "arXiv has no %s.", list_join(arena, missing.items, ", ")));
}

static void answer_list(const struct exchange *exchange)
{
    const struct operation *operation = exchange->operation;
    struct json *result = exchange->call->result;
    const struct json *list = list_of(exchange);
    struct json *data = json_set_array(result, "data");
    size_t count = json_count(list), first = 0, end = count;
    if (operation->paging == PAGING_LOCAL) {
        first = MIN((size_t)exchange->position, count);
        end = MIN(first + (size_t)exchange->limit, count);
    }
    size_t text_bytes = MIN(MAX(ALL_TEXT_BYTES / MAX(end - first, 1), MIN_TEXT_BYTES), MAX_TEXT_BYTES);
    if (operation->shape == SHAPE_X_POSTS)
        take_whole_posts(list, count > 1 ? text_bytes : X_MAX_POST_BYTES);
    for (size_t i = first; i < end; i++)
        json_push(data, pick(result->arena, json_at(list, i), operation->fields, text_bytes));
    json_set_optional(result, "next_page", next_page(exchange, end - first, count));
    if (json_get_true(exchange->reply, "incomplete_results"))
        json_set_cstr(result, "note", "The service stopped its search early, so results may be missing.");
    else if (first == end)
        json_set_cstr(result, "note", "Nothing was found.");
    if (operation->shape == SHAPE_X_POSTS)
        add_cost(result, count);
    if (equal(operation->name, "papers"))
        note_missing_papers(exchange, list);
}

bool exchange_answer(struct exchange *exchange, struct err *err)
{
    const struct operation *operation = exchange->operation;
    if (!json_present(exchange->reply))
        return fail(err, ERR_NOT_FOUND, "%s has no %s %s", exchange->channel->name, operation->name,
                    exchange->query);
    if (operation->shape == SHAPE_X_EMBED)
        unpack_embed(exchange);
    if (operation->items)
        answer_list(exchange);
    else
        json_set(exchange->call->result, "data",
                 pick(exchange->call->arena, exchange->reply, operation->fields, MAX_TEXT_BYTES));
    return true;
}
