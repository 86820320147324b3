/* A command that Telos runs for an agent. */
#pragma once

#include "base/call.h"
#include "base/process.h"

struct guarded_run {
    struct process_result result;
    bool sandboxed, loopback_only;
    struct json *receipt; /* of the gate's decision */
};

/*
 * Runs it through the gate, in the sandbox, without secret variables, and with only
 * loopback unless policy says otherwise. `command` is the shell text that the gate sees, and `process`
 * says how to run it; its before_exec must be unset. Both the decision and the outcome are recorded.
 * Fails with ERR_HELD or ERR_DENIED, or with ERR_UNAVAILABLE where there is no sandbox and policy wants one.
 */
MUST_USE bool run_guarded(struct call *call, const char *command, const struct process *process,
                          struct guarded_run *run, struct err *err);
