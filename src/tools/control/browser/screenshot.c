/* Pictures of the viewport, the whole page or one element, without secrets. */
#include "base/sha256.h"
#include "base/system/file.h"
#include "base/system/path.h"
#include "base/text/encoding.h"
#include "tools/control/browser/task.h"

#define MAX_SCREENSHOT_PIXELS 16000 /* along each side */

/* In CSS pixels, from the top left corner of the page. */
struct area {
    double x, y, width, height;
};

static double number_in(const struct json *object, const char *key)
{
    return json_real(json_get(object, key), 0);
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

static bool element_area(struct task *task, struct element element, struct area *area, struct err *err)
{
    const struct json *box =
        target_when_ready(task, element, "showBox", FIELDS(TEXT("ref", element.ref)), err);
    *area = (struct area){ number_in(box, "x"), number_in(box, "y"), number_in(box, "width"),
                           number_in(box, "height") };
    while (box && element.frame->parent_id) {
        if (!frame_owner(task, element.frame, &element, err))
            return false;
        box = frame_run(task, element.frame, "frameCorner", FIELDS(TEXT("ref", element.ref)), err);
        area->x += number_in(box, "x");
        area->y += number_in(box, "y");
    }
    return box;
}

static bool holds(struct area outer, struct area inner)
{
    return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width &&
           inner.y + inner.height <= outer.y + outer.height;
}

/* A dense screen gives no larger picture: a point in it is the X,Y of a target. */
static bool choose_clip(struct task *task, struct element element, struct json **clip, bool *beyond_viewport,
                        struct err *err)
{
    struct area area = { 0 };
    if (element.ref && !element_area(task, element, &area, err))
        return false;
    const struct json *metrics = task_command(task, task->tab->session, "Page.getLayoutMetrics", NULL, err);
    const struct json *shown = json_get(metrics, "cssLayoutViewport"),
                      *page = json_get(metrics, "cssContentSize");
    struct area viewport = { number_in(shown, "pageX"), number_in(shown, "pageY"),
                             number_in(shown, "clientWidth"), number_in(shown, "clientHeight") };
    if (element.ref)
        area = (struct area){ area.x + viewport.x, area.y + viewport.y, area.width, area.height };
    else if (arg_flag(task->call, "full_page"))
        area = (struct area){ 0, 0, number_in(page, "width"), number_in(page, "height") };
    else
        area = viewport;
    if (MAX(area.width, area.height) > MAX_SCREENSHOT_PIXELS)
        json_set_int(task->output, "cut_at_pixels", MAX_SCREENSHOT_PIXELS);
    *beyond_viewport = !holds(viewport, area);
    *clip = object_of(task->arena, FIELDS(NUMBER("x", area.x), NUMBER("y", area.y),
                                          NUMBER("scale", 1 / MAX(task->browser->emulation.pixel_ratio, 1)),
                                          NUMBER("width", MIN(area.width, MAX_SCREENSHOT_PIXELS)),
                                          NUMBER("height", MIN(area.height, MAX_SCREENSHOT_PIXELS))));
    return metrics;
}

const char *screenshot_take(struct task *task, struct element element, struct json *secrets, struct err *err)
{
    struct json *clip = NULL, *reply = NULL;
    bool beyond_viewport = false;
    /* A tab behind another may never be painted. The user's own tabs stay as they are. */
    if (!task->browser->attached)
        task_command(task, task->tab->session, "Page.bringToFront", NULL, NULL);
    bool needs_clip = element.ref || arg_flag(task->call, "full_page") || task->browser->emulation.mobile;
    if (needs_clip && !choose_clip(task, element, &clip, &beyond_viewport, err))
        return NULL;
    LIST_EACH (password, task->browser->passwords.items)
        json_push_cstr(secrets, password);
    if (mask(task, secrets, err))
        reply =
            task_command(task, task->tab->session, "Page.captureScreenshot",
                         FIELDS(VALUE("clip", clip), FLAG("captureBeyondViewport", beyond_viewport)), err);
    VEC_EACH (frame, &task->frames)
        frame_run(task, frame, "unmask", NULL, NULL);
    return json_get_cstr(reply, "data");
}

bool verb_screenshot(struct task *task, struct err *err)
{
    const char *path = arg_text(task->call, "path"), *target = arg_text(task->call, "target"), *folder = NULL;
    struct str png;
    if (path && !equal(str_lower(task->arena, str_of(path_extension(path))), ".png"))
        return fail(err, ERR_USAGE, "the name of a screenshot must end in .png");
    if (!task_open_page(task, err))
        return false;
    struct element element = { task->frames.items };
    if ((target && !target_find(task, target, &element, err)) || !task_dispatch(task, err))
        return false;
    const char *encoded = screenshot_take(task, element, json_new_array(task->arena), err);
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
