/* Chrome's events: they keep the tabs and logs up to date, and navigation within the grant. */
#include <inttypes.h>

#include "base/text.h"
#include "control/browser/browser.h"
#include "control/scope.h"
#include "ledger/redact.h"

#define ROUTINE_LINES 50
#define ROUTINE_REPEATS 3

struct event {
    struct browser *browser;
    struct arena *arena;
    const char *session;
    const struct json *params;
    struct tab *tab; /* of the session, or NULL */
};

static const char *text_at(const struct event *event, const char *path)
{
    const char *text = json_cstr(json_path(event->params, path));
    return text ? text : "";
}

/* A blob address has the origin that follows its scheme. */
static const char *origin_at(const struct event *event, const char *path)
{
    const char *url = text_at(event, path);
    const char *origin = url_origin(event->arena, starts_with(url, "blob:") ? url + strlen("blob:") : url);
    return origin ? origin : "null";
}

struct tab *tab_with_id(struct browser *browser, const char *id)
{
    for (struct tab *tab = browser->tabs; tab < browser->tabs + MAX_TABS; tab++)
        if (equal(tab->id, id))
            return tab;
    return NULL;
}

static struct remote_frame *remote_frame(struct browser *browser, const char *session)
{
    for (size_t i = 0; i < MAX_REMOTE_FRAMES; i++)
        if (equal(browser->remote_frames[i].session, session))
            return &browser->remote_frames[i];
    return NULL;
}

static struct tab *tab_of_session(struct browser *browser, const char *session)
{
    for (struct tab *tab = browser->tabs; tab < browser->tabs + MAX_TABS; tab++)
        if (equal(tab->session, session))
            return tab;
    const struct remote_frame *frame = remote_frame(browser, session);
    return frame ? tab_with_id(browser, frame->tab) : NULL;
}

void guard_navigation(struct browser *browser, const char *session)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    cdp_send(&browser->cdp, session, "Fetch.enable",
             FIELDS(VALUE("patterns", array_of(&scratch, FIELDS(TEXT("resourceType", "Document"))))));
}

static void watch_session(struct browser *browser, const char *session)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    LIST_EACH (method, LIST("Page.enable", "Runtime.enable", "Inspector.enable"))
        cdp_send(&browser->cdp, session, method, NULL);
    cdp_send(&browser->cdp, session, "Network.enable",
             FIELDS(NUMBER("maxTotalBufferSize", 0), NUMBER("maxPostDataSize", 1)));
    cdp_send(&browser->cdp, session, "Target.setAutoAttach",
             FIELDS(FLAG("autoAttach", true), FLAG("waitForDebuggerOnStart", true), FLAG("flatten", true),
                    VALUE("filter", array_of(&scratch, FIELDS(TEXT("type", "iframe"))))));
}

void tab_watch(struct browser *browser, struct tab *tab)
{
    if (tab->watched)
        return;
    tab->watched = true;
    watch_session(browser, tab->session);
    cdp_send(&browser->cdp, tab->session, "Emulation.setFocusEmulationEnabled",
             FIELDS(FLAG("enabled", true)));
    if (browser->attached)
        guard_navigation(browser, tab->session);
}

static void add_tab(const struct event *event, const char *session)
{
    struct browser *browser = event->browser;
    struct tab *tab = tab_with_id(browser, "");
    const char *id = text_at(event, "targetInfo.targetId");
    if (!tab) {
        if (!browser->attached)
            cdp_send(&browser->cdp, NULL, "Target.closeTarget", FIELDS(TEXT("targetId", id)));
        return;
    }
    *tab = (struct tab){ .number = ++browser->tabs_opened,
                         .unused_popup = *text_at(event, "targetInfo.openerId") };
    KEEP(tab->id, id);
    KEEP(tab->session, session);
    if (tab->unused_popup)
        browser->seen.opened_tab = tab->number;
    if (!browser->attached)
        tab_watch(browser, tab);
}

static void on_attached(const struct event *event)
{
    const char *session = text_at(event, "sessionId");
    struct remote_frame *frame = remote_frame(event->browser, "");
    if (equal(text_at(event, "targetInfo.type"), "page")) {
        add_tab(event, session);
    } else if (frame && event->tab) {
        KEEP(frame->session, session);
        KEEP(frame->tab, event->tab->id);
        watch_session(event->browser, session);
    }
    cdp_send(&event->browser->cdp, session, "Runtime.runIfWaitingForDebugger", NULL);
}

static void on_detached(const struct event *event)
{
    struct browser *browser = event->browser;
    const char *session = text_at(event, "sessionId");
    struct tab *tab = tab_of_session(browser, session);
    bool whole_tab = tab && equal(tab->session, session);
    for (struct remote_frame *frame = browser->remote_frames;
         frame < browser->remote_frames + MAX_REMOTE_FRAMES; frame++)
        if (equal(frame->session, session) || (whole_tab && equal(frame->tab, tab->id)))
            *frame = (struct remote_frame){ 0 };
    if (!whole_tab)
        return;
    *tab = (struct tab){ 0 };
    if (browser->current == tab)
        browser->current = NULL;
}

static bool blocks(const struct event *event, const char *origin)
{
    if (list_index(event->browser->origins.items, origin) >= 0)
        return false;
    KEEP(event->browser->seen.blocked, origin);
    return true;
}

/* Each hop of a redirect and each pop-up stops here before it is sent. Frames load, but stay out of reach. */
static void on_request_paused(const struct event *event)
{
    struct cdp *cdp = &event->browser->cdp;
    const char *request = text_at(event, "requestId"), *frame = text_at(event, "frameId");
    struct tab *tab = *frame ? tab_with_id(event->browser, frame) : NULL;
    if (!tab || !blocks(event, origin_at(event, "request.url"))) {
        cdp_send(cdp, event->session, "Fetch.continueRequest", FIELDS(TEXT("requestId", request)));
        return;
    }
    cdp_send(cdp, event->session, "Fetch.failRequest",
             FIELDS(TEXT("requestId", request), TEXT("errorReason", "Aborted")));
    tab->loading = false;
    if (tab->unused_popup)
        cdp_send(cdp, NULL, "Target.closeTarget", FIELDS(TEXT("targetId", tab->id)));
}

static void set_loading(const struct event *event, bool loading)
{
    if (equal(text_at(event, "frameId"), event->tab->id))
        event->tab->loading = loading;
}

static void on_navigation_starting(const struct event *event)
{
    event->browser->seen.navigated = true;
    if (equal(json_get_or(event->params, "disposition", "currentTab"), "currentTab"))
        set_loading(event, true);
}

static void on_navigation_over(const struct event *event)
{
    set_loading(event, false);
}

static void on_navigated(const struct event *event)
{
    event->browser->seen.navigated = true;
    if (equal(text_at(event, "frame.id"), event->tab->id))
        event->tab->unused_popup = false;
}

static void on_dialog(const struct event *event)
{
    const char *message =
        text_shorten(event->arena, str_of(text_at(event, "message")), sizeof event->tab->dialog / 2);
    KEEP(event->tab->dialog, format(event->arena, "%s: %s", text_at(event, "type"), message));
    KEEP(event->tab->dialog_origin, origin_at(event, "url"));
    event->browser->seen.dialog = true;
}

static void on_dialog_closed(const struct event *event)
{
    *event->tab->dialog = 0;
}

static void on_crash(const struct event *event)
{
    event->tab->crashed |= equal(event->session, event->tab->session);
}

static void on_download(const struct event *event)
{
    struct happenings *seen = &event->browser->seen;
    if (!starts_with(text_at(event, "url"), "data:") && blocks(event, origin_at(event, "url"))) {
        cdp_send(&event->browser->cdp, NULL, "Browser.cancelDownload",
                 FIELDS(TEXT("guid", text_at(event, "guid"))));
        return;
    }
    KEEP(seen->download, text_at(event, "guid"));
    KEEP(seen->download_name, text_at(event, "suggestedFilename"));
    if (event->browser->current)
        event->browser->current->loading = false;
}

static void on_download_progress(const struct event *event)
{
    if (equal(event->browser->seen.download, text_at(event, "guid")))
        KEEP(event->browser->seen.download_state, text_at(event, "state"));
}

static void on_context(const struct event *event)
{
    struct script_context *context =
        &event->browser->contexts[event->browser->context_count++ % MAX_CONTEXTS];
    context->id = json_int(json_path(event->params, "context.id"), 0);
    KEEP(context->session, event->session);
    bool is_main = json_true(json_path(event->params, "context.auxData.isDefault"));
    KEEP(context->main_world_of, is_main ? text_at(event, "context.auxData.frameId") : "");
    KEEP(context->origin, text_at(event, "context.origin"));
}

static const char *context_origin(const struct event *event, const char *path)
{
    const struct browser *browser = event->browser;
    for (size_t age = 1; age <= MIN(browser->context_count, MAX_CONTEXTS); age++) {
        const struct script_context *context =
            &browser->contexts[(browser->context_count - age) % MAX_CONTEXTS];
        if (context->id == json_int(json_path(event->params, path), -1) &&
            equal(context->session, event->session))
            return context->origin;
    }
    return "null";
}

static struct log_line *add_line(const struct event *event, struct log *log, const char *origin,
                                 const char *outcome, const char *text)
{
    struct log_line *line = &log->lines[log->count++ % LOG_LINES];
    KEEP(line->tab, event->tab->id);
    KEEP(line->origin, origin);
    KEEP(line->outcome, outcome);
    KEEP(line->text, text_shorten(event->arena, redact(event->arena, str_of(text)), sizeof line->text - 1));
    line->unprompted = !event->browser->acting;
    return line;
}

static bool alike_but_for_numbers(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += strspn(one, "0123456789");
        other += strspn(other, "0123456789");
        if (*one != *other || !*one)
            return *one == *other;
    }
}

/* What a page keeps doing by itself, such as polling, is no effect of a click. */
static bool is_routine(const struct log *log, const struct log_line *line)
{
    size_t repeats = 0;
    for (size_t age = 2; age <= MIN(log->count, ROUTINE_LINES); age++) {
        const struct log_line *earlier = &log->lines[(log->count - age) % LOG_LINES];
        repeats += earlier->unprompted && equal(earlier->tab, line->tab) &&
                   alike_but_for_numbers(earlier->text, line->text);
    }
    return repeats >= ROUTINE_REPEATS;
}

static const char *argument_text(struct arena *arena, const struct json *argument)
{
    const struct json *value = json_get(argument, "value"),
                      *properties = json_path(argument, "preview.properties");
    struct strings shown = { 0 };
    if (value)
        return json_cstr(value) ? value->text.ptr : json_dump(arena, value, JSON_COMPACT).ptr;
    if (!json_count(properties) || equal(json_get_cstr(argument, "subtype"), "error"))
        return json_get_or(argument, "description", "undefined");
    JSON_EACH (property, properties)
        strings_add(arena, &shown,
                    format(arena, "%s: \"%s\"", json_get_or(property, "name", ""),
                           json_get_or(property, "value", "")));
    return format(arena, "{%s}", list_join(arena, shown.items, ", "));
}

static void on_console(const struct event *event)
{
    struct strings words = { 0 };
    JSON_EACH (argument, json_get(event->params, "args"))
        strings_add(event->arena, &words, argument_text(event->arena, argument));
    const struct log_line *line =
        add_line(event, &event->browser->console, context_origin(event, "executionContextId"),
                 text_at(event, "type"), list_join(event->arena, words.items, " "));
    event->browser->seen.logged |= !is_routine(&event->browser->console, line);
}

static void on_exception(const struct event *event)
{
    add_line(event, &event->browser->console, context_origin(event, "exceptionDetails.executionContextId"),
             "uncaught", argument_text(event->arena, json_path(event->params, "exceptionDetails.exception")));
}

static void settle_request(const struct event *event, const char *outcome)
{
    struct log *log = &event->browser->network;
    for (size_t age = 1; age <= MIN(log->count, LOG_LINES); age++) {
        struct log_line *line = &log->lines[(log->count - age) % LOG_LINES];
        if (equal(line->request, text_at(event, "requestId")) && equal(line->outcome, "pending")) {
            KEEP(line->outcome, outcome);
            return;
        }
    }
}

static void on_request(const struct event *event)
{
    const struct json *redirect = json_path(event->params, "redirectResponse.status");
    if (redirect)
        settle_request(event, format(event->arena, "%" PRId64, json_int(redirect, 0)));
    struct log_line *line = add_line(
        event, &event->browser->network, origin_at(event, "documentURL"), "pending",
        format(event->arena, "%s %s", text_at(event, "request.method"), text_at(event, "request.url")));
    KEEP(line->request, text_at(event, "requestId"));
    event->browser->seen.requested |=
        json_true(json_get(event->params, "hasUserGesture")) && !is_routine(&event->browser->network, line);
}

static void on_response(const struct event *event)
{
    settle_request(
        event, format(event->arena, "%" PRId64, json_int(json_path(event->params, "response.status"), 0)));
}

static void on_request_failed(const struct event *event)
{
    settle_request(event, text_at(event, "errorText"));
}

static const struct {
    const char *method;
    void (*handle)(const struct event *event);
    bool without_tab;
} handlers[] = {
    { "Target.attachedToTarget", on_attached, true },
    { "Target.detachedFromTarget", on_detached, true },
    { "Fetch.requestPaused", on_request_paused, true },
    { "Browser.downloadWillBegin", on_download, true },
    { "Browser.downloadProgress", on_download_progress, true },
    { "Page.frameRequestedNavigation", on_navigation_starting },
    { "Page.frameStartedLoading", on_navigation_starting },
    { "Page.frameStoppedLoading", on_navigation_over },
    { "Page.frameNavigated", on_navigated },
    { "Page.navigatedWithinDocument", on_navigated },
    { "Page.javascriptDialogOpening", on_dialog },
    { "Page.javascriptDialogClosed", on_dialog_closed },
    { "Inspector.targetCrashed", on_crash },
    { "Runtime.executionContextCreated", on_context },
    { "Runtime.consoleAPICalled", on_console },
    { "Runtime.exceptionThrown", on_exception },
    { "Network.requestWillBeSent", on_request },
    { "Network.responseReceived", on_response },
    { "Network.loadingFailed", on_request_failed },
};

void browser_on_event(void *context, const struct json *message)
{
    const char *session = json_get_cstr(message, "sessionId");
    struct event event = { .browser = context,
                           .arena = message->arena,
                           .session = session,
                           .params = json_get(message, "params"),
                           .tab = tab_of_session(context, session) };
    for (size_t i = 0; i < ARRAY_SIZE(handlers); i++)
        if (equal(handlers[i].method, json_get_cstr(message, "method")) &&
            (event.tab || handlers[i].without_tab))
            handlers[i].handle(&event);
}
