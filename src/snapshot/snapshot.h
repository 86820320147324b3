/*
 * Taking snapshots around calls. A change between a call's two snapshots is that call's, and one between
 * calls is the owner's. Each function commits the history.
 */
#pragma once

#include "snapshot/store/store.h"

struct snapshot_request {
    bool whole;          /* the project, and not only the named paths */
    bool root_too_large; /* the project is a folder such as home, which is never scanned */
    struct named_paths named;
    int64_t time_limit_ms; /* what is not read by then is left for the next snapshot */
    bool durable;
    int64_t ran_since_ms; /* of a call that is ending: when its host says that it really started, or 0 */
};

/* Brings the snapshot up to date. *seen, if wanted, is what changed. */
MUST_USE bool snapshot_take(struct history *history, const struct snapshot_request *request,
                            struct changes *seen, struct err *err);

/* Takes a snapshot and then records the call, whose position it sets. A tool's call is then running. */
MUST_USE bool snapshot_begin_call(struct history *history, const struct snapshot_request *request,
                                  struct recorded_call *call, struct err *err);
/* Takes the call's second snapshot, of what it could change. The request gives only the limits. */
MUST_USE bool snapshot_end_call(struct history *history, const struct snapshot_request *request,
                                struct recorded_call *call, enum call_ending ending, struct err *err);
/* Ends the session's calls that are still running, since their turn is over. */
MUST_USE bool snapshot_abandon_calls(struct history *history, const struct snapshot_request *request,
                                     const char *session, struct err *err);

/* The running call on whose behalf Telos itself acts, if there is one. */
bool snapshot_enclosing_call(const struct history *history, struct recorded_call *call);

/* The changes that are the call's, or may be. */
struct changes call_changes(const struct history *history, const struct recorded_call *call);
/* What an outcome's receipt seals: the changes that the journal has under the call's own name. */
struct digest call_changes_digest(const struct history *history, const struct recorded_call *call);
