/* The sandbox: writes only to the project, temp folders and build caches; no sight of state or secrets. */
#pragma once

#include "base/os/jail.h"
#include "command/call.h"
#include "policy/policy.h"

struct sandbox {
    struct jail jail;
    struct strings env; /* changes, as in struct process */
};

struct sandbox_terms {
    const char *project;
    const char *const *writable; /* further folders, or NULL */
    bool loopback_only;
    bool keeps_project; /* the project can be read, but not changed */
};

MUST_USE bool sandbox_plan(struct arena *arena, const struct policy *policy, struct sandbox_terms terms,
                           struct sandbox *sandbox, struct err *err);

bool sandbox_wants_loopback(const struct policy *policy, bool fallback);
/* Tries it in a child, and says why not. */
MUST_USE bool sandbox_probe(struct arena *arena, bool loopback_only, struct err *err);

/* `telos sandbox`, which becomes the command. */
bool sandbox_run(struct call *call, struct err *err);
