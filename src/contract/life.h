/* The life of a run: its statuses, the events in its ledger, and the one table that joins them. */
#pragma once

#include "formats/json.h"

enum run_status {
    RUN_IDLE, /* there is no such run */
    RUN_RUNNING,
    RUN_COMPLETE,
    RUN_REJECTED,
    RUN_UNCERTAIN,
    RUN_BLOCKED,
    RUN_SUPERSEDED,
    RUN_UNREADABLE,
};
extern const char *const run_status_names[]; /* ends with NULL */

/* A name that no status has is RUN_UNREADABLE. */
enum run_status run_status_named(const char *name);

enum run_event {
    RUN_EVENT_UNKNOWN,
    RUN_EVENT_OPEN,
    RUN_EVENT_CHECK,
    RUN_EVENT_CONTEXT,
    RUN_EVENT_DIAGNOSIS,
    RUN_EVENT_QUESTION,
    RUN_EVENT_EVIDENCE,
    RUN_EVENT_NOTE,    /* of any other kind */
    RUN_EVENT_REFUSAL, /* of an approval */
    RUN_EVENT_STOP,    /* the agent was told that it was finishing unverified */
    RUN_EVENT_APPROVE,
    RUN_EVENT_REJECT,
    RUN_EVENT_DOUBT,
    RUN_EVENT_BLOCK,
    RUN_EVENT_RETRY,
    RUN_EVENT_UNBLOCK,
    RUN_EVENT_EXTEND,
    RUN_EVENT_SUPERSEDE,
};

struct run_transition {
    const char *verb, *kind; /* `kind` tells a verb's events apart, and NULL stands for any other */
    unsigned from;           /* a bit for each status in which it may happen */
    enum run_status to;      /* RUN_IDLE leaves the status as it is */
    const char *in_history;  /* NULL if the run's history leaves it out */
    bool begins_attempt;
};

const struct run_transition *run_transition_of(enum run_event event);
enum run_event run_event_named(const char *verb, const char *kind);
bool run_event_may_follow(enum run_event event, enum run_status status);
bool run_event_is_verdict(enum run_event event);
