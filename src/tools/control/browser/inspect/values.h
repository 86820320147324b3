/* The arguments of a console call as text, as the Console standard and a browser's own console show them. */
#pragma once

#include "formats/json.h"

/* Chrome's preview of an object has only its first level and five members. This gets the rest. */
struct expander {
    const struct json *(*properties_of)(void *context, const char *object_id); /* may give NULL */
    void *context;
};

/* `values` are Runtime.RemoteObject, and the first may be a format string. `expander` may be NULL. */
const char *logged_text(struct arena *arena, const struct json *values, const struct expander *expander);
