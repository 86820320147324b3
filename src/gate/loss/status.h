/* What git knows of the files that an action would destroy: one `git status` for each repository. */
#pragma once

#include "base/map.h"

enum file_state { FILE_CLEAN, FILE_MODIFIED, FILE_UNTRACKED, FILE_IGNORED };

struct status_entry {
    enum file_state state;
    bool staged_only; /* the work tree has what the index has */
    bool conflicted;
    const char *head_blob; /* NULL if HEAD lacks the file */
    bool hidden;           /* git was told not to look at it, so it may differ */
};

struct git_status {
    const char *root;
    struct map entries;  /* by path from the root; a folder's ends with a slash */
    bool known;          /* if git failed, nothing counts as saved */
    const char *failure; /* and this says why */
};

enum status_scope {
    STATUS_TRACKED,   /* pathspecs are git's own, relative to the folder */
    STATUS_UNTRACKED, /* the same, with each untracked file */
    STATUS_ALL,       /* pathspecs are literal, and ignored files are told apart */
};

/* No pathspecs, or very many, means the whole work tree. */
struct git_status status_read(struct arena *arena, const char *folder, struct strings pathspecs,
                              enum status_scope scope);

/* The entry of an absolute path, or of the untracked or ignored folder that it lies in. */
struct status_entry status_of(const struct git_status *status, const char *path);
