/* Verbs of whole tabs, and those that run script. */
#include "base/clock.h"
#include "base/url.h"
#include "control/browser/task.h"
#include "control/scope.h"
#include "control/secret.h"
#include "control/window.h"
#include "ledger/redact.h"

bool verb_tabs(struct task *task, struct err *err)
{
    if (!permit_cover(task->permit, (struct place){ PLACE_ANY }, err) ||
        (arg_given(task->call, "match") && !task_pick_tab(task, err)) || !permit_dispatch(task->permit, err))
        return false;
    if (task->tab)
        task->browser->current = task->tab;
    task->tab = NULL;
    const struct json *tabs = task_tabs(task, err);
    struct json *listed = json_set_array(task->output, "tabs");
    JSON_EACH (tab, tabs) {
        const char *url = json_get_or(tab, "url", "");
        if (!permit_reaches(task->permit, at_origin(url_origin(task->arena, url))))
            continue;
        bool current = tab_with_id(task->browser, json_get_cstr(tab, "targetId")) == task->browser->current;
        json_push(
            listed,
            object_of(task->arena,
                      FIELDS(TEXT("tab", format(task->arena, "tab:%d", (int)json_get_int(tab, "number", 0))),
                             TEXT("url", str_dup(task->arena, redact(task->arena, str_of(url)))),
                             VALUE("title", json_get(tab, "title")), FLAG("current", current))));
    }
    json_set_size(task->output, "outside_grant", json_count(tabs) - listed->count);
    return tabs;
}

static bool open_tab(struct task *task, struct err *err)
{
    struct browser *browser = task->browser;
    if (!browser->open && !browser_launch(browser, task->call, err))
        return false;
    const struct json *reply =
        task_command(task, NULL, "Target.createTarget",
                     FIELDS(TEXT("url", "about:blank"), FLAG("background", browser->attached)), err);
    int64_t deadline_ms = clock_steady_ms() + ACTION_TIMEOUT_MS;
    while (reply && !(task->tab = tab_with_id(browser, json_get_cstr(reply, "targetId"))) &&
           task_pause(task, deadline_ms))
        continue;
    if (!task->tab)
        return reply && fail(err, ERR_TOO_LARGE, "no more than %d tabs can be open", MAX_TABS);
    tab_watch(browser, task->tab);
    return task_command(task, task->tab->session, "Page.getFrameTree", NULL, err);
}

static bool finish_loading(struct task *task, struct err *err)
{
    int64_t deadline_ms = clock_steady_ms() + LOAD_TIMEOUT_MS - SETTLE_TIMEOUT_MS;
    while (task->tab->loading && task_pause(task, deadline_ms))
        continue;
    task->browser->seen.navigated = true;
    return task_settle(task, err);
}

bool verb_navigate(struct task *task, struct err *err)
{
    struct browser *browser = task->browser;
    const char *url = arg_text(task->call, "url"), *origin = url_origin(task->arena, url);
    if (!origin)
        return permit_refuse(task->permit, "OUT_OF_SCOPE", err,
                             "a grant covers only addresses that begin with http:// or https://");
    bool reuses = !arg_flag(task->call, "new_tab") &&
                  (arg_given(task->call, "match") || (browser->current && !browser->current->crashed));
    if (!permit_cover(task->permit, at_origin(origin), err) || (reuses && !task_pick_tab(task, err)) ||
        !permit_dispatch(task->permit, err) || (!reuses && !open_tab(task, err)))
        return false;
    browser->current = task->tab;
    const struct json *reply =
        task_command(task, task->tab->session, "Page.navigate", FIELDS(TEXT("url", url)), err);
    if (!reply && !browser->seen.dialog)
        return false;
    if (json_get_cstr(reply, "errorText") && !*browser->seen.blocked && !json_get_true(reply, "isDownload"))
        return permit_fail(task->permit, "NAVIGATION_FAILED", err, "the page did not load: %s",
                           json_get_cstr(reply, "errorText"));
    for (size_t age = 1; age <= MIN(browser->network.count, LOG_LINES); age++) {
        const struct log_line *line = &browser->network.lines[(browser->network.count - age) % LOG_LINES];
        if (equal(line->request, json_get_cstr(reply, "loaderId")) && is_digit(*line->outcome) &&
            !json_get(task->output, "http_status"))
            json_set_cstr(task->output, "http_status", line->outcome);
    }
    return finish_loading(task, err);
}

bool verb_back(struct task *task, struct err *err)
{
    const struct json *history =
        task_pick_tab(task, err)
            ? task_command(task, task->tab->session, "Page.getNavigationHistory", NULL, err)
            : NULL;
    if (!history)
        return false;
    const struct json *entry =
        json_at(json_get(history, "entries"), (size_t)json_get_int(history, "currentIndex", 0) - 1);
    const char *origin = url_origin(task->arena, json_get_cstr(entry, "url"));
    if (!origin)
        return permit_refuse(task->permit, "TARGET_NOT_FOUND", err, "there is no earlier page");
    task->permit->fingerprint = json_get_cstr(entry, "url");
    if (!permit_cover(task->permit, at_origin(origin), err) || !permit_dispatch(task->permit, err) ||
        !task_command(task, task->tab->session, "Page.navigateToHistoryEntry",
                      FIELDS(VALUE("entryId", json_get(entry, "id"))), err))
        return false;
    int64_t deadline_ms = clock_steady_ms() + ACTION_TIMEOUT_MS;
    while (!task->browser->seen.navigated && task_pause(task, deadline_ms))
        continue;
    return finish_loading(task, err);
}

bool verb_dialog(struct task *task, struct err *err)
{
    const char *text = arg_text(task->call, "text");
    if (!task_pick_tab(task, err))
        return false;
    if (!*task->tab->dialog)
        return permit_refuse(task->permit, "TARGET_NOT_FOUND", err, "no dialog is open");
    if (!permit_cover(task->permit, at_origin(str_dup(task->arena, str_of(task->tab->dialog_origin))), err))
        return false;
    task->permit->target = str_dup(task->arena, str_of(task->tab->dialog));
    if (text && names_secret_field(task->arena, task->permit->target))
        return permit_refuse(task->permit, "SECRET_FIELD", err, SECRET_FIELD_REFUSAL);
    return permit_dispatch(task->permit, err) &&
           task_command(task, task->tab->session, "Page.handleJavaScriptDialog",
                        FIELDS(FLAG("accept", equal(arg_text(task->call, "answer"), "accept")),
                               TEXT("promptText", text)),
                        err) &&
           task_settle(task, err);
}

bool verb_attach(struct task *task, struct err *err)
{
    task->permit->target = "your own browser, with its sign-ins";
    return permit_cover(task->permit, (struct place){ PLACE_ANY }, err) &&
           permit_dispatch(task->permit, err) &&
           browser_attach(task->browser, task->arena, (int)arg_int(task->call, "port"), err);
}

static bool pick_frame(struct task *task, struct frame **picked, struct err *err)
{
    const char *part = arg_text(task->call, "frame");
    size_t count = 0;
    *picked = task->frames.items;
    VEC_EACH (frame, &task->frames)
        if (part && strstr(frame->url, part)) {
            *picked = frame;
            count++;
        }
    if (part && count != 1)
        return permit_refuse(task->permit, count ? "AMBIGUOUS_TARGET" : "TARGET_NOT_FOUND", err,
                             "%zu frames have '%s' in their address", count, part);
    return frame_cover(task, *picked, err);
}

/* Script reaches every frame of its own origin, and could read or fill a secret field in any. */
static bool check_no_secrets(struct task *task, const struct frame *target, struct err *err)
{
    VEC_EACH (frame, &task->frames) {
        if (!frame_enter(task, frame, NULL) || !equal(frame->origin, target->origin))
            continue;
        frame_open_roots(task, frame);
        if (frame->is_protected || !json_true(frame_run(task, frame, "isHarmless", NULL, NULL)))
            return permit_refuse(
                task->permit, "SECRET_FIELD", err,
                "no script runs on a page with a password, one-time-code or card field, or a terminal");
    }
    return true;
}

/* The page's own world, in which its variables are. */
static int64_t main_context(const struct browser *browser, const struct frame *frame)
{
    for (size_t age = 1; age <= MIN(browser->context_count, MAX_CONTEXTS); age++) {
        const struct script_context *context =
            &browser->contexts[(browser->context_count - age) % MAX_CONTEXTS];
        if (equal(context->main_world_of, frame->id) && equal(context->session, frame->session))
            return equal(context->origin, frame->origin) ? context->id : 0;
    }
    return 0;
}

bool verb_eval(struct task *task, struct err *err)
{
    struct frame *frame = NULL;
    if (!task_open_page(task, err) || !pick_frame(task, &frame, err) || !check_no_secrets(task, frame, err))
        return false;
    task->permit->fingerprint = frame->url;
    if (!permit_dispatch(task->permit, err))
        return false;
    const struct json *reply = task_command(task, frame->session, "Runtime.evaluate",
                                            FIELDS(TEXT("expression", arg_text(task->call, "script")),
                                                   NUMBER("contextId", main_context(task->browser, frame)),
                                                   FLAG("returnByValue", true), FLAG("awaitPromise", true),
                                                   NUMBER("timeout", LOAD_TIMEOUT_MS)),
                                            err);
    if (!reply)
        return task->browser->seen.dialog && task_settle(task, err);
    if (json_get(reply, "exceptionDetails"))
        return permit_fail(
            task->permit, "SCRIPT_ERROR", err, "%s",
            json_get_or(json_path(reply, "exceptionDetails.exception"), "description", "the script threw"));
    add_text_window(
        task->call,
        json_dump(task->arena, redact_json(task->arena, json_path(reply, "result.value")), JSON_COMPACT),
        task->output);
    json_remove(task->output, "next_offset");
    return task_settle(task, err);
}

bool verb_apifetch(struct task *task, struct err *err)
{
    if (!task_open_page(task, err))
        return false;
    struct frame *frame = task->frames.items;
    const char *url = url_resolve(task->arena, frame->url, str_of(arg_text(task->call, "url")));
    if (!equal(url_origin(task->arena, url), frame->origin))
        return permit_refuse(task->permit, "OUT_OF_SCOPE", err, "apifetch keeps to the page's own origin, %s",
                             frame->origin);
    const struct json *response =
        permit_dispatch(task->permit, err)
            ? frame_run(task, frame, "fetch",
                        FIELDS(TEXT("url", url), TEXT("method", arg_text(task->call, "method")),
                               TEXT("body", arg_text(task->call, "body"))),
                        err)
            : NULL;
    json_set(task->output, "http_status", json_get(response, "status"));
    add_text_window(task->call, redact(task->arena, json_get_str(response, "text")), task->output);
    return response;
}
