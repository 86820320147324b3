#include "front/mcp/watch.h"

#include "base/system/clock.h"

#define LOOK_EVERY_MS 500

struct watch {
    struct watch *next;
    struct arena arena; /* holds the watch itself */
    const char *uri;
    const struct json *listen_id; /* NULL after resources/subscribe */
    struct digest stamp;
};

static bool add(struct watches *watches, const struct mcp_request *request, const char *uri,
                const struct json *listen_id)
{
    struct digest stamp;
    if (watches->count >= MCP_MAX_WATCHES || !mcp_resource_stamp(request, uri, &stamp))
        return false;
    struct arena arena = { 0 };
    struct watch *watch = ARENA_NEW(&arena, struct watch);
    watch->uri = str_dup(&arena, str_of(uri));
    watch->listen_id = listen_id ? json_copy(&arena, listen_id) : NULL;
    watch->stamp = stamp;
    watch->arena = arena;
    watch->next = watches->first;
    watches->first = watch;
    watches->count++;
    return true;
}

static void drop(struct watches *watches, struct watch **link)
{
    struct arena arena = (*link)->arena;
    *link = (*link)->next;
    watches->count--;
    arena_release(&arena);
}

static void drop_matching(struct watches *watches, const char *uri, const struct json *listen_id)
{
    for (struct watch **link = &watches->first; *link;) {
        const struct watch *watch = *link;
        if (watch->listen_id ? listen_id && json_equal(watch->listen_id, listen_id) : equal(watch->uri, uri))
            drop(watches, link);
        else
            link = &(*link)->next;
    }
}

struct json *watches_subscribe(struct watches *watches, const struct mcp_request *request)
{
    const char *uri = json_get_or(request->params, "uri", "");
    drop_matching(watches, uri, NULL);
    if (watches->count >= MCP_MAX_WATCHES)
        return mcp_error(request, RPC_BUSY, "there are %d subscriptions already; end one", MCP_MAX_WATCHES);
    return add(watches, request, uri, NULL) ? mcp_result(request, json_new_object(request->arena))
                                            : mcp_no_resource(request, uri);
}

struct json *watches_unsubscribe(struct watches *watches, const struct mcp_request *request)
{
    drop_matching(watches, json_get_cstr(request->params, "uri"), NULL);
    return mcp_result(request, json_new_object(request->arena));
}

static struct json *tagged_params(struct arena *arena, const struct json *listen_id)
{
    struct json *params = json_new_object(arena);
    if (listen_id)
        json_set(json_set_object(params, "_meta"), MCP_META "subscriptionId", listen_id);
    return params;
}

struct json *watches_listen(struct watches *watches, const struct mcp_request *request)
{
    const struct json *wanted = json_get(request->params, "notifications");
    if (!json_is(wanted, JSON_OBJECT))
        return mcp_error(request, RPC_INVALID_PARAMS, "params.notifications must be an object");
    struct json *params = tagged_params(request->arena, request->id);
    struct json *agreed = json_set_object(params, "notifications"), *uris = json_new_array(request->arena);
    JSON_EACH (uri, json_get(wanted, "resourceSubscriptions"))
        if (json_cstr(uri) && add(watches, request, json_cstr(uri), request->id))
            json_push(uris, uri);
    if (json_count(uris))
        json_set(agreed, "resourceSubscriptions", uris);
    mcp_notify(request->sink, "notifications/subscriptions/acknowledged", params);
    return NULL;
}

void watches_cancel(struct watches *watches, const struct json *id)
{
    drop_matching(watches, NULL, id);
}

void watches_check(struct watches *watches, const struct mcp_server *server, struct mcp_sink sink)
{
    if (!watches->first || clock_steady_ms() < watches->due_ms)
        return;
    for (struct watch *watch = watches->first; watch; watch = watch->next) {
        AUTO(arena_release) struct arena scratch = { 0 };
        struct digest stamp;
        if (!mcp_resource_stamp(&(struct mcp_request){ &scratch, server }, watch->uri, &stamp) ||
            equal(stamp.hex, watch->stamp.hex))
            continue;
        watch->stamp = stamp;
        struct json *params = tagged_params(&scratch, watch->listen_id);
        json_set_cstr(params, "uri", watch->uri);
        mcp_notify(sink, "notifications/resources/updated", params);
    }
    watches->due_ms = clock_steady_ms() + LOOK_EVERY_MS;
}

void watches_release(struct watches *watches)
{
    while (watches->first)
        drop(watches, &watches->first);
}
