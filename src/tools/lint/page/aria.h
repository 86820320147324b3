/* WAI-ARIA 1.2's roles and attributes, and the roles that HTML elements have by themselves. */
#pragma once

#include "formats/html/dom.h"

enum role_trait {
    ROLE_NAMED_BY_CONTENT = 1 << 0,
    ROLE_WIDGET = 1 << 1,
    ROLE_FIELD = 1 << 2,
    ROLE_FLAT = 1 << 3,    /* its children are presentational */
    ROLE_UNNAMED = 1 << 4, /* it may not be given a name */
    ROLE_LINK = 1 << 5,
};

/* Lists are words with spaces between, and attributes lack their "aria-". */
struct role {
    const char *name;
    unsigned traits;
    const char *supported, *required;
    const char *parents, *children;
};

struct aria_attribute {
    const char *name;
    bool global;
    const char *values; /* its tokens, or "#integer", "#number", or NULL for any text */
};

/* NULL if there is none of that name. */
const struct role *role_named(struct str name);
const struct aria_attribute *aria_attribute_named(const char *name);
bool aria_value_valid(const struct aria_attribute *attribute, struct str value);

/* NULL where HTML gives none. */
const struct role *role_implicit(const struct node *node);
/* The first known word of its `role`, or NULL. */
const struct role *role_explicit(const struct node *node);
/* In lower case; "text" if it is absent or unknown. */
const char *input_type(const struct node *node);

static inline bool role_is(const struct role *role, const char *names)
{
    return role && names && among(role->name, names);
}

static inline bool role_has(const struct role *role, unsigned traits)
{
    return role && role->traits & traits;
}
