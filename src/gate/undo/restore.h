/* Putting back what one act destroyed. */
#pragma once

#include "base/json.h"

enum step_state {
    STEP_INTACT, /* it is as it was saved */
    STEP_RESTORE,
    STEP_CHANGED, /* someone changed it after the act */
};

struct step {
    const struct json *entry;
    const char *name; /* a path, or a ref's label */
    enum step_state state;
};

struct restoration {
    const char *id;
    const struct json *manifest, *receipt;
    VEC(struct step) steps;
    size_t to_restore, changed;
};

/* Compares an act's manifest, which must be the one that its receipt sealed, with the disk. Changes nothing.
 */
MUST_USE bool restoration_plan(struct arena *arena, const char *id, struct restoration *plan,
                               struct err *err);

/* Saves what it will overwrite, records that in `session`, and then restores. *receipt_id undoes the undo. */
MUST_USE bool restoration_apply(struct arena *arena, const struct restoration *plan, const char *session,
                                const char **receipt_id, struct err *err);
