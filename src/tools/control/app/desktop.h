/* The desktop's accessibility tree. A back end, chosen in tools/control/area.cmake, fills this interface. */
#pragma once

#include "base/err.h"
#include "base/str.h"

struct desktop;

struct widget {
    const char *owner, *id; /* the back end's handles for the program and for the element in it */
    const char *role, *name;
    const char *program; /* of a window */
    bool showing, enabled, focused, checked, selected, editable, secret, terminal;
};

/* In pixels from the window's corner. It is empty if the element is not drawn. */
struct rectangle {
    int64_t left, top, right, bottom;
};

struct widgets {
    VEC_FIELDS(struct widget);
};

/* Fails with ERR_UNAVAILABLE where there is no desktop. */
MUST_USE bool desktop_open(struct arena *arena, struct desktop **desktop, struct err *err);
void desktop_close(struct desktop **desktop);

MUST_USE bool desktop_windows(struct desktop *desktop, struct widgets *windows, struct err *err);
/* At most `limit`. An element that has vanished has none. */
struct widgets desktop_children(struct desktop *desktop, const struct widget *parent, size_t limit);
/* Reads the role, name and states again. False if it has vanished. */
bool desktop_refresh(struct desktop *desktop, struct widget *widget);
struct rectangle desktop_bounds(struct desktop *desktop, const struct widget *widget);
/* Its text or number, or NULL. */
const char *desktop_value(struct desktop *desktop, const struct widget *widget);

MUST_USE bool desktop_invoke(struct desktop *desktop, const struct widget *widget, struct err *err);
MUST_USE bool desktop_set_value(struct desktop *desktop, const struct widget *widget, const char *text,
                                struct err *err);
MUST_USE bool desktop_select(struct desktop *desktop, const struct widget *item, struct err *err);
MUST_USE bool desktop_focus(struct desktop *desktop, const struct widget *widget, struct err *err);
