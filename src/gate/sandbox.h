/* The sandbox: writes only to the project, temp folders and build caches; no sight of state or secrets. */
#pragma once

#include "base/call.h"
#include "base/os/jail.h"
#include "base/process.h"
#include "gate/policy.h"

struct sandbox {
    struct jail jail;
    struct strings env; /* changes, as in struct process */
};

/* `writable` are further folders, and may be NULL. */
MUST_USE bool sandbox_plan(struct arena *arena, const struct policy *policy, const char *project,
                           const char *const *writable, bool loopback_only, struct sandbox *sandbox,
                           struct err *err);

/* Tries it in a child, and says why not. */
MUST_USE bool sandbox_probe(struct arena *arena, bool loopback_only, struct err *err);

struct guarded_run {
    struct process_result result;
    bool sandboxed, loopback_only;
    struct json *receipt; /* of the gate's decision */
};

/*
 * Runs a command for an agent: through the gate, in the sandbox, without secret variables, and with only
 * loopback unless policy says otherwise. `command` is the shell text that the gate sees, and `process`
 * says how to run it; its before_exec must be unset. Both the decision and the outcome are recorded.
 * Fails with ERR_HELD or ERR_DENIED, or with ERR_UNAVAILABLE where there is no sandbox and policy wants one.
 */
MUST_USE bool run_guarded(struct call *call, const char *command, const struct process *process,
                          struct guarded_run *run, struct err *err);

/* `telos sandbox`, which becomes the command. */
bool sandbox_run(struct call *call, struct err *err);
