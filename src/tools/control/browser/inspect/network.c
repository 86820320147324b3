#include "tools/control/browser/inspect/network.h"

#include <inttypes.h>

#include "base/system/clock.h"
#include "base/text/text.h"
#include "tools/control/browser/events.h"

#define FIRST_ERROR_STATUS 400
#define MAX_URL_BYTES 1000
#define ASSET_TYPES "Script Stylesheet Image Font Media Manifest Preflight"

static struct log_entry *request_with_id(struct browser *browser, const char *id)
{
    LOG_EACH_BACKWARD (request, &browser->network)
        if (equal(request->id, id))
            return request;
    return NULL;
}

static struct log_entry *request_of(const struct event *event)
{
    return request_with_id(event->browser, event_text(event, "requestId"));
}

void network_note_mocked(struct browser *browser, const char *id)
{
    struct log_entry *request = request_with_id(browser, id);
    if (request) {
        request->mocked = true;
        return;
    }
    size_t slot = browser->mocked_early_count++ % ARRAY_SIZE(browser->mocked_early);
    KEEP(browser->mocked_early[slot], id);
}

bool request_is_call(const struct log_entry *request)
{
    return among(request->type, "Fetch XHR");
}

/* The browser asks for an icon by itself, and an app need not have one. */
static bool is_icon(const struct log_entry *request)
{
    return equal(request->type, "Other") && ends_with(request->text, "/favicon.ico");
}

static void take_response(const struct event *event, struct log_entry *request, const struct json *response)
{
    struct log *log = &event->browser->network;
    int64_t status = json_get_int(response, "status", 0);
    request->outcome = log_keep(log, format(event->arena, "%" PRId64, status));
    request->failed = status >= FIRST_ERROR_STATUS && !is_icon(request);
    request->answered_ms = clock_steady_ms();
    request->streams = true;
    JSON_EACH_MEMBER (header, json_get(response, "headers"))
        request->streams &= !str_eq_nocase(header->key, STR("content-length"));
    if (!request->received_headers.len)
        request->received_headers = log_keep_json(log, event->arena, json_get(response, "headers"));
}

void on_request(const struct event *event)
{
    struct log *log = &event->browser->network;
    const struct json *redirect = json_get(event->params, "redirectResponse");
    struct log_entry *request = redirect ? request_of(event) : NULL;
    if (request) {
        take_response(event, request, redirect);
        request->finished = request->redirected = true;
    }
    const char *url = event_text(event, "request.url");
    if (starts_with(url, "data:") && among(event_text(event, "type"), ASSET_TYPES))
        return;
    request = log_record(event, log, event_origin(event, "documentURL"), "pending",
                         format(event->arena, "%s %s", event_text(event, "request.method"), url));
    request->id = log_keep(log, event_text(event, "requestId"));
    for (size_t i = 0; i < ARRAY_SIZE(event->browser->mocked_early); i++)
        request->mocked |= equal(event->browser->mocked_early[i], request->id);
    request->loader = log_keep(log, event_text(event, "loaderId"));
    request->type = log_keep(log, event_text(event, "type"));
    json_remove(json_get(event->params, "request"), "postDataEntries"); /* the same as postData */
    request->detail = log_keep_json(log, event->arena, json_get(event->params, "request"));
    event->browser->seen.requested |= json_get_true(event->params, "hasUserGesture") && !request->routine;
}

/* Only these two events have the cookies. They come from another process, at times before the request's own.
 */
void on_headers_sent(const struct event *event)
{
    struct log_entry *request = request_of(event);
    if (request && !request->sent_headers.len)
        request->sent_headers =
            log_keep_json(&event->browser->network, event->arena, json_get(event->params, "headers"));
}

void on_headers_received(const struct event *event)
{
    struct log_entry *request = request_of(event);
    int64_t status = json_get_int(event->params, "statusCode", 0), known = status;
    if (request && (!str_to_int(str_of(request->outcome), &known) || known == status))
        request->received_headers =
            log_keep_json(&event->browser->network, event->arena, json_get(event->params, "headers"));
}

void on_response(const struct event *event)
{
    struct log_entry *request = request_of(event);
    if (request)
        take_response(event, request, json_get(event->params, "response"));
}

void on_request_finished(const struct event *event)
{
    struct log_entry *request = request_of(event);
    if (request)
        request->finished = true;
}

/* A page that gives up a request, or the rest of an answer, has not met a failure. */
void on_request_failed(const struct event *event)
{
    struct log_entry *request = request_of(event);
    if (!request)
        return;
    const char *cors = event_text(event, "corsErrorStatus.corsError"),
               *blocked = event_text(event, "blockedReason");
    bool cancelled = json_get_true(event->params, "canceled");
    const char *outcome = cancelled ? "cancelled" : event_text(event, "errorText");
    if (*cors || *blocked)
        outcome = format(event->arena, "%s:%s", *cors ? "CORS" : "blocked", *cors ? cors : blocked);
    request->finished = true;
    if (request->answered_ms && (cancelled || request->failed))
        return;
    request->outcome = log_keep(&event->browser->network, outcome);
    request->failed = !cancelled && !is_icon(request);
}

void network_begin_load(const struct event *event, const char *loader)
{
    LOG_EACH_BACKWARD (request, &event->browser->network)
        if (equal(request->loader, loader))
            request->load = event->tab->load;
}

const char *network_page_status(struct task *task)
{
    const char *status = NULL, *loader = NULL;
    LOG_EACH (request, &task->browser->network) {
        if (request->action != task->browser->actions || request->tab != task->tab->number ||
            !equal(request->type, "Document"))
            continue;
        loader = loader ? loader : request->loader;
        if (equal(request->loader, loader) && !among(request->outcome, "pending cancelled"))
            status = request->outcome;
    }
    return status;
}

void network_list(struct listing *listing, const struct log_entry *request)
{
    struct arena *arena = listing->arena;
    const char *text = text_visible(arena, str_of(text_shorten(arena, str_of(request->text), MAX_URL_BYTES)));
    const char *line = format(arena, "%s %s%s", request->outcome, text, request->mocked ? " (mocked)" : "");
    /* Calls that sent different bodies are no repeats. */
    const char *body =
        starts_with(text, "GET ") ? "" : json_get_or(log_json(arena, request->detail), "postData", "");
    listing_add(listing, (struct listed){ format(arena, "%s\n%s", line, body), line,
                                          format(arena, " [r%zu]", request->number) });
}

struct str network_text(struct task *task)
{
    struct listing listing = { task->arena, { task->arena } };
    LOG_EACH (request, &task->browser->network)
        if (listing_includes(task, request))
            network_list(&listing, request);
    return str_of(list_join(task->arena, listing_texts(&listing, NULL).items, "\n"));
}

bool verb_network(struct task *task, struct err *err)
{
    if (!task_open_page(task, err) || !task_dispatch(task, err))
        return false;
    int64_t deadline_ms = clock_steady_ms() + MIN(arg_int(task->call, "listen_ms"), 2 * MINUTE_MS),
            assets = 0;
    while (task_pause(task, deadline_ms))
        continue;
    bool wants_assets =
        arg_flag(task->call, "assets") || arg_given(task->call, "find") || arg_given(task->call, "listen_ms");
    struct listing listing = { task->arena, { task->arena } };
    LOG_EACH (request, &task->browser->network) {
        if (!listing_includes(task, request) || (arg_flag(task->call, "failed") && !request->failed))
            continue;
        bool is_loaded_asset = (among(request->type, ASSET_TYPES) || is_icon(request)) &&
                               request->answered_ms && !request->failed;
        if (is_loaded_asset && !wants_assets)
            assets++;
        else
            network_list(&listing, request);
        request->reported |= request->failed && !arg_given(task->call, "find");
    }
    listing_answer(task, &listing, &task->browser->network,
                   assets ? format(task->arena, "and %s without fault; assets lists them",
                                   text_count(task->arena, assets, "asset"))
                          : NULL);
    return true;
}
