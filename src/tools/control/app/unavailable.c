/* The back end of systems that have none. Nothing gets past desktop_open. */
#include "tools/control/app/desktop.h"

static bool unavailable(struct err *err)
{
    return fail(err, ERR_UNAVAILABLE,
                "desktop control is unavailable on this system; it needs Linux with AT-SPI");
}

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool desktop_open(struct arena *arena, struct desktop **desktop, struct err *err)
{
    return unavailable(err);
}

void desktop_close(struct desktop **desktop)
{
}

bool desktop_windows(struct desktop *desktop, struct widgets *windows, struct err *err)
{
    return unavailable(err);
}

struct widgets desktop_children(struct desktop *desktop, const struct widget *parent, size_t limit)
{
    return (struct widgets){ 0 };
}

bool desktop_refresh(struct desktop *desktop, struct widget *widget)
{
    return false;
}

struct rectangle desktop_bounds(struct desktop *desktop, const struct widget *widget)
{
    return (struct rectangle){ 0 };
}

const char *desktop_value(struct desktop *desktop, const struct widget *widget)
{
    return NULL;
}

bool desktop_invoke(struct desktop *desktop, const struct widget *widget, struct err *err)
{
    return unavailable(err);
}

bool desktop_set_value(struct desktop *desktop, const struct widget *widget, const char *text,
                       struct err *err)
{
    return unavailable(err);
}

bool desktop_select(struct desktop *desktop, const struct widget *item, struct err *err)
{
    return unavailable(err);
}

bool desktop_focus(struct desktop *desktop, const struct widget *widget, struct err *err)
{
    return unavailable(err);
}
