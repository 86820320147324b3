/* One file or folder on its way to a new name. Paths are absolute. */
#pragma once

#include "shell/invocation/invocation.h"

struct transfer {
    struct invocation *call;
    const struct options *options;
    enum access_kind replaces; /* what happens to a file that is in the way */
    unsigned flags;
    const char *backup_suffix; /* under which that file is kept, if the next backup may replace it */
    bool recursive, mirrors;
    bool follows_unseen; /* an earlier program of the line may have made files */
    bool is_fetched;     /* from another machine or a container */
    bool is_sure;        /* of its operands, and of what its options mean */
    bool is_exact;       /* it makes no folder on the way to its target */
};

/* Copies, moves or hard-links it, as the call's program does. */
void transfer_one(struct transfer transfer, const char *from, const char *to);
/* Whether a pattern or a folder among its sources may by then have names that it has not now. */
bool transfer_may_bring_more(const struct transfer *transfer);
/* Makes a symbolic link, whose text is read from the folder that it lies in. */
void transfer_link(const struct transfer *transfer, const char *text, const char *to);
