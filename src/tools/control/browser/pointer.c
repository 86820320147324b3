/* Verbs of the mouse. */
#include <unistd.h>

#include "base/system/clock.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "tools/control/browser/task.h"

#define EFFECT_TIMEOUT_MS 700
#define DOWNLOAD_TIMEOUT_MS (2 * MINUTE_MS)
#define DRAG_STEPS 5

/* In the coordinates of the session that takes the input. */
struct point {
    const char *session;
    double x, y;
};

static struct point point_of(const char *session, const struct json *answer)
{
    return (struct point){ session, json_real(json_get(answer, "x"), 0),
                           json_real(json_get(answer, "y"), 0) };
}

/* Scrolls the element into view, and finds a point at which it is topmost in every frame around it. */
static bool aim(struct task *task, struct element element, bool needs_enabled, struct point *point,
                struct err *err)
{
    const struct json *answer = target_when_ready(
        task, element, "aim",
        FIELDS(TEXT("ref", element.ref), FLAG("needsEnabled", needs_enabled), VALUE("point", element.point)),
        err);
    *point = point_of(element.frame->session, answer);
    for (struct element owner = element; answer && owner.frame->parent_id;) {
        struct point inner = point_of(NULL, answer);
        if (!frame_owner(task, owner.frame, &owner, err))
            return false;
        answer = target_when_ready(task, owner, "throughFrame",
                                   FIELDS(TEXT("ref", owner.ref), NUMBER("x", inner.x), NUMBER("y", inner.y)),
                                   err);
        if (equal(owner.frame->session, point->session))
            *point = point_of(point->session, answer);
    }
    return answer;
}

static int64_t send_mouse(struct task *task, struct point point, const char *type, bool held, int clicks)
{
    bool right = arg_flag(task->call, "right");
    const char *button = right ? "right" : "left";
    return cdp_send(&task->browser->cdp, point.session, "Input.dispatchMouseEvent",
                    FIELDS(TEXT("type", type), NUMBER("x", point.x), NUMBER("y", point.y),
                           NUMBER("buttons", held ? 1 + right : 0),
                           TEXT("button", held || clicks ? button : "none"), NUMBER("clickCount", clicks)));
}

static bool browser_saw_effect(const struct task *task)
{
    const struct happenings *seen = &task->browser->seen;
    return seen->navigated || seen->dialog || seen->requested || seen->logged || seen->opened_tab ||
           *seen->blocked || *seen->download || !*task->tab->id;
}

static bool confirm_effect(struct task *task, struct element element, struct err *err)
{
    int64_t deadline_ms = clock_steady_ms() + EFFECT_TIMEOUT_MS;
    const struct json *outcome = NULL;
    do
        outcome = frame_run(task, element.frame, "outcome", NULL, NULL);
    while (outcome && !json_get_true(outcome, "changed") && !browser_saw_effect(task) &&
           task_pause(task, deadline_ms));
    if (!json_get_true(outcome, "changed"))
        frame_run(task, element.frame, "disarm", NULL, NULL);
    if (json_get_cstr(outcome, "missed"))
        return permit_fail(task->permit, "NOT_ACTIONABLE", err, "%s came between, so the click was withheld",
                           json_get_cstr(outcome, "missed"));
    if (!task_settle(task, err))
        return false;
    if (json_get_true(outcome, "changed") || browser_saw_effect(task))
        return true;
    permit_set(task->permit, STATUS_DRIFT, "NO_EFFECT", err, "%s",
               json_get_true(outcome, "reached") ? "it got the click, but nothing was seen to change; look "
                                                   "at the page and console before repeating it"
                                                 : "the click did not reach it");
    return false;
}

bool element_click(struct task *task, struct element element, struct err *err)
{
    struct point point;
    if (!aim(task, element, true, &point, err) ||
        !frame_run(task, element.frame, "arm", FIELDS(TEXT("ref", element.ref)), err))
        return false;
    task->browser->seen = (struct happenings){ 0 };
    int64_t last = send_mouse(task, point, "mouseMoved", false, 0);
    for (int count = 1; count <= 1 + arg_flag(task->call, "double"); count++) {
        send_mouse(task, point, "mousePressed", true, count);
        last = send_mouse(task, point, "mouseReleased", false, count);
    }
    return (task_await(task, last, err) || browser_saw_effect(task)) && confirm_effect(task, element, err);
}

bool verb_click(struct task *task, struct err *err)
{
    struct element element;
    return target_admit(task, &element, err) && element_click(task, element, err);
}

bool verb_hover(struct task *task, struct err *err)
{
    struct element element;
    struct point point;
    return target_admit(task, &element, err) && aim(task, element, false, &point, err) &&
           (task_await(task, send_mouse(task, point, "mouseMoved", false, 0), err) ||
            task->browser->seen.dialog) &&
           task_settle(task, err);
}

static bool glide(struct task *task, struct point from, struct point to, struct err *err)
{
    for (int step = 1; step <= DRAG_STEPS; step++) {
        struct point at = { from.session, from.x + (to.x - from.x) * step / DRAG_STEPS,
                            from.y + (to.y - from.y) * step / DRAG_STEPS };
        if (!task_await(task, send_mouse(task, at, "mouseMoved", true, 0), err))
            return false;
    }
    return task_await(task, send_mouse(task, to, "mouseMoved", true, 0), err);
}

bool verb_drag(struct task *task, struct err *err)
{
    struct element source, goal;
    struct point from, to;
    if (!task_open_page(task, err) || !target_find(task, arg_text(task->call, "to"), &goal, err) ||
        !target_check(task, goal, err))
        return false;
    const char *goal_name = task->permit->target;
    if (!target_find(task, arg_text(task->call, "target"), &source, err) || !target_check(task, source, err))
        return false;
    if (!equal(source.frame->id, goal.frame->id))
        return fail(err, ERR_USAGE, "both ends of a drag must be in one frame");
    task->permit->target = format(task->arena, "%s to %s", task->permit->target, goal_name);
    if (!task_dispatch(task, err) || !aim(task, goal, false, &to, err) ||
        !aim(task, source, true, &from, err) || !frame_run(task, source.frame, "arm", NULL, err))
        return false;
    send_mouse(task, from, "mouseMoved", false, 0);
    bool moved = task_await(task, send_mouse(task, from, "mousePressed", true, 1), err) &&
                 aim(task, goal, false, &to, err) && glide(task, from, to, err);
    bool released =
        task_await(task, send_mouse(task, moved ? to : from, "mouseReleased", false, 1), moved ? err : NULL);
    return moved && (released || browser_saw_effect(task)) && confirm_effect(task, source, err);
}

bool verb_scroll(struct task *task, struct err *err)
{
    const char *target = arg_text(task->call, "target");
    if (!task_open_page(task, err))
        return false;
    struct element element = { task->frames.items };
    if ((target && !target_find(task, target, &element, err)) || !task_dispatch(task, err))
        return false;
    const struct json *position =
        frame_run(task, element.frame, "scroll",
                  FIELDS(TEXT("ref", element.ref), NUMBER("dx", arg_int(task->call, "dx")),
                         NUMBER("dy", arg_int(task->call, "dy"))),
                  err);
    json_merge(task->output, position);
    return position;
}

static bool save_download(struct task *task, struct err *err)
{
    const struct happenings *seen = &task->browser->seen;
    const char *kept = format(task->arena, "%s/downloads/%s", task->browser->profile, seen->download);
    const char *path = arg_text(task->call, "path"), *folder = NULL;
    AUTO(file_unmap) struct str content = { 0 };
    if (!path && !folder_make_temp(task->arena, "download", &folder, err))
        return false;
    path =
        path ? path
             : path_join(task->arena, folder, *seen->download_name ? path_name(seen->download_name) : "file");
    if (!folder_make(task->arena, path_parent(task->arena, path), 0777, err))
        return false;
    if (link(kept, path) != 0 && (!file_map(kept, &content, err) ||
                                  !file_write(task->arena, path, content, 0644, WRITE_EXCLUSIVE, err)))
        return false;
    json_set_cstr(task->output, "path", path);
    return tree_remove(kept, err);
}

bool verb_download(struct task *task, struct err *err)
{
    const struct happenings *seen = &task->browser->seen;
    const char *path = arg_text(task->call, "path");
    struct element element;
    if (task->browser->attached)
        return fail(err, ERR_USAGE, "an attached browser saves files in its own folder; use click");
    if (path && file_exists(path))
        return fail(err, ERR_USAGE, "%s exists; name a new file", path);
    if (!target_admit(task, &element, err) ||
        (!element_click(task, element, err) && !equal(task->permit->reason, "NO_EFFECT")))
        return false;
    int64_t now_ms = clock_steady_ms();
    while (!among(seen->download_state, "completed canceled") && !*seen->blocked &&
           task_pause(task, now_ms + (*seen->download ? DOWNLOAD_TIMEOUT_MS : 2 * ACTION_TIMEOUT_MS)))
        continue;
    task->permit->reason = NULL;
    if (!task_settle(task, err))
        return false;
    if (!equal(seen->download_state, "completed"))
        return permit_fail(task->permit, "NO_DOWNLOAD", err, "%s",
                           *seen->download ? "the download did not finish" : "the click began no download");
    return save_download(task, err);
}
