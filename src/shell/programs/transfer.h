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
    bool
        may_bring_more; /* a pattern or folder among its sources may by then have names that it has not now */
    bool is_sure;       /* of its operands, and of what its options mean */
    bool is_exact;      /* it makes no folder on the way to its target */
};

/* transfer.c */
/* Copies, moves or hard-links it, as the call's program does. */
void transfer_one(struct transfer transfer, const char *from, const char *to);
/* Makes a symbolic link, whose text is read from the folder that it lies in. */
void transfer_link(const struct transfer *transfer, const char *text, const char *to);

/* transfer_unknown.c */
/* A source that is not known goes into the folder. */
void transfer_from_unknown(const struct transfer *transfer, const struct value *source, const char *folder);
/* The sources go to a destination that is not known. */
void transfer_to_unknown(const struct transfer *transfer, struct values sources,
                         const struct value *destination);
/* Notes a move of which either end is not known. */
void transfer_move_unknown(struct invocation *call, struct values sources, const struct value *destination);
/* Holds it if the source may replace an earlier arrival of unknown name in the folder. */
void transfer_check_arrival(const struct transfer *transfer, const struct value *source, const char *folder);
/* The flags with which a source that is not known touches its target. */
unsigned transfer_unknown_reach(const struct transfer *transfer);
