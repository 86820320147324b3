/* A private folder in the store, where git can be given saved content as files. */
#pragma once

#include "base/system/process.h"
#include "snapshot/store/store.h"

/* Start one as `{ history }`, with AUTO(scratch_remove). It is made at first use. */
struct scratch {
    struct history *history;
    const char *folder;
};

MUST_USE bool scratch_path(struct scratch *scratch, const char *name, const char **path, struct err *err);
MUST_USE bool scratch_write(struct scratch *scratch, const char *name, struct str content, const char **path,
                            struct err *err);
void scratch_remove(struct scratch *scratch);

/* `git ARGS` in that folder, with no repository around it and none of the user's settings. */
struct process scratch_git(const struct scratch *scratch, const char *const *args);
/* Adds "NAME=value" to the environment of a git. */
void git_set_variable(struct arena *arena, struct process *git, const char *name, const char *value);
