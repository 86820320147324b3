/* Decisions across all sessions, in order of time. A ledger is in that order too, so no index is needed. */
#pragma once

#include "formats/json.h"

struct audit_window {
    int64_t start_ms, end_ms; /* the end is left out */
    const char *after;        /* a cursor that audit_entries gave, or NULL */
    size_t limit;
};

/* An array of {id, timestamp, verdict, agent_id, action_name, previous_id, ...}. *next is NULL if that was
 * all. */
MUST_USE bool audit_entries(struct arena *arena, struct audit_window window, struct json **entries,
                            const char **next, struct err *err);
