/* From a ref, a selector or the focus to one element that may be acted on. */
#include "base/system/clock.h"
#include "tools/control/browser/task.h"

#define APPEAR_TIMEOUT_MS 1000
#define MAX_FOCUS_DEPTH 64

static bool is_ref(const char *target)
{
    return *target == 'e' && target[1] && !target[1 + strspn(target + 1, "0123456789")];
}

static bool search_frames(struct task *task, const char *target, bool thorough, struct element *element,
                          size_t *count, struct err *err)
{
    VEC_EACH (frame, &task->frames) {
        if (arg_given(task->call, "frame") && !strstr(frame->url, arg_text(task->call, "frame")))
            continue;
        /* A selector would tell what a frame outside the grant holds; a ref came from a snapshot. */
        if (is_ref(target) ? *count || !frame_enter(task, frame, NULL) : !frame_in_reach(task, frame))
            continue;
        if (thorough)
            frame_open_roots(task, frame);
        if (thorough && starts_with(target, "label="))
            frame_find_listeners(task, frame);
        const struct json *found = frame_run(task, frame, "locate", FIELDS(TEXT("target", target)), err);
        const struct json *refs = json_get(found, "refs");
        if (!refs)
            return false;
        if (json_count(refs))
            *element = (struct element){ frame, json_cstr(json_at(refs, 0)), json_get(found, "point") };
        *count += json_count(refs);
    }
    return true;
}

static bool name_in_permit(struct task *task, struct element element, struct err *err)
{
    const struct json *about =
        frame_cover(task, element.frame, err)
            ? frame_run(task, element.frame, "describe", FIELDS(TEXT("ref", element.ref)), err)
            : NULL;
    const char *label = json_get_cstr(about, "label");
    task->permit->target = label ? without_passwords(task->browser, task->arena, str_of(label)).ptr : NULL;
    task->at_password = json_get_true(about, "isPassword");
    task->permit->fingerprint =
        format(task->arena, "%s %s %s", element.frame->url, element.ref, json_get_or(about, "href", ""));
    return about;
}

bool target_find(struct task *task, const char *target, struct element *element, struct err *err)
{
    int64_t deadline_ms = clock_steady_ms() + APPEAR_TIMEOUT_MS;
    size_t count = 0;
    if (!search_frames(task, target, false, element, &count, err))
        return false;
    if (!count && is_ref(target))
        return permit_refuse(task->permit, "STALE_REF", err, "%s is not on this page; take a new snapshot",
                             target);
    for (bool first = true; !count && (first || task_pause(task, deadline_ms)); first = false)
        if (!frames_list(task, err) || !search_frames(task, target, true, element, &count, err))
            return false;
    if (count != 1)
        return permit_refuse(task->permit, count ? "AMBIGUOUS_TARGET" : "TARGET_NOT_FOUND", err,
                             "%zu elements match '%s' in the granted frames; take a ref from a snapshot",
                             count, target);
    return name_in_permit(task, *element, err);
}

bool target_focused(struct task *task, struct element *element, struct err *err)
{
    *element = (struct element){ task->frames.items };
    for (int depth = 0; depth < MAX_FOCUS_DEPTH && element->frame; depth++) {
        const struct json *focus = frame_run(task, element->frame, "focused", NULL, err);
        if (!focus)
            return false;
        bool settled = equal(element->ref, json_get_cstr(focus, "ref")) || !json_get_true(focus, "mayHide");
        element->ref = json_get_cstr(focus, "ref");
        if (json_get_true(focus, "isFrame"))
            *element = (struct element){ element_content(task, *element) };
        else if (settled)
            return name_in_permit(task, *element, err);
        else
            element_open_roots(task, *element, 0);
    }
    return permit_refuse(task->permit, "TARGET_NOT_FOUND", err, "cannot tell which element has the focus");
}

bool target_check(struct task *task, struct element element, struct err *err)
{
    return frame_run(task, element.frame, "check", FIELDS(TEXT("ref", element.ref)), err);
}

bool target_admit(struct task *task, struct element *element, struct err *err)
{
    const char *target = arg_text(task->call, "target");
    return task_open_page(task, err) &&
           (target ? target_find(task, target, element, err) : target_focused(task, element, err)) &&
           password_open(task, *element, err) && target_check(task, *element, err) &&
           task_dispatch(task, err);
}

struct json *target_when_ready(struct task *task, struct element element, const char *name,
                               const struct field *fields, struct err *err)
{
    int64_t deadline_ms = clock_steady_ms() + ACTION_TIMEOUT_MS;
    struct json *answer = NULL;
    while (json_get(answer = frame_run(task, element.frame, name, fields, err), "wait"))
        if (!task_pause(task, deadline_ms)) {
            permit_set(task->permit, STATUS_REFUSED, "NOT_ACTIONABLE", err, "after %d s it is still %s",
                       ACTION_TIMEOUT_MS / 1000, json_get_or(answer, "wait", ""));
            return NULL;
        }
    return answer;
}
