/* Pretending to be another screen or device, and finding what does not fit on it. */
#include "tools/control/browser/task.h"

#define MAX_VIEWPORT_PIXELS 8000
#define TOUCH_POINTS 5
#define APPLE_AGENT(device)                                                                                 \
    "Mozilla/5.0 (" device " OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 " \
    "Mobile/15E148 Safari/604.1"
#define ANDROID_AGENT                                                                                    \
    "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Mobile " \
    "Safari/537.36"

/* The viewports of an iPhone 15, an iPhone SE, a Pixel 7 and an iPad mini. */
static const struct {
    const char *name;
    struct emulation emulation;
} devices[] = {
    { "iphone", { 393, 659, 3, true, APPLE_AGENT("iPhone; CPU iPhone") } },
    { "iphone-se", { 375, 667, 2, true, APPLE_AGENT("iPhone; CPU iPhone") } },
    { "android", { 412, 839, 2.625, true, ANDROID_AGENT } },
    { "ipad", { 768, 1024, 2, true, APPLE_AGENT("iPad; CPU") } },
    { "desktop", { 0 } },
};

int64_t emulation_apply(struct browser *browser, struct tab *tab)
{
    AUTO(arena_release) struct arena scratch = { 0 };
    const struct emulation *wanted = &browser->emulation;
    struct cdp *cdp = &browser->cdp;
    if (wanted->width)
        cdp_send(cdp, tab->session, "Emulation.setDeviceMetricsOverride",
                 FIELDS(NUMBER("width", wanted->width), NUMBER("height", wanted->height),
                        NUMBER("deviceScaleFactor", wanted->pixel_ratio), FLAG("mobile", wanted->mobile)));
    else
        cdp_send(cdp, tab->session, "Emulation.clearDeviceMetricsOverride", NULL);
    cdp_send(cdp, tab->session, "Emulation.setTouchEmulationEnabled",
             FIELDS(FLAG("enabled", wanted->mobile), NUMBER("maxTouchPoints", TOUCH_POINTS)));
    cdp_send(cdp, tab->session, "Emulation.setUserAgentOverride",
             FIELDS(TEXT("userAgent", wanted->user_agent ? wanted->user_agent : "")));
    const struct json *features =
        array_of(&scratch, FIELDS(TEXT("name", "prefers-color-scheme"),
                                  TEXT("value", wanted->color_scheme ? wanted->color_scheme : "")));
    return cdp_send(cdp, tab->session, "Emulation.setEmulatedMedia", FIELDS(VALUE("features", features)));
}

static bool read_viewport(struct arena *arena, const char *text, struct emulation *wanted, struct err *err)
{
    struct regex *size = regex_literal(arena, "^\\s*(\\d+)\\s*(?:[xX,*]|×)\\s*(\\d+)\\s*$");
    int64_t width = 0, height = 0;
    if (!regex_find(size, str_of(text), 0) || !str_to_int(regex_group(size, 1), &width) ||
        !str_to_int(regex_group(size, 2), &height) || MIN(width, height) < 1 ||
        MAX(width, height) > MAX_VIEWPORT_PIXELS)
        return fail(err, ERR_USAGE, "a viewport is such as 800x600, with each side from 1 to %d",
                    MAX_VIEWPORT_PIXELS);
    wanted->width = (int)width;
    wanted->height = (int)height;
    return true;
}

/* What the call does not name stays as it was. */
static bool read_emulation(struct task *task, struct emulation *wanted, struct err *err)
{
    const char *scheme =
        arg_given(task->call, "color_scheme") ? arg_text(task->call, "color_scheme") : wanted->color_scheme;
    for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
        if (equal(devices[i].name, arg_text(task->call, "device")))
            *wanted = devices[i].emulation;
    LIST_EACH (known, LIST("light", "dark"))
        if (equal(known, scheme))
            wanted->color_scheme = known;
    return !arg_given(task->call, "viewport") ||
           read_viewport(task->arena, arg_text(task->call, "viewport"), wanted, err);
}

void report_layout(struct task *task)
{
    const struct emulation *emulation = &task->browser->emulation;
    if (emulation->width && frames_list(task, NULL) && frame_in_reach(task, task->frames.items))
        json_merge(task->output, frame_run(task, task->frames.items, "layout",
                                           FIELDS(FLAG("mobile", emulation->mobile)), NULL));
}

bool verb_emulate(struct task *task, struct err *err)
{
    struct browser *browser = task->browser;
    struct emulation wanted = browser->emulation;
    if (!read_emulation(task, &wanted, err) || !task_admit_setting(task, err))
        return false;
    browser->emulation = wanted;
    for (struct tab *tab = browser->tabs; tab < browser->tabs + MAX_TABS; tab++)
        if (*tab->id && tab != task->tab)
            emulation_apply(browser, tab);
    if (!task_await(task, emulation_apply(browser, task->tab), err))
        return false;
    json_set_cstr(task->output, "viewport",
                  wanted.width ? format(task->arena, "%dx%d", wanted.width, wanted.height) : "the window's");
    json_set_optional(task->output, "color_scheme", wanted.color_scheme);
    report_layout(task);
    return true;
}
