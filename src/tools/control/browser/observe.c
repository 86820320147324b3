/* Verbs that only look. */
#include "base/system/clock.h"
#include "formats/html/content.h"
#include "secrets/redact.h"
#include "tools/control/browser/inspect/console.h"
#include "tools/control/browser/inspect/network.h"

static bool add_text(struct task *task, struct element root, struct buf *out, struct err *err)
{
    const char *form = arg_text(task->call, "format");
    struct content_options options = { root.frame->url, equal(form, "text"),
                                       arg_flag(task->call, "whole") || root.ref || root.frame->parent_id };
    struct content content;
    frame_open_roots(task, root.frame);
    const struct json *markup = frame_run(task, root.frame, "markup", FIELDS(TEXT("ref", root.ref)), err);
    if (!markup ||
        (!equal(form, "html") && !html_content(task->arena, json_str(markup), &options, &content, err)))
        return false;
    buf_add(out, equal(form, "html") ? json_str(markup) : content.text);
    return true;
}

bool verb_text(struct task *task, struct err *err)
{
    const char *target = arg_text(task->call, "target");
    struct buf text = { task->arena };
    if (!task_open_page(task, err))
        return false;
    struct element root = { task->frames.items };
    if ((target && (!target_find(task, target, &root, err) || !target_check(task, root, err))) ||
        !task_dispatch(task, err) || !add_text(task, root, &text, err))
        return false;
    VEC_EACH (frame, &task->frames)
        if (!target && frame->parent_id && frame_in_reach(task, frame)) {
            buf_puts(&text, "\n\n");
            add_text(task, (struct element){ frame }, &text, NULL);
        }
    json_set_cstr(task->output, "title", task->frames.items->title);
    task_answer(task, buf_str(&text));
    return true;
}

static bool is_present(struct task *task, bool *present, struct err *err)
{
    *present = false;
    if (!frames_list(task, NULL) || !frame_in_reach(task, task->frames.items))
        return false;
    VEC_EACH (frame, &task->frames) {
        if (*present || !frame_in_reach(task, frame))
            continue;
        frame_open_roots(task, frame);
        const struct json *answer = frame_run(task, frame, "isPresent",
                                              FIELDS(TEXT("target", arg_text(task->call, "target")),
                                                     TEXT("text", arg_text(task->call, "text"))),
                                              err);
        if (!answer)
            return false;
        *present = json_true(answer);
    }
    return true;
}

bool verb_wait(struct task *task, struct err *err)
{
    bool wanted = !arg_flag(task->call, "gone"), present = false;
    bool only_time = !arg_given(task->call, "target") && !arg_given(task->call, "text");
    int64_t timeout_ms =
        arg_given(task->call, "timeout_ms") ? arg_int(task->call, "timeout_ms") : ACTION_TIMEOUT_MS;
    if (!task_open_page(task, err) || !task_dispatch(task, err))
        return false;
    int64_t deadline_ms = clock_steady_ms() + timeout_ms;
    do {
        /* A page that is being replaced fails the look, and the next one sees its successor. */
        AUTO(arena_release) struct arena scratch = { 0 };
        struct task look = { .browser = task->browser,
                             .permit = task->permit,
                             .call = task->call,
                             .arena = &scratch,
                             .tab = task->tab };
        if (!only_time && is_present(&look, &present, err) && present == wanted)
            return true;
        if (task->permit->reason)
            task->permit->reason = str_dup(task->arena, str_of(task->permit->reason));
    } while (!task->permit->reason && task_pause(task, deadline_ms));
    if (task->permit->reason)
        return false;
    return only_time ||
           fail(err, ERR_TIMEOUT, "it was %s after %d ms%s", wanted ? "not there" : "still there",
                (int)timeout_ms, *task->tab->dialog ? ", and a dialog is open" : "");
}

bool verb_evidence(struct task *task, struct err *err)
{
    struct json *secrets = json_new_array(task->arena);
    struct str tree, secret;
    if (!task_open_page(task, err) || !task_dispatch(task, err) ||
        !snapshot_render(task, (struct element){ task->frames.items }, &tree, err))
        return false;
    for (size_t offset = 0; secret_find(tree, &offset, &secret);)
        json_push(secrets, json_new_str(task->arena, secret));
    json_set_str(task->output, "url", redact(task->arena, str_of(task->frames.items->url)));
    json_set_str(task->output, "title", redact(task->arena, str_of(task->frames.items->title)));
    json_set_str(task->output, "snapshot", redact(task->arena, tree));
    json_set_str(task->output, "console", console_text(task));
    json_set_str(task->output, "network", network_text(task));
    const char *screenshot = screenshot_take(task, (struct element){ task->frames.items }, secrets, err);
    json_set_cstr(task->output, "screenshot_png", screenshot);
    return screenshot;
}
