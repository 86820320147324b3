/* Whether a file is this session's own work, by when it was made and what was saved before each edit. */
#pragma once

#include <sys/stat.h>

#include "base/json.h"
#include "gate/loss/status.h"

/* From just before a tool call to its after-event, in microseconds since 1970. */
struct window {
    int64_t opened_us, closed_us;
};

/* Start one as `{ arena, session }`. The ledger is read at the first question. */
struct ownership {
    struct arena *arena;
    const char *session;
    bool loaded;
    VEC(struct window) windows;
    struct strings saving_receipts; /* newest first */
    struct map earlier;             /* by path: what was saved of it, newest first */
};

bool is_own_file(struct ownership *ownership, const char *path, const struct stat *info,
                 const struct status_entry *entry);
/* Whether it came into being during one of the session's calls. */
bool is_born_in_session(struct ownership *ownership, const char *path);

/* A time after that of every file so far, and not after that of any file from now on. */
int64_t file_clock_us(struct arena *arena);
