/* The one way in which Telos runs a command that someone gave it: a check, or the subject of a proof. */
#pragma once

#include "base/system/process.h"
#include "command/call.h"

enum scrutiny {
    SCRUTINY_NONE, /* it just runs, as the owner's own command would */
    SCRUTINY_GATE, /* it passes the gate, and its decision and outcome are recorded */
    /* It also runs in the sandbox, without secret variables, and with only loopback unless policy opens more.
     */
    SCRUTINY_SANDBOX,
};

struct execution {
    const char *command;    /* the shell text that the gate sees */
    struct process process; /* how to run it; before_exec must be unset */
    enum scrutiny scrutiny; /* when the owner calls; an agent's call always gets the sandbox */
    bool is_check;

    struct process_result result;
    bool is_sandboxed, is_loopback_only;
    struct json *receipt; /* of the gate's decision */
    const char *alarm;    /* for the caller, if it turned out to destroy unsaved work; otherwise NULL */
};

/* Fails with ERR_HELD or ERR_DENIED, or with ERR_UNAVAILABLE where there is no sandbox and policy wants one.
 */
MUST_USE bool gate_execute(struct call *call, struct execution *execution, struct err *err);
