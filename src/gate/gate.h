/* The one gate: gather the facts, decide, settle any hold, take a snapshot, and record. */
#pragma once

#include "gate/decide.h"
#include "gate/ending.h"
#include "gate/facts.h"

struct judgement {
    struct policy policy;
    struct json *body; /* the action with its facts */
    struct ruling ruling;
    struct stakes stakes;
    struct anchor *anchor; /* in force over a host's call, or NULL */
    const struct json *score;
};

/* Decides without changing or recording anything. Fails if the policy cannot be read. */
MUST_USE bool gate_judge(struct arena *arena, const struct command *const *table, const struct action *action,
                         struct judgement *judgement, struct err *err);

struct admission {
    enum decision decision; /* after any approval */
    const char *message;    /* for the model: why not, or an anchor's doubt about a call that runs */
    const char *hold_id;    /* if the owner can still approve */
    const struct json *facts;
    struct json *receipt; /* NULL if a read was let through while the ledger is unusable */
};

enum admit_flags {
    /* The host puts a hold to a person, and may then run the call. */
    ADMIT_HOST_ASKS = 1 << 0,
    /* A person may decline the call at the host's own prompt, though we allow it. */
    ADMIT_ATTENDED = 1 << 1,
    /* The host has shown this call to us already, and its snapshot was taken then. */
    ADMIT_REPEAT = 1 << 2,
};

/* A failure means that it must not run, and gives the repair. A call that runs ends with gate_end_call. */
MUST_USE bool gate_admit(struct arena *arena, const struct command *const *table, const struct action *action,
                         unsigned flags, struct admission *admission, struct err *err);

/* True if the action may run, and otherwise ERR_HELD or ERR_DENIED with the message. */
MUST_USE bool admission_check(const struct admission *admission, struct err *err);

/* An allowed call's message, for a host that can only pass it on after the tool. Usually NULL. */
const char *gate_doubt(struct arena *arena, const struct json *decision);
