/* The git program, run so that it takes no lock, asks nothing and starts no monitor or pager. */
#pragma once

#include "base/system/process.h"

/* A process that runs `git ARGS` in folder, for callers that want to adjust it or read its exit code. */
struct process git_process(struct arena *arena, const char *folder, const char *const *args);

/* Standard output of `git ARGS`. Any exit code but 0 is an error that quotes git's message. */
MUST_USE bool git_run(struct arena *arena, const char *folder, const char *const *args, struct str *out,
                      struct err *err);
MUST_USE bool git_finish(struct arena *arena, const struct process *process, struct str *out,
                         struct err *err);
/* The same, for a caller that also wants its warnings. */
MUST_USE bool git_complete(struct arena *arena, const struct process *process, struct process_result *result,
                           struct err *err);

/* A git that only lists, and runs while the caller does something else. Every start needs its collect. */
struct git_job {
    pid_t pid;
    int output;
    const char *folder;
};
MUST_USE bool git_start(struct arena *arena, const char *folder, const char *const *args, struct git_job *job,
                        struct err *err);
/* With no `out`, the job is abandoned. */
bool git_collect(struct arena *arena, struct git_job *job, struct str *out, struct err *err);

/* Output of git_run, trimmed; NULL if git failed or printed nothing. */
const char *git_value(struct arena *arena, const char *folder, const char *const *args);

/* The top of the work tree that holds path, found without starting git. NULL outside one. */
const char *git_root(struct arena *arena, const char *path);

#define GIT_MAX_HOOK_BYTES (256 * KIB) /* of a hook or a config file that is read */

/* Whether git would run something for the hook of this name, with `folder` as its folder of hooks. */
bool git_has_hook(struct arena *arena, const char *folder, const char *name);
/* Whether a file or folder is named so that it is worth asking git where its hooks are. */
bool git_may_be_hook(const char *path);
/* Whether the path is one where git reads its settings. */
bool git_is_config(const char *path);

/* Before "diff". A hunk's header would quote an earlier line, where no redactor can tell what it is part of.
 */
#define GIT_BARE_HUNKS "-c", "diff.default.xfuncname=a^"
