/* A work tree beside a commit. It goes by content, so nothing in git's index can hide a change. */
#pragma once

#include "snapshot/scratch.h"

#define GIT_MODE_SUBMODULE 0160000

/* A path that git does not ignore, and that is not as the commit has it. */
struct difference {
    const char *name;       /* relative to the folder that was compared */
    struct version version; /* a folder only if it holds a repository, which the caller may compare in turn */
    const char *base_id;    /* what the commit has there, or NULL */
    unsigned base_mode;
    bool is_untracked;
};

struct differences {
    VEC_FIELDS(struct difference);
};

/* `history`, which may be NULL, must have just taken a snapshot. It spares reading the files that it has. */
MUST_USE bool checkout_compare(struct arena *arena, const struct history *history, const char *folder,
                               const char *commit, struct differences *differences, struct err *err);

/* For checkout_blobs: one file, as `git update-index --index-info` takes it. */
void checkout_list_blob(struct buf *list, unsigned mode, const char *id, const char *name);
/* Has git write the blobs below *folder as in a checkout, with its filters. The scratch "index" lists them.
 */
MUST_USE bool checkout_blobs(struct scratch *scratch, const char *repository, struct str list,
                             const char **folder, struct err *err);

/* What is at the path now, with its content stored. It is VERSION_UNKNOWN if that fails. */
struct version version_keep(struct history *history, const char *path);
/* The same, without storing a file. */
struct version version_read(const char *path);
