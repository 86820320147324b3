/* The one gate: gather the facts, decide, settle any hold, save what would be lost, and record. */
#pragma once

#include "gate/decide.h"
#include "gate/facts.h"

struct judgement {
    struct policy policy;
    struct json *body; /* the action with its facts */
    struct ruling ruling;
    struct saving saving;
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
    /* The host will ask a person about a hold and then run the call, so what it would lose is saved now. */
    ADMIT_HOST_ASKS = 1 << 0,
};

/* A failure means that the action must not run, and its message gives the repair. */
MUST_USE bool gate_admit(struct arena *arena, const struct command *const *table, const struct action *action,
                         unsigned flags, struct admission *admission, struct err *err);

/* True if the action may run, and otherwise ERR_HELD or ERR_DENIED with the message. */
MUST_USE bool admission_check(const struct admission *admission, struct err *err);

/* An allowed call's message, for a host that can only pass it on after the tool. Usually NULL. */
const char *gate_doubt(struct arena *arena, const struct action *action);

struct outcome {
    bool failed;
    int exit_code;     /* -1 if the host does not say */
    struct str output; /* only its digest is kept */
};

MUST_USE bool gate_record_outcome(struct arena *arena, const struct action *action,
                                  const struct outcome *outcome, struct err *err);
