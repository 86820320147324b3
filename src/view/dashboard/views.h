/* What the dashboard's page, in page/, asks for. Most answers are the results of commands. */
#pragma once

#include "base/crypto.h"
#include "base/system/embedded.h"
#include "command/call.h"

extern const struct embedded_file dashboard_files[];

struct viewer {
    const struct command *const *table;
    const char *project_root;
    const struct keypair *owner; /* NULL unless it was unlocked */
};

MUST_USE bool view_answer(struct arena *arena, const struct viewer *viewer, const char *name,
                          const struct json *args, struct json **result, struct err *err);
/* Whether it can be stopped halfway. */
bool view_only_reads(const char *name);

/* diff.c: how undoing the act `id` would change its file `path`. */
bool diff_view(struct call *call, struct err *err);
/* kernel.c: runs a kernel on its example, chooses a renderer from `signals`, and records the choice. */
bool kernel_view(struct call *call, struct err *err);
