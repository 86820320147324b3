/* Requests to a service: credentials, rate limits and errors. */
#include "base/system/dirs.h"
#include "base/text/encoding.h"
#include "base/text/text.h"
#include "formats/yaml.h"
#include "secrets/redact.h"
#include "tools/reach/api/exchange.h"
#include "tools/reach/formats/feed.h"
#include "tools/reach/formats/xml.h"
#include "tools/reach/net/pace.h"

#define RETRIES 2
#define MAX_WAIT_MS (20 * SECOND_MS)
#define ABSTRACT_BYTES 4000
#define EPOCH_FROM_SECONDS 1e9 /* a reset above this is a time, and below it a wait */

static bool find_base(const struct exchange *exchange, const char *name, const char **base, bool *owner_named,
                      struct err *err)
{
    const struct json *bases = policy_setting(http_policy(exchange->http), "reach.bases");
    JSON_EACH_MEMBER (member, bases)
        if (!default_base(member->key.ptr))
            return fail(err, ERR_INPUT, "policy.yml: reach.bases has no '%s'; docs/reach.md lists the names",
                        member->key.ptr);
    const char *own = yaml_text(json_get(bases, name)),
               *lang = json_get_or(exchange->call->args, "lang", "en");
    if (!*lang || lang[strspn(lang, "abcdefghijklmnopqrstuvwxyz-")])
        return fail(err, ERR_USAGE, "--lang takes a code such as de");
    struct str address = str_of(own ? own : default_base(name));
    address.len -= str_ends(address, STR("/"));
    *base = str_replace(exchange->call->arena, address, STR("{lang}"), str_of(lang));
    *owner_named = own;
    return true;
}

static bool header_number(const struct http_response *response, const char *name, double *number)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    LIST_EACH (prefix, LIST("x-ratelimit-", "x-rate-limit-")) {
        struct str list = json_get_str(response->headers, format(&scratch, "%s%s", prefix, name)), first;
        if (str_next(&list, ',', &first) && str_to_real(str_trim(first), number))
            return true;
    }
    return false;
}

/* How long the service asks us to stay away, or -1. */
static int64_t asked_pause_ms(const struct http_response *response)
{
    double remaining = 0, reset = 0;
    if (http_retry_after_ms(response) >= 0)
        return MIN(http_retry_after_ms(response), DAY_MS);
    if (!header_number(response, "remaining", &remaining) || remaining >= 1 ||
        !header_number(response, "reset", &reset))
        return -1;
    double wait_ms = reset * SECOND_MS - (reset > EPOCH_FROM_SECONDS ? (double)clock_now_ms() : 0);
    return (int64_t)MIN(MAX(wait_ms, 0), (double)DAY_MS);
}

static bool await_turn(const struct exchange *exchange, const char *bucket, struct err *err)
{
    for (int64_t wait_ms = 0;; clock_sleep_us(wait_ms * 1000)) {
        if (!pace_take_turn(bucket, (struct pause){ exchange->channel->spacing_ms }, false, &wait_ms, err))
            return false;
        if (!wait_ms)
            return true;
        if (wait_ms > MAX_WAIT_MS)
            return fail(err, ERR_UNAVAILABLE, "%s's rate limit is reached; try again in %s",
                        exchange->channel->name, duration_to_text(exchange->call->arena, wait_ms));
    }
}

static bool send_paced(struct exchange *exchange, const char *bucket, const struct http_request *request,
                       struct err *err)
{
    struct http_response *response = &exchange->response;
    for (int attempt = 0;; attempt++) {
        if (!await_turn(exchange, bucket, err) ||
            !http_fetch(exchange->http, exchange->call->arena, request, response, err))
            return false;
        JSON_EACH (fetch, response->fetches)
            json_push(exchange->fetches, fetch);
        int64_t pause_ms = asked_pause_ms(response);
        bool said =
            response->status == 403 && (pause_ms >= 0 || str_contains(response->body, STR("rate limit")));
        bool limited = said || response->status == 429 || response->status == 503;
        if (limited && pause_ms < 0) /* GitHub asks for a minute where it names no time */
            pause_ms = equal(exchange->channel->id, "github") && response->status != 503
                           ? MINUTE_MS
                           : SECOND_MS << attempt;
        if (!pace_pause(bucket, (struct pause){ pause_ms }, err))
            return false;
        if (!limited || attempt == RETRIES)
            return true;
    }
}

static struct json *parse_atom(struct arena *arena, struct str body)
{
    const struct node *root = NULL;
    struct json *feed = xml_parse(arena, body, &root, NULL)
                            ? feed_from_xml(arena, root, &(struct feed_options){ NULL, ABSTRACT_BYTES })
                            : NULL;
    int64_t total = 0;
    if (feed && str_to_int(str_of(xml_child_text(arena, root, "opensearch:totalResults")), &total))
        json_set_int(feed, "total", total);
    const struct json *first = json_at(json_get(feed, "items"), 0);
    if (str_contains(json_get_str(first, "id"), STR("/api/errors")))
        json_set(feed, "error", json_get(first, "summary"));
    return feed;
}

static const char *message_of(const struct json *value)
{
    LIST_EACH (path, LIST("error.message", "error.info", "error.detail", "reason", "message", "detail",
                          "error", "code"))
        if (json_cstr(json_path(value, path)))
            return json_cstr(json_path(value, path));
    return NULL;
}

static const char *hint_for(const struct exchange *exchange)
{
    const struct channel *channel = exchange->channel;
    int status = exchange->response.status;
    if (status == 401 && (channel->needs || channel->secret))
        return format(exchange->call->arena, "; check %s", channel->needs ? channel->needs : channel->secret);
    return status == 404 ? "; it does not exist, or is private" : "";
}

static bool check_reply(const struct exchange *exchange, struct err *err)
{
    struct arena *arena = exchange->call->arena;
    const struct json *reply = exchange->reply, *first_error = json_at(json_get(reply, "errors"), 0);
    int status = exchange->response.status;
    bool says_error = json_present(json_get(reply, "error")) || (first_error && !json_get(reply, "data"));
    if (status / 100 == 2 && !says_error)
        return reply || fail(err, ERR_INPUT, "%s answered with something other than its usual data",
                             exchange->channel->name);
    struct buf said = { arena };
    if (message_of(reply))
        buf_printf(&said, ": %s", message_of(reply));
    if (message_of(first_error))
        buf_printf(&said, ": %s %s", message_of(first_error), json_get_or(first_error, "field", ""));
    return fail(err,
                status == 404                    ? ERR_NOT_FOUND
                : status == 401 || status == 403 ? ERR_DENIED
                                                 : ERR_IO,
                "%s answered with status %d%s%s", exchange->channel->name, status,
                text_shorten(arena, str_trim(buf_str(&said)), 500), hint_for(exchange));
}

bool exchange_ask(struct exchange *exchange, const char *base_name, const char *path, struct str post,
                  struct err *err)
{
    struct arena *arena = exchange->call->arena;
    struct http_request request = { .headers = exchange->headers.items,
                                    .credentials = exchange->credentials.items,
                                    .post = post };
    const char *base = NULL;
    if (!find_base(exchange, base_name, &base, &request.owner_named, err))
        return false;
    request.url = format(arena, "%s%s", base, path);
    /* Search has limits of its own, and so has a caller with credentials. */
    const char *bucket =
        format(arena, "%s %d %zu", base, starts_with(path, "/search/"), exchange->credentials.count);
    if (!send_paced(exchange, bucket, &request, err))
        return false;
    struct str body = exchange->response.body;
    LIST_EACH (secret, exchange->response.status / 100 == 2 ? NULL : exchange->secrets.items)
        body = str_of(str_replace(arena, body, str_of(secret), STR(REDACTED)));
    if (exchange->operation->shape == SHAPE_ATOM)
        exchange->reply = parse_atom(arena, body);
    else if (!json_parse(arena, body, &exchange->reply, NULL))
        exchange->reply = NULL;
    return check_reply(exchange, err);
}

static void use_credential(struct exchange *exchange, const char *header, struct str secret)
{
    struct arena *arena = exchange->call->arena;
    strings_add(arena, &exchange->secrets, str_dup(arena, str_trim(secret)));
    exchange->credentials = (struct strings){ 0 };
    strings_add(arena, &exchange->credentials, format(arena, "%s%.*s", header, STR_ARG(str_trim(secret))));
}

/* The token is asked for anew in each call, so that none is ever stored. */
static bool sign_in_to_reddit(struct exchange *exchange, struct err *err)
{
    struct arena *arena = exchange->call->arena;
    const char *id = env_value("REDDIT_CLIENT_ID"), *user = env_value("REDDIT_USERNAME");
    const char *agent = env_value("REDDIT_USER_AGENT");
    if (!agent)
        agent = format(arena, "cli:telos-reach:" TELOS_VERSION "%s",
                       user ? format(arena, " (by /u/%s)", user) : "");
    strings_add(arena, &exchange->headers, format(arena, "User-Agent: %s", agent));
    strings_add(arena, &exchange->secrets, env_value("REDDIT_CLIENT_SECRET"));
    const char *pair = format(arena, "%s:%s", id, env_value("REDDIT_CLIENT_SECRET"));
    use_credential(exchange, "Authorization: Basic ", str_of(base64_encode(arena, str_of(pair), BASE64)));
    if (!exchange_ask(exchange, "reddit-auth", "/api/v1/access_token", STR("grant_type=client_credentials"),
                      err))
        return false;
    struct str token = json_get_str(exchange->reply, "access_token");
    if (!str_trim(token).len)
        return fail(err, ERR_DENIED, "Reddit gave no token; check %s", exchange->channel->needs);
    use_credential(exchange, "Authorization: Bearer ", token);
    return true;
}

bool exchange_sign_in(struct exchange *exchange, struct err *err)
{
    const struct channel *channel = exchange->channel;
    struct arena *arena = exchange->call->arena;
    struct strings missing = channel_missing(arena, channel);
    bool reddit = equal(channel->id, "reddit");
    if (missing.count)
        return fail(
            err, ERR_UNAVAILABLE, "%s needs %s in the environment%s", channel->name,
            list_join(arena, missing.items, " and "),
            reddit ? ". Reddit gives these only to apps that it has approved, so most people have none" : "");
    strings_add_list(arena, &exchange->headers, channel->headers);
    if (channel->secret && str_trim(str_of(env_value(channel->secret))).len)
        use_credential(exchange, channel->header, str_of(env_value(channel->secret)));
    return !reddit || sign_in_to_reddit(exchange, err);
}
