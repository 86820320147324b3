/* What `undo` and `rewind` share: describing their plans, and carrying them out on the record. */
#pragma once

#include "snapshot/patch.h"
#include "snapshot/restore/apply.h"
#include "undo/pick.h"

/* A plan for one project, and the calls that it takes back. */
struct part {
    struct plan plan;
    struct calls calls;
    struct recorded_call resumed; /* the unfinished undo or rewind that it completes, if it has a position */
};

struct restoration {
    enum call_role role;
    const char *subject; /* as `telos log` will show it */
    const char *request; /* the same for every command that means the same, so that one can finish another */
    const char *session; /* whose it is, if not the caller's own */
    const char *undoes;
    VEC(struct part) parts;
};

/* Plans to take the courses back or, if the same request was cut short there, to finish that. */
MUST_USE bool restoration_add(struct call *call, struct restoration *restoration, const struct pick *pick,
                              const struct courses *courses, enum plan_style style, struct err *err);

/* How many of the steps that a person would want listed are in this state. */
size_t restoration_count(const struct restoration *restoration, enum step_state state);
bool restoration_is_resumed(const struct restoration *restoration);

/* Sets to_restore, changed, files, left and not_saved. */
void restoration_describe(struct call *call, const struct restoration *restoration, struct json *into);
/* What it would change, as a patch. With `only`, that is of one path. */
MUST_USE bool restoration_patch(struct call *call, const struct restoration *restoration, const char *only,
                                struct patch_files *files, struct buf *patch, struct err *err);

/*
 * Describes it in the call's result and, unless --dry-run is given, carries it out. A conflict is ERR_DENIED
 * and changes nothing. If something could not be restored, the exit status says so.
 */
MUST_USE bool restoration_run(struct call *call, struct restoration *restoration, struct err *err);

/* The files of such a result, and what was left. */
void restoration_show(const struct json *result, struct screen *screen);
