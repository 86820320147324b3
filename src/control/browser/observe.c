/* Verbs that only look. */
#include "base/clock.h"
#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "control/browser/task.h"
#include "control/window.h"
#include "html/content.h"
#include "ledger/redact.h"

#define MAX_SCREENSHOT_PIXELS 16000 /* along each side */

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
        !permit_dispatch(task->permit, err) || !add_text(task, root, &text, err))
        return false;
    VEC_EACH (frame, &task->frames)
        if (!target && frame->parent_id && frame_in_reach(task, frame)) {
            buf_puts(&text, "\n\n");
            add_text(task, (struct element){ frame }, &text, NULL);
        }
    json_set_cstr(task->output, "title", task->frames.items->title);
    add_text_window(task->call, buf_str(&text), task->output);
    return true;
}

/* Blanks secret fields, frames outside the grant, and text that is listed in `secrets`. */
static bool mask(struct task *task, const struct json *secrets, struct err *err)
{
    VEC_EACH (frame, &task->frames) {
        struct element owner = { frame };
        if (frame_in_reach(task, frame))
            frame_open_roots(task, frame);
        else if (!frame_owner(task, frame, &owner, err))
            return false;
        if (!frame_run(task, owner.frame, "mask", FIELDS(TEXT("ref", owner.ref), VALUE("secrets", secrets)),
                       err))
            return false;
    }
    return true;
}

static const char *capture(struct task *task, const struct json *secrets, struct err *err)
{
    const struct json *size = NULL, *clip = NULL, *reply = NULL;
    /* A tab behind another may never be painted. The user's own tabs stay as they are. */
    if (!task->browser->attached)
        task_command(task, task->tab->session, "Page.bringToFront", NULL, NULL);
    if (arg_flag(task->call, "full_page"))
        size = json_get(task_command(task, task->tab->session, "Page.getLayoutMetrics", NULL, err),
                        "cssContentSize");
    if (size)
        clip = object_of(
            task->arena,
            FIELDS(NUMBER("x", 0), NUMBER("y", 0), NUMBER("scale", 1),
                   NUMBER("width", MIN(json_real(json_get(size, "width"), 1), MAX_SCREENSHOT_PIXELS)),
                   NUMBER("height", MIN(json_real(json_get(size, "height"), 1), MAX_SCREENSHOT_PIXELS))));
    if (mask(task, secrets, err))
        reply = task_command(task, task->tab->session, "Page.captureScreenshot",
                             FIELDS(VALUE("clip", clip), FLAG("captureBeyondViewport", clip != NULL)), err);
    VEC_EACH (frame, &task->frames)
        frame_run(task, frame, "unmask", NULL, NULL);
    return json_get_cstr(reply, "data");
}

bool verb_screenshot(struct task *task, struct err *err)
{
    const char *path = arg_text(task->call, "path"), *folder = NULL;
    struct str png;
    if (path && !equal(str_lower(task->arena, str_of(path_extension(path))), ".png"))
        return fail(err, ERR_USAGE, "the name of a screenshot must end in .png");
    const char *encoded =
        task_open_page(task, err) && permit_dispatch(task->permit, err) ? capture(task, NULL, err) : NULL;
    if (!encoded || !base64_decode(task->arena, str_of(encoded), BASE64, &png))
        return encoded && fail(err, ERR_IO, "the browser sent no picture");
    json_set_cstr(task->output, "sha256", sha256_hex(task->arena, png));
    if (task->call->from_agent && !path) {
        json_set_cstr(task->call->result, RESULT_PNG, encoded);
        return true;
    }
    if (!path && !folder_make_temp(task->arena, "screenshot", &folder, err))
        return false;
    path = path ? path : path_join(task->arena, folder, "page.png");
    json_set_cstr(task->output, "path", path);
    return file_save(task->arena, path, png, err);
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
    if (!task_open_page(task, err) || !permit_dispatch(task->permit, err))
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

static struct str log_text(struct task *task, const struct log *log)
{
    struct buf text = { task->arena };
    for (size_t i = log->count - MIN(log->count, LOG_LINES); i < log->count; i++) {
        const struct log_line *line = &log->lines[i % LOG_LINES];
        if (equal(line->tab, task->tab->id) && permit_reaches(task->permit, at_origin(line->origin)))
            buf_printf(&text, "%s %s\n", line->outcome, text_visible(task->arena, str_of(line->text)));
    }
    return buf_str(&text);
}

static bool show_log(struct task *task, const struct log *log, struct err *err)
{
    if (!task_open_page(task, err) || !permit_dispatch(task->permit, err))
        return false;
    int64_t deadline_ms = clock_steady_ms() + MIN(arg_int(task->call, "listen_ms"), 2 * MINUTE_MS);
    while (task_pause(task, deadline_ms))
        continue;
    add_text_window(task->call, lines_with(task->arena, log_text(task, log), arg_text(task->call, "find")),
                    task->output);
    return true;
}

bool verb_console(struct task *task, struct err *err)
{
    return show_log(task, &task->browser->console, err);
}

bool verb_network(struct task *task, struct err *err)
{
    return show_log(task, &task->browser->network, err);
}

bool verb_evidence(struct task *task, struct err *err)
{
    struct json *secrets = json_new_array(task->arena);
    struct str tree, secret;
    if (!task_open_page(task, err) || !permit_dispatch(task->permit, err) ||
        !snapshot_render(task, (struct element){ task->frames.items }, &tree, err))
        return false;
    for (size_t offset = 0; secret_find(tree, &offset, &secret);)
        json_push(secrets, json_new_str(task->arena, secret));
    json_set_str(task->output, "url", redact(task->arena, str_of(task->frames.items->url)));
    json_set_str(task->output, "title", redact(task->arena, str_of(task->frames.items->title)));
    json_set_str(task->output, "snapshot", redact(task->arena, tree));
    json_set_str(task->output, "console", log_text(task, &task->browser->console));
    json_set_str(task->output, "network", log_text(task, &task->browser->network));
    const char *screenshot = capture(task, secrets, err);
    json_set_cstr(task->output, "screenshot_png", screenshot);
    return screenshot;
}
