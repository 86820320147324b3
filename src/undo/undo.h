/* `telos undo`: restoring what one call destroyed. */
#pragma once

#include "undo/restore.h"

/* Plans the undo of the call with this id, in a store that is open. */
MUST_USE bool undo_plan(struct call *call, struct store *store, const char *id,
                        struct restoration *restoration, struct err *err);

bool undo_run(struct call *call, struct err *err);
void undo_show(const struct json *result, struct screen *screen);
