#include "contract/life.h"

const char *const run_status_names[] = { "idle",    "running",    "complete",   "rejected", "uncertain",
                                         "blocked", "superseded", "unreadable", NULL };

enum {
    IDLE = 1 << RUN_IDLE,
    RUNNING = 1 << RUN_RUNNING,
    REJECTED = 1 << RUN_REJECTED,
    UNCERTAIN = 1 << RUN_UNCERTAIN,
    BLOCKED = 1 << RUN_BLOCKED,
    UNFINISHED = RUNNING | REJECTED | UNCERTAIN | BLOCKED,
};

static const struct run_transition transitions[] = {
    [RUN_EVENT_UNKNOWN] = { "" },
    [RUN_EVENT_OPEN] = { "run.open", NULL, IDLE, RUN_RUNNING },
    [RUN_EVENT_CHECK] = { "run.check", NULL, RUNNING },
    [RUN_EVENT_CONTEXT] = { "run.context", NULL, RUNNING },
    [RUN_EVENT_DIAGNOSIS] = { "run.note", "diagnosis", RUNNING },
    [RUN_EVENT_QUESTION] = { "run.note", "question", RUNNING, RUN_BLOCKED, "blocked" },
    [RUN_EVENT_EVIDENCE] = { "run.note", "evidence", RUNNING },
    [RUN_EVENT_NOTE] = { "run.note", NULL, RUNNING },
    [RUN_EVENT_REFUSAL] = { "run.refusal", NULL, RUNNING },
    [RUN_EVENT_STOP] = { "run.stop", NULL, RUNNING | REJECTED },
    [RUN_EVENT_APPROVE] = { "run.verdict", "complete", RUNNING, RUN_COMPLETE, "approved" },
    [RUN_EVENT_REJECT] = { "run.verdict", "rejected", RUNNING, RUN_REJECTED, "rejected" },
    [RUN_EVENT_DOUBT] = { "run.verdict", "uncertain", RUNNING, RUN_UNCERTAIN, "uncertain" },
    [RUN_EVENT_BLOCK] = { "run.verdict", NULL, RUNNING, RUN_BLOCKED, "blocked" },
    [RUN_EVENT_RETRY] = { "run.decision", "started", REJECTED | UNCERTAIN, RUN_RUNNING, "started", true },
    [RUN_EVENT_UNBLOCK] = { "run.decision", "unblocked", BLOCKED, RUN_RUNNING, "unblocked", true },
    [RUN_EVENT_EXTEND] = { "run.decision", "extended", UNFINISHED, RUN_IDLE, "extended" },
    [RUN_EVENT_SUPERSEDE] = { "run.decision", "superseded", UNFINISHED, RUN_SUPERSEDED, "superseded" },
};

enum run_status run_status_named(const char *name)
{
    int index = list_index(run_status_names, name);
    return index < 0 ? RUN_UNREADABLE : (enum run_status)index;
}

const struct run_transition *run_transition_of(enum run_event event)
{
    return &transitions[event];
}

enum run_event run_event_named(const char *verb, const char *kind)
{
    for (size_t event = 0; event < ARRAY_SIZE(transitions); event++) {
        const struct run_transition *row = &transitions[event];
        if (equal(verb, row->verb) && (!row->kind || equal(kind, row->kind)))
            return (enum run_event)event;
    }
    return RUN_EVENT_UNKNOWN;
}

bool run_event_may_follow(enum run_event event, enum run_status status)
{
    return transitions[event].from & 1U << status;
}

bool run_event_is_verdict(enum run_event event)
{
    return equal(transitions[event].verb, "run.verdict");
}
