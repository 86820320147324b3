/*
 * Mocked responses. Only a script's own calls get them: a mocked script or document would run the agent's
 * code in the page, which takes a grant of eval.
 */
#include "base/text/encoding.h"
#include "base/text/glob.h"
#include "tools/control/browser/inspect/network.h"

#define MAX_MOCKS 100
#define MAX_MOCK_BYTES (4 * MIB)
#define STATUS_SUCCESS 200
#define STATUS_NO_CONTENT 204

static const char *anywhere(struct arena *arena, const char *part)
{
    return format(arena, "*%s*", part);
}

int64_t intercept_requests(struct browser *browser, const char *session)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    struct json *patterns = array_of(&scratch, FIELDS(TEXT("resourceType", "Document")));
    VEC_EACH (mock, &browser->mocks)
        json_push(patterns, object_of(&scratch, FIELDS(TEXT("urlPattern", anywhere(&scratch, mock->url)))));
    return cdp_send(&browser->cdp, session, "Fetch.enable", FIELDS(VALUE("patterns", patterns)));
}

static const char *header_of(const struct json *request, const char *name)
{
    JSON_EACH_MEMBER (header, json_get(request, "headers"))
        if (str_eq_nocase(header->key, str_of(name)))
            return json_cstr(header->value);
    return NULL;
}

/* The newest wins. */
static const struct mock *mock_for(const struct browser *browser, struct arena *arena,
                                   const struct json *paused, const char *method)
{
    const char *origin = frame_origin(browser, json_get_cstr(paused, "frameId"));
    if (!among(json_get_or(paused, "resourceType", ""), "XHR Fetch Preflight"))
        return NULL;
    for (size_t i = browser->mocks.count; i-- > 0;) {
        const struct mock *mock = &browser->mocks.items[i];
        if (wildcard_match(str_of(anywhere(arena, mock->url)), json_str(json_path(paused, "request.url"))) &&
            (!*mock->method || str_eq_nocase(str_of(mock->method), str_of(method))) &&
            origins_hold(&mock->origins, origin))
            return mock;
    }
    return NULL;
}

static void add_header(struct json *headers, const char *name, const char *value)
{
    if (value)
        json_push(headers, object_of(headers->arena, FIELDS(TEXT("name", name), TEXT("value", value))));
}

bool mock_answer(struct browser *browser, struct arena *arena, const struct json *paused)
{
    const struct json *request = json_get(paused, "request");
    const char *id = json_get_cstr(paused, "requestId"),
               *asked_method = header_of(request, "Access-Control-Request-Method");
    const struct mock *mock =
        mock_for(browser, arena, paused, asked_method ? asked_method : json_get_cstr(request, "method"));
    if (!mock)
        return false;
    if (!asked_method)
        network_note_mocked(browser, json_get_or(paused, "networkId", ""));
    if (!mock->status && !asked_method) {
        cdp_send(&browser->cdp, NULL, "Fetch.failRequest",
                 FIELDS(TEXT("requestId", id), TEXT("errorReason", "ConnectionRefused")));
        return true;
    }
    /* The real server may be on another origin and not running, so the mock answers for CORS too. */
    struct json *headers = json_new_array(arena);
    add_header(headers, "Content-Type", mock->content_type);
    add_header(headers, "Cache-Control", "no-store");
    add_header(headers, "Access-Control-Allow-Origin", header_of(request, "Origin"));
    add_header(headers, "Access-Control-Allow-Credentials", "true");
    add_header(headers, "Access-Control-Allow-Methods", asked_method);
    add_header(headers, "Access-Control-Allow-Headers", header_of(request, "Access-Control-Request-Headers"));
    add_header(headers, "Access-Control-Max-Age", asked_method ? "0" : NULL);
    cdp_send(&browser->cdp, NULL, "Fetch.fulfillRequest",
             FIELDS(TEXT("requestId", id),
                    NUMBER("responseCode", asked_method ? STATUS_NO_CONTENT : mock->status),
                    VALUE("responseHeaders", headers),
                    TEXT("body", base64_encode(arena, str_of(asked_method ? "" : mock->body), BASE64))));
    return true;
}

static struct mock mock_copy(struct arena *arena, const struct mock *mock)
{
    struct mock copy = { .url = str_dup(arena, str_of(mock->url)),
                         .method = str_dup(arena, str_of(mock->method)),
                         .content_type = str_dup(arena, str_of(mock->content_type)),
                         .body = str_dup(arena, str_of(mock->body)),
                         .status = mock->status };
    LIST_EACH (origin, mock->origins.items)
        strings_add(arena, &copy.origins, str_dup(arena, str_of(origin)));
    return copy;
}

/* Drops the mocks for this address and method, where NULL stands for any. The rest move to new memory. */
static void drop_mocks(struct browser *browser, const char *url, const char *method)
{
    AUTO(arena_release) struct arena old_memory = browser->mocks_memory;
    const struct mock *old = browser->mocks.items;
    size_t count = browser->mocks.count;
    browser->mocks_memory = (struct arena){ 0 };
    memset(&browser->mocks, 0, sizeof browser->mocks);
    for (size_t i = 0; i < count; i++)
        if ((url && !equal(url, old[i].url)) ||
            (method && !str_eq_nocase(str_of(method), str_of(old[i].method))))
            VEC_PUSH(&browser->mocks_memory, &browser->mocks, mock_copy(&browser->mocks_memory, &old[i]));
}

static bool read_mock(struct task *task, struct mock *mock, struct err *err)
{
    const struct call *call = task->call;
    struct json *parsed = NULL;
    *mock =
        (struct mock){ .url = arg_text(call, "url"),
                       .method = arg_given(call, "method") ? arg_text(call, "method") : "",
                       .content_type = arg_text(call, "content_type"),
                       .body = arg_text(call, "body"),
                       .status = arg_given(call, "status") ? (int)arg_int(call, "status") : STATUS_SUCCESS };
    if (mock->status && mock->status < STATUS_SUCCESS)
        return fail(err, ERR_USAGE, "status must be from 200 to 599, or 0 for a network failure");
    if (str_of(mock->body).len > MAX_MOCK_BYTES || task->browser->mocks.count >= MAX_MOCKS)
        return fail(err, ERR_TOO_LARGE, "there can be %d mocks, of %zu MiB each", MAX_MOCKS,
                    MAX_MOCK_BYTES / MIB);
    if (mock->content_type && strpbrk(mock->content_type, "\r\n"))
        return fail(err, ERR_USAGE, "a content type is one line");
    if (!mock->content_type)
        mock->content_type = json_parse(task->arena, str_of(mock->body), &parsed, NULL)
                                 ? "application/json"
                                 : "text/plain; charset=utf-8";
    return true;
}

bool verb_mock(struct task *task, struct err *err)
{
    struct browser *browser = task->browser;
    bool clears = arg_flag(task->call, "clear"), adds = !clears && arg_given(task->call, "url");
    struct mock mock = { 0 };
    if ((adds && !read_mock(task, &mock, err)) || !task_admit_setting(task, err))
        return false;
    if (clears)
        drop_mocks(browser, arg_text(task->call, "url"), arg_text(task->call, "method"));
    if (adds) {
        mock.origins = json_to_strings(task->arena, json_path(task->permit->grant, "scope.origins"));
        drop_mocks(browser, mock.url, mock.method);
        VEC_PUSH(&browser->mocks_memory, &browser->mocks, mock_copy(&browser->mocks_memory, &mock));
    }
    struct json *listed = json_set_array(task->output, "mocks");
    VEC_EACH (each, &browser->mocks)
        json_push_cstr(listed, format(task->arena, "%d %s %s", each->status,
                                      *each->method ? each->method : "any", each->url));
    return task_await(task, intercept_requests(browser, NULL), err);
}
